// flags: -Xmx16m
// stress: 1000
// Each OutOfMemoryError has a trace of its own, as long as the program lets go of memory in between. This goes beyond
// HotSpot, which has four such errors in all.
public class RepeatedExhaustion {
    static Object[] chain;

    static void fill() {
        while (true) chain = new Object[] {chain, new byte[4000]};
    }

    static void tooLarge() { chain = new Object[100_000_000]; }
    static void tooLong() { chain = new Object[Integer.MAX_VALUE]; }

    static void repeat(String method, Runnable action) {
        int traced = 0;
        for (int i = 0; i < 10; i++) {
            try {
                action.run();
            } catch (OutOfMemoryError e) {
                chain = null;
                StackTraceElement[] trace = e.getStackTrace();
                if (trace.length > 0 && trace[0].getMethodName().equals(method)) traced++;
            }
        }
        System.out.println(method + ": " + traced + " of 10 have their trace");
    }

    public static void main(String[] args) {
        repeat("fill", RepeatedExhaustion::fill);
        repeat("tooLarge", RepeatedExhaustion::tooLarge);
        repeat("tooLong", RepeatedExhaustion::tooLong);
    }
}
