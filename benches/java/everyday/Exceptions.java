package everyday;

// Throwing and catching.
public class Exceptions {
    static final RuntimeException SHARED = new RuntimeException("shared");
    static final Object[] MIXED = {"text", 1, null, "more"};

    static int fail(int depth, int i) {
        if (depth > 0) return fail(depth - 1, i) + 1;
        if (i % 4 == 0) throw new IllegalStateException("no");
        return i;
    }

    static int leave(int i) {
        if (i % 4 == 0) throw SHARED;
        return i;
    }

    static long catching(int depth, int count, int round) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            try {
                sum += fail(depth, i + round);
            } catch (IllegalStateException e) {
                sum++;
            }
        }
        return sum;
    }

    public static long shallow(int round) {
        return catching(3, 400, round);
    }

    public static long deep(int round) {
        return catching(100, 40, round);
    }

    public static long preallocated(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                sum += leave(i + round);
            } catch (RuntimeException e) {
                sum++;
            }
        }
        return sum;
    }

    public static long implicit(int round) {
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            try {
                sum += ((String) MIXED[(i + round) % 5]).length() / (i % 3);
            } catch (NullPointerException | ClassCastException | ArithmeticException | ArrayIndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    public static long implicitRead(int round) {
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            try {
                sum += MIXED[(i + round) % 5].equals("text") ? 1 : 0;
            } catch (RuntimeException e) {
                sum += e.getClass().getName().length();
            }
        }
        return sum;
    }

    public static long badNumbers(int round) {
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            try {
                sum += Integer.parseInt(i % 2 == 0 ? "x" + i : "1" + round);
            } catch (NumberFormatException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    public static long traces(int round) {
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            try {
                fail(10 + round, 0);
            } catch (IllegalStateException e) {
                sum += e.getStackTrace()[5].toString().length();
            }
        }
        return sum;
    }

    public static long stackWalker(int round) {
        long sum = 0;
        for (int i = 0; i < 20; i++) sum += StackWalker.getInstance().walk(frames -> frames.findFirst()).get().getMethodName().length();
        return sum;
    }
}
