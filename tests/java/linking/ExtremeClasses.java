// Classes at the limits of the format load and run, in reasonable time.
import jdk.internal.org.objectweb.asm.*;

public class ExtremeClasses extends Classes {
    public static void main(String[] args) throws Exception {
        Classes loader = new Classes();
        loader.add("Locals").entry(code -> {
            code.visitLdcInsn("kept");
            code.visitVarInsn(ASTORE, 64000);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
            code.visitVarInsn(ALOAD, 64000);
        });
        loader.add("Operands").entry(code -> {
            for (int i = 0; i < 30_000; i++) code.visitInsn(ICONST_1);
            for (int i = 1; i < 30_000; i++) code.visitInsn(IADD);
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Integer", "valueOf", "(I)Ljava/lang/Integer;", false);
        });
        Draft fields = loader.add("Fields").constructor();
        for (int i = 0; i < 60_000; i++) fields.field(i % 2 * ACC_STATIC, "f" + i, "Ljava/lang/Object;");
        fields.entry(code -> {
            create(code, "Fields");
            code.visitInsn(DUP);
            code.visitLdcInsn("last");
            code.visitFieldInsn(PUTSTATIC, "Fields", "f59999", "Ljava/lang/Object;");
            code.visitFieldInsn(GETSTATIC, "Fields", "f59999", "Ljava/lang/Object;");
            code.visitFieldInsn(PUTFIELD, "Fields", "f59998", "Ljava/lang/Object;");
            code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
            code.visitFieldInsn(GETFIELD, "Fields", "f59998", "Ljava/lang/Object;");
        });
        Draft methods = loader.add("Methods").constructor();
        for (int i = 0; i < 20_000; i++) methods.answer(0, "m" + i, "m" + i);
        methods.entry(code -> { create(code, "Methods"); call(code, INVOKEVIRTUAL, "Methods", "m19999"); });
        loader.add("Depth0").constructor().answer(ACC_PUBLIC, "root", "root");
        for (int i = 1; i <= 300; i++) {
            Draft draft = loader.add("Depth" + i, "Depth" + (i - 1)).constructor();
            if (i < 300) loader.loadClass("Depth" + i);
            else draft.entry(code -> { create(code, "Depth300"); call(code, INVOKEVIRTUAL, "Depth300", "root"); });
        }
        // Each interface extends both of the level above, so there are 2^16 paths to the top.
        loader.addInterface("Left0").answer(ACC_PUBLIC, "top", "top");
        loader.addInterface("Right0");
        for (int i = 1; i <= 16; i++) {
            for (String side : new String[] {"Left", "Right"}) loader.addInterface(side + i, "Left" + (i - 1), "Right" + (i - 1));
        }
        loader.add("Lattice", OBJECT, "Left16").constructor().entry(code -> { create(code, "Lattice"); call(code, INVOKEINTERFACE, "Left16", "top"); });
        loader.add("Dimensions").entry(code -> {
            for (int i = 0; i < 255; i++) code.visitInsn(ICONST_1);
            code.visitMultiANewArrayInsn("[".repeat(255) + "I", 255);
            code.visitTypeInsn(INSTANCEOF, "[".repeat(254) + "Ljava/lang/Cloneable;");
            code.visitMethodInsn(INVOKESTATIC, "java/lang/Boolean", "valueOf", "(Z)Ljava/lang/Boolean;", false);
        });
        String widest = "(" + "Ljava/lang/Object;".repeat(255) + ")Ljava/lang/Object;";
        loader.add("Arguments").method(ACC_STATIC, "last", widest, code -> { code.visitVarInsn(ALOAD, 254); code.visitInsn(ARETURN); }).entry(code -> {
            for (int i = 0; i < 255; i++) code.visitLdcInsn("argument " + i);
            code.visitMethodInsn(INVOKESTATIC, "Arguments", "last", widest, false);
        });
        for (String name : "Locals Operands Fields Methods Depth300 Lattice Dimensions Arguments".split(" ")) {
            show(name, () -> java.lang.invoke.MethodHandles.publicLookup()
                .findStatic(loader.loadClass(name), "run", java.lang.invoke.MethodType.methodType(Object.class)).invoke());
        }
    }
}
