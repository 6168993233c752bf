// flags: -Xbatch -XX:-OmitStackTraceInFastThrow
// A trace shows each inlined frame at its line, and an exception leaves each of them in turn.
import java.util.*;
import java.util.function.IntUnaryOperator;

public class TracesOfInlinedFrames {
    static final Object LOCK = new Object();
    static int[] table = new int[4];
    static Object seen;
    static int finished;

    static int leaf(int what) {
        if (what == 1) seen = new Throwable();
        if (what == 2) seen = StackWalker.getInstance().walk(frames -> frames.map(StackWalker.StackFrame::toStackTraceElement).toArray());
        return table[what] / (what - 3);
    }

    static int locked(int what) {
        synchronized (LOCK) {
            return leaf(what);
        }
    }

    static int outer(int what) {
        IntUnaryOperator lambda = it -> locked(it);
        try {
            return lambda.applyAsInt(what);
        } finally {
            finished++;
        }
    }

    static void show() {
        Object[] frames = seen instanceof Throwable thrown ? thrown.getStackTrace() : (Object[]) seen;
        System.out.println((seen instanceof Throwable ? seen : "walked") + " " + Arrays.toString(frames));
    }

    public static void main(String[] args) {
        for (int i = 0; i < 6000; i++) outer(i % 50 == 0 ? 1 + i / 50 % 2 : 0);
        for (int what = 1; what < 6; what++) {
            if (what == 5) table = null;
            finished = 0;
            try {
                outer(what % 5);
            } catch (RuntimeException e) {
                seen = e;
            }
            show();
            System.out.println("finished " + finished + ", locked " + Thread.holdsLock(LOCK));
        }
    }
}
