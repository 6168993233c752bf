// flags: -Xbatch
// compiled: 50
import java.util.function.IntUnaryOperator;

// Exceptions that are thrown and caught within what becomes one piece of code.
public class CaughtInPlace {
    static class Odd extends RuntimeException {
        Odd() { super(null, null, false, false); }
    }

    static final class Cell { int value = 3; }

    static final Object[] MIXED = {"text", 1, null, new int[2], new Cell()};
    static final RuntimeException[] THROWN = {new Odd(), new IllegalStateException(), null, new ArithmeticException()};
    static final Object LOCK = new Object();
    static int finished;

    static int everyCheck(int i) {
        int stage = 0;
        try {
            Object object = MIXED[i % 7 - 1];
            stage++;
            Object[] strings = new String[1];
            if (i % 5 == 0) strings[0] = object;
            stage++;
            stage += i % 2 == 0 ? ((int[]) object).length : i % 3 == 0 ? ((Cell) object).value : ((String) object).length();
            return stage / (i % 11);
        } catch (IndexOutOfBoundsException e) {
            return 100 + stage;
        } catch (NullPointerException | ArrayStoreException e) {
            return 200 + stage;
        } catch (ClassCastException e) {
            return 300 + stage;
        } catch (ArithmeticException e) {
            return e.getClass().getName().length();
        }
    }

    static int raise(int i) {
        if (i % 5 < 4) throw THROWN[i % 5];
        return i;
    }

    static int withFinally(int i) {
        try {
            return raise(i);
        } catch (Odd e) {
            return -1;
        } finally {
            finished++;
        }
    }

    static int inBlock(int i) {
        synchronized (LOCK) {
            return raise(i);
        }
    }

    static synchronized int inMethod(int i) { return raise(i) / (i % 3); }

    static int acrossFrames(int i) {
        try {
            return i % 3 == 0 ? withFinally(i) : i % 3 == 1 ? inBlock(i) : inMethod(i / 3);
        } catch (IllegalStateException e) {
            return e == THROWN[1] ? 7 : 8;
        } catch (NullPointerException | ArithmeticException e) {
            return Thread.holdsLock(LOCK) || Thread.holdsLock(CaughtInPlace.class) ? 1000 : 9;
        }
    }

    static int retrying(int i) {
        Cell tries = new Cell();
        for (int index = i % 9; ; index--) {
            try {
                tries.value += 2;
                return MIXED[index].equals("text") ? tries.value : -tries.value;
            } catch (RuntimeException e) {
                tries.value++;
            }
        }
    }

    static int untilTheEnd(int i) {
        int[] numbers = new int[i % 20];
        int count = 0;
        try {
            while (true) numbers[count++] = i;
        } catch (ArrayIndexOutOfBoundsException e) {
            return count;
        }
    }

    static int readLater(int i) {
        RuntimeException caught = null;
        try {
            i += MIXED[i % 6].toString().length() * 0;
        } catch (RuntimeException e) {
            caught = e;
        }
        return caught == null ? 0 : caught.getClass().getSimpleName().length();
    }

    static void run(String name, IntUnaryOperator work) {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                sum = sum * 31 + work.applyAsInt(i);
            } catch (Odd e) {
                sum++;
            }
        }
        System.out.println(name + " " + sum);
    }

    public static void main(String[] args) {
        run("every check", CaughtInPlace::everyCheck);
        run("across frames", CaughtInPlace::acrossFrames);
        run("retrying", CaughtInPlace::retrying);
        run("until the end", CaughtInPlace::untilTheEnd);
        run("read later", CaughtInPlace::readLater);
        System.out.println(finished);
    }
}
