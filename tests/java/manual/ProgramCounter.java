// stress: 60
// Each frame has a position in its bytecode, except that of a native method.
public class ProgramCounter {
    static class Lazy {
        static {
            show();
        }
    }

    static void show() {
        StackWalker.getInstance().forEach(frame -> {
            if (frame.isNativeMethod()) System.out.println(frame.getMethodName() + ": native, undefined");
            else if (frame.getClassName().equals("ProgramCounter")) System.out.println(frame.getMethodName() + ": " + frame.getByteCodeIndex());
        });
    }

    public static void main(String[] args) throws Exception {
        Class.forName("ProgramCounter$Lazy");
    }
}
