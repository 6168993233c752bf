// stress: 60
// Each frame has a position in its bytecode, except that of a native method.
public class ProgramCounter {
    public static void show() {
        StackWalker.getInstance(StackWalker.Option.SHOW_REFLECT_FRAMES).forEach(frame -> {
            if (frame.isNativeMethod()) System.out.println(frame.getMethodName() + ": native, undefined");
            else if (frame.getClassName().equals("ProgramCounter")) System.out.println(frame.getMethodName() + ": " + frame.getByteCodeIndex());
        });
    }

    public static void main(String[] args) throws Exception {
        ProgramCounter.class.getMethod("show").invoke(null);
    }
}
