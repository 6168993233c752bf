import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

// A loader of classes that a case assembles, most of which javac would refuse to write.
class Classes extends ClassLoader implements Opcodes {
    static final String OBJECT = "java/lang/Object";

    interface Attempt {
        Object run() throws Throwable;
    }

    static class Draft extends ClassWriter {
        final String parent;

        Draft(int version, int access, String name, String parent, String... interfaces) {
            super(COMPUTE_MAXS);
            this.parent = parent;
            visit(version, access, name, null, parent, interfaces);
        }

        Draft method(int access, String name, String descriptor, Consumer<MethodVisitor> body) {
            MethodVisitor code = visitMethod(access, name, descriptor, null, null);
            if (body != null) {
                body.accept(code);
                code.visitMaxs(0, 0);
            }
            return this;
        }

        // The assembler's own method for this has another name in each JDK.
        void permit(String subclass) {
            visitAttribute(new Attribute("PermittedSubclasses") {
                @Override
                protected ByteVector write(ClassWriter writer, byte[] code, int length, int maxStack, int maxLocals) {
                    return new ByteVector().putShort(1).putShort(writer.newClass(subclass));
                }
            });
        }

        Draft constructor() {
            return method(ACC_PUBLIC, "<init>", "()V", code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
                code.visitInsn(RETURN);
            });
        }

        // A method without arguments that returns this text.
        Draft answer(int access, String name, String text) {
            return method(access, name, "()Ljava/lang/Object;", code -> {
                code.visitLdcInsn(text);
                code.visitInsn(ARETURN);
            });
        }

        // The method that `Classes.run` calls. Its body leaves the result on the stack.
        Draft entry(Consumer<MethodVisitor> body) {
            return method(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", body.andThen(code -> code.visitInsn(ARETURN)));
        }

        Draft field(int access, String name, String descriptor) {
            visitField(access, name, descriptor, null, null);
            return this;
        }
    }

    final Map<String, Draft> drafts = new HashMap<>();

    Classes() {
        super("cases", Classes.class.getClassLoader());
    }

    Classes(ClassLoader parent) {
        super("child", parent);
    }

    Draft add(int version, int access, String name, String parent, String... interfaces) {
        Draft draft = new Draft(version, access, name, parent, interfaces);
        drafts.put(name.replace('/', '.'), draft);
        return draft;
    }

    Draft add(String name, String parent, String... interfaces) {
        return add(V17, ACC_PUBLIC | ACC_SUPER, name, parent, interfaces);
    }

    Draft add(String name) {
        return add(name, OBJECT);
    }

    Draft addInterface(String name, String... interfaces) {
        return add(V17, ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT, name, OBJECT, interfaces);
    }

    // Its own classes come before its parent's.
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) return loaded;
        return drafts.containsKey(name) ? define(name, drafts.get(name).toByteArray()) : super.loadClass(name, resolve);
    }

    Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    Object run(String name) throws Throwable {
        try {
            return loadClass(name).getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void create(MethodVisitor code, String name) {
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
    }

    static void call(MethodVisitor code, int opcode, String owner, String name) {
        code.visitMethodInsn(opcode, owner, name, "()Ljava/lang/Object;", opcode == INVOKEINTERFACE);
    }

    // Prints the result, or the classes of the error and its causes. With `-Dmessages=true`, their messages too.
    static void show(String what, Attempt attempt) {
        String outcome = "";
        try {
            outcome = String.valueOf(attempt.run());
        } catch (Throwable error) {
            for (Throwable e = error; e != null; e = e.getCause()) {
                outcome += (e == error ? "" : " from ") + (Boolean.getBoolean("messages") ? e : e.getClass().getSimpleName());
            }
        }
        System.out.println(what + ": " + outcome);
    }
}
