import java.lang.invoke.MethodHandles;
import java.nio.file.*;
import java.util.function.*;
import jdk.internal.org.objectweb.asm.*;

/** Runs methods that it assembles until they are hot, and prints what they give. */
public class Generated implements Opcodes {
    static IntUnaryOperator define(String name, Consumer<MethodVisitor> body) throws Exception {
        var writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object", new String[] {"java/util/function/IntUnaryOperator"});
        var code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        body.accept(code);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        return (IntUnaryOperator) MethodHandles.lookup().defineClass(writer.toByteArray()).getConstructor().newInstance();
    }

    /** Does {@code x = x * x + i} for each i below {@code steps}. */
    static IntUnaryOperator squares(String name, int steps) throws Exception {
        return define(name, code -> {
            for (int i = 0; i < steps; i++) {
                code.visitVarInsn(ILOAD, 1);
                code.visitVarInsn(ILOAD, 1);
                code.visitInsn(IMUL);
                code.visitVarInsn(ISTORE, 1);
                code.visitIincInsn(1, i & 63);
            }
        });
    }

    /** An odd number enters the loop in its middle. */
    static IntUnaryOperator irreducible() throws Exception {
        return define("Irreducible", code -> {
            Label top = new Label(), middle = new Label();
            code.visitVarInsn(ILOAD, 1);
            code.visitInsn(ICONST_1);
            code.visitInsn(IAND);
            code.visitJumpInsn(IFNE, middle);
            code.visitLabel(top);
            code.visitIincInsn(1, 3);
            code.visitLabel(middle);
            code.visitIincInsn(1, -10);
            code.visitVarInsn(ILOAD, 1);
            code.visitJumpInsn(IFGT, top);
        });
    }

    /** Thousands of branches in a row, each of which a constant decides. */
    static IntUnaryOperator decided() throws Exception {
        return define("Decided", code -> {
            code.visitInsn(ICONST_M1);
            code.visitVarInsn(ISTORE, 2);
            for (int i = 0; i < 5900; i++) {
                Label next = new Label();
                code.visitVarInsn(ILOAD, 2);
                code.visitJumpInsn(IFNE, next);
                code.visitIincInsn(1, 1);
                code.visitLabel(next);
            }
        });
    }

    static long heat(IntUnaryOperator method) {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += method.applyAsInt(i);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        switch (args[0]) {
            case "refused" -> sum = heat(squares("Huge", 6500)) + heat(irreducible());
            case "decided" -> sum = heat(decided());
            case "many" -> {
                var methods = new IntUnaryOperator[60];
                for (int i = 0; i < methods.length; i++) methods[i] = squares("Many".concat(Integer.toString(i)), 150 + i);
                for (int round = 0; round < 2; round++) for (var method : methods) sum += heat(method);
            }
            case "maps" -> {
                sum = heat(squares("Mapped", 10));
                System.out.println("process ".concat(Long.toString(ProcessHandle.current().pid())));
                System.out.print(Files.readString(Path.of("/proc/self/maps")));
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
        System.out.println("sum ".concat(Long.toString(sum)));
    }
}
