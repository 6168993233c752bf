// stress: 1000
// Unsafe code is refused in old class files, whose types are inferred, as in new ones. Subroutines run.
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

public class Verification extends Classes {
    static void check(String what, Consumer<MethodVisitor> body) {
        for (int version : new int[] {V1_1, V1_5, V1_6, V17}) {
            Classes loader = new Classes();
            loader.add(version, ACC_PUBLIC | ACC_SUPER, "Subject", OBJECT).constructor().entry(body);
            show(what + ", version " + (version & 0xffff), () -> loader.run("Subject"));
        }
    }

    static void constructor(String what, Consumer<MethodVisitor> body) {
        for (int version : new int[] {V1_5, V17}) {
            Classes loader = new Classes();
            loader.add(version, ACC_PUBLIC | ACC_SUPER, "Subject", OBJECT).field(0, "own", "I").method(ACC_PUBLIC, "<init>", "()V", body.andThen(code -> code.visitInsn(RETURN)));
            show(what + ", version " + version, () -> Class.forName("Subject", true, loader));
        }
    }

    static Consumer<MethodVisitor> ops(int... opcodes) {
        return code -> { for (int opcode : opcodes) code.visitInsn(opcode); };
    }

    static void collect(MethodVisitor code) {
        code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
    }

    public static void main(String[] args) {
        check("int as reference", ops(ICONST_1));
        check("half of a long", ops(ACONST_NULL, LCONST_1, POP, POP));
        check("float as int", ops(FCONST_1, ICONST_1, IADD, POP, ACONST_NULL));
        check("unset local", code -> code.visitVarInsn(ALOAD, 3));
        check("broken long local", code -> { code.visitInsn(LCONST_0); code.visitVarInsn(LSTORE, 0); code.visitInsn(ICONST_0); code.visitVarInsn(ISTORE, 1); code.visitVarInsn(LLOAD, 0); code.visitInsn(ACONST_NULL); });
        check("uninitialised object", code -> code.visitTypeInsn(NEW, OBJECT));
        check("constructed twice", code -> { create(code, OBJECT); code.visitInsn(DUP); code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false); });
        check("constructor of another class", code -> { code.visitTypeInsn(NEW, "Subject"); code.visitInsn(DUP); code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false); });
        check("wrong receiver", code -> { create(code, OBJECT); code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "trim", "()Ljava/lang/String;", false); });
        check("wrong array", code -> { code.visitInsn(ICONST_1); code.visitIntInsn(NEWARRAY, T_INT); ops(ICONST_0, AALOAD).accept(code); });
        check("throwing a string", code -> { code.visitLdcInsn(""); code.visitInsn(ATHROW); });
        check("protected method of another object", code -> { code.visitLdcInsn(""); call(code, INVOKEVIRTUAL, OBJECT, "clone"); });
        check("special call on another class", code -> { code.visitLdcInsn(""); code.visitMethodInsn(INVOKESPECIAL, "java/lang/String", "trim", "()Ljava/lang/String;", false); });
        check("any object for an interface", code -> { code.visitLdcInsn(""); code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true); code.visitInsn(ACONST_NULL); });
        check("branch without a frame", code -> { Label next = new Label(); code.visitJumpInsn(GOTO, next); code.visitLabel(next); code.visitLdcInsn("ran"); });
        check("stack that grows in a loop", code -> { Label top = new Label(); code.visitLabel(top); ops(ACONST_NULL, ICONST_0).accept(code); code.visitJumpInsn(IFNE, top); });
        check("monitor that is not held", code -> { code.visitLdcInsn(""); ops(DUP, MONITOREXIT).accept(code); });
        check("subroutine over a local of two kinds", code -> {
            Label subroutine = new Label(), end = new Label();
            code.visitLdcInsn(0x12345678);
            code.visitVarInsn(ISTORE, 0);
            code.visitJumpInsn(JSR, subroutine);
            code.visitVarInsn(ILOAD, 0);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "toHexString", "(I)Ljava/lang/String;", false);
            code.visitVarInsn(ASTORE, 0);
            code.visitJumpInsn(JSR, subroutine);
            code.visitJumpInsn(GOTO, end);
            code.visitLabel(subroutine);
            code.visitVarInsn(ASTORE, 1);
            collect(code);
            code.visitVarInsn(RET, 1);
            code.visitLabel(end);
            code.visitVarInsn(ALOAD, 0);
        });
        check("return address as reference", code -> { Label next = new Label(); code.visitJumpInsn(JSR, next); code.visitLabel(next); });
        check("ret through an int", code -> { code.visitInsn(ICONST_0); code.visitVarInsn(ISTORE, 0); code.visitVarInsn(RET, 0); });
        constructor("no super call", ops());
        constructor("this before the super call", code -> { code.visitVarInsn(ALOAD, 0); code.visitFieldInsn(GETFIELD, "Subject", "own", "I"); });
        constructor("own field before the super call", code -> {
            code.visitVarInsn(ALOAD, 0);
            ops(DUP, ICONST_1).accept(code);
            code.visitFieldInsn(PUTFIELD, "Subject", "own", "I");
            code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false);
        });
    }
}
