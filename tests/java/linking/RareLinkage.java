// stress: 1000
// Corners of linking that javac's output never reaches, and loaders that misbehave.
import java.lang.invoke.*;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

public class RareLinkage extends Classes {
    static final String ANSWER = "()Ljava/lang/Object;", ANY = "Ljava/lang/Object;";
    static final String BOOTSTRAP = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;";
    static int bootstraps;
    int users, refusals;

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type) {
        bootstraps++;
        if (name.equals("fails")) throw new IllegalStateException();
        return name.equals("none") ? null : name;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals("Nothing")) return null;
        if (name.equals("Other")) return String.class;
        if (name.equals("Moody") && refusals++ == 0) throw new IllegalStateException();
        return super.loadClass(name, resolve);
    }

    void use(String what, String parent, Consumer<MethodVisitor> body, String... interfaces) {
        String name = "User" + ++users;
        add(name, parent, interfaces).constructor().entry(body);
        show(what, () -> run(name));
        show("  again", () -> run(name));
    }

    void use(String what, Consumer<MethodVisitor> body) {
        use(what, OBJECT, body);
    }

    void self(MethodVisitor code) {
        create(code, "User" + users);
    }

    void all() {
        add("Moody");
        for (String name : "Nothing Other Moody".split(" ")) use("loader gives " + name, code -> code.visitLdcInsn(Type.getObjectType(name)));
        for (String name : "value none fails".split(" ")) {
            use("dynamic constant " + name, code -> code.visitLdcInsn(new ConstantDynamic(name, ANY, new Handle(H_INVOKESTATIC, "RareLinkage", "constant", BOOTSTRAP, false))));
        }
        show("bootstraps", () -> bootstraps);

        addInterface("Face").answer(ACC_PUBLIC, "soft", "default").answer(ACC_PUBLIC | ACC_STATIC, "shared", "static").answer(ACC_PRIVATE, "own", "private")
            .visitField(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "name", "Ljava/lang/String;", null, "of the interface");
        addInterface("Below", "Face");
        add("Top").constructor().answer(ACC_PUBLIC, "who", "top").visitField(ACC_PUBLIC | ACC_STATIC, "name", "Ljava/lang/String;", null, "of the class");
        add("Middle", "Top").constructor().answer(ACC_PUBLIC, "who", "middle");
        add("Private", "Top").constructor().answer(ACC_PRIVATE, "who", "private");
        add("Static", "Top", "Face").constructor().answer(ACC_PUBLIC | ACC_STATIC, "who", "static").answer(ACC_PUBLIC | ACC_STATIC, "soft", "static");
        add("Both", "Top", "Face").constructor();
        use("interface before superclass", code -> code.visitFieldInsn(GETSTATIC, "Both", "name", "Ljava/lang/String;"));
        use("static interface method through a class", code -> call(code, INVOKESTATIC, "Both", "shared"));
        use("static interface method through a subinterface", code -> code.visitMethodInsn(INVOKESTATIC, "Below", "shared", ANSWER, true));
        use("private interface method", code -> { create(code, "Both"); call(code, INVOKEINTERFACE, "Face", "own"); });
        use("final method of Object through an interface", code -> { create(code, "Both"); code.visitMethodInsn(INVOKEINTERFACE, "Face", "getClass", "()Ljava/lang/Class;", true); });
        use("the same on a stranger", code -> { code.visitLdcInsn(""); code.visitMethodInsn(INVOKEINTERFACE, "Face", "toString", "()Ljava/lang/String;", true); });
        use("protected method of Object through an interface", code -> { create(code, "Both"); call(code, INVOKEINTERFACE, "Face", "clone"); });
        use("private method does not override", code -> { create(code, "Private"); call(code, INVOKEVIRTUAL, "Top", "who"); });
        use("static method does not override", code -> { create(code, "Static"); call(code, INVOKEVIRTUAL, "Top", "who"); });
        use("static method does not implement", code -> { create(code, "Static"); call(code, INVOKEINTERFACE, "Face", "soft"); });
        use("super call that names a grandparent", "Middle", code -> { self(code); call(code, INVOKESPECIAL, "Top", "who"); });
        use("super call past a private method", "Private", code -> { self(code); call(code, INVOKESPECIAL, "Top", "who"); });
        use("super call past a static method", "Static", code -> { self(code); call(code, INVOKESPECIAL, "Top", "who"); });
        use("super call of an inherited default", "Both", code -> { self(code); call(code, INVOKESPECIAL, "Both", "soft"); });
        use("special call of a direct interface", OBJECT, code -> { self(code); code.visitMethodInsn(INVOKESPECIAL, "Below", "soft", ANSWER, true); }, "Below");
        use("special call of an indirect interface", OBJECT, code -> { self(code); code.visitMethodInsn(INVOKESPECIAL, "Face", "soft", ANSWER, true); }, "Below");
        use("resolution before the null check", code -> { code.visitInsn(ACONST_NULL); call(code, INVOKEVIRTUAL, "Top", "absent"); });
        use("new of an interface", code -> create(code, "Face"));
        use("resolution before the size check", code -> { code.visitInsn(ICONST_M1); code.visitTypeInsn(ANEWARRAY, "Missing"); });
        add("Narrow").field(ACC_STATIC, "flag", "Z").method(ACC_STATIC, "small", "()B", code -> { code.visitLdcInsn(0x1ff); code.visitInsn(IRETURN); }).entry(code -> {
            code.visitInsn(ICONST_3);
            code.visitFieldInsn(PUTSTATIC, "Narrow", "flag", "Z");
            code.visitFieldInsn(GETSTATIC, "Narrow", "flag", "Z");
            code.visitMethodInsn(INVOKESTATIC, "Narrow", "small", "()B", false);
            code.visitInsn(ISUB);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
        });
        show("stores and returns narrow their value", () -> run("Narrow"));
        for (int version : new int[] {V1_8, V9}) {
            String name = "Fixed" + version;
            add(version, ACC_PUBLIC, name, OBJECT).field(ACC_STATIC | ACC_FINAL, "value", ANY)
                .entry(code -> { code.visitLdcInsn("stored"); code.visitInsn(DUP); code.visitFieldInsn(PUTSTATIC, name, "value", ANY); });
            show("own final field outside the initialiser, version " + version, () -> run(name));
        }
    }

    public static void main(String[] args) {
        new RareLinkage().all();
    }
}
