import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;

// The median young pause with nothing to copy, before and after some ballast grows tenfold.
// Arguments: the kind of ballast, and how much of it there is at first. The time that it reports is the second pause.
public class IdlePause {
    static final List<Object> ballast = new ArrayList<>();
    static Object[] sink;

    public static class Guest {
        static final String NAME = new String("guest");
    }

    static class Loader extends ClassLoader {
        static final byte[] CODE;

        static {
            try (InputStream in = IdlePause.class.getResourceAsStream("IdlePause$Guest.class")) {
                CODE = in.readAllBytes();
            } catch (IOException e) {
                throw new IllegalStateException(e);
            }
        }

        Object instantiate() throws ReflectiveOperationException {
            return defineClass(null, CODE, 0, CODE.length).getConstructor().newInstance();
        }
    }

    // A megabyte of small objects that refer to each other.
    static Object megabyte() {
        Object[] chain = null;
        for (int i = 0; i < 1 << 14; i++) chain = Arrays.copyOf(new Object[] {chain}, 12);
        return chain;
    }

    static Thread waitingThread() throws InterruptedException {
        CountDownLatch ready = new CountDownLatch(1);
        Thread thread = new Thread(() -> {
            try {
                YoungPause.descend(64, ready);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        thread.setDaemon(true);
        thread.start();
        ready.await();
        return thread;
    }

    // A rise in free memory marks the batch in which a collection fell. A weak reference would also time the waking of
    // the thread that handles references, which takes longer than the pause.
    static long nextPause() {
        Runtime runtime = Runtime.getRuntime();
        for (long free = runtime.freeMemory(); ; ) {
            long start = System.nanoTime();
            for (int i = 0; i < 16; i++) sink = new Object[256];
            long nanos = System.nanoTime() - start, freeBefore = free;
            free = runtime.freeMemory();
            if (free > freeBefore) return nanos;
        }
    }

    static long pauseWith(String kind, int amount) throws Exception {
        while (ballast.size() < amount) {
            ballast.add(switch (kind) {
                case "old" -> megabyte();
                case "threads" -> waitingThread();
                case "classes" -> new Loader().instantiate();
                case "strings" -> ("string" + ballast.size()).intern();
                default -> throw new IllegalArgumentException(kind);
            });
        }
        System.gc();
        // The best round counts: eden may have grown with the ballast, and other processes empty the caches.
        long best = Long.MAX_VALUE;
        for (int round = 0; round < 10; round++) {
            long[] pauses = new long[61];
            for (int i = 0; i < pauses.length; i++) pauses[i] = nextPause();
            Arrays.sort(pauses);
            best = Math.min(best, pauses[pauses.length / 2]);
        }
        return best;
    }

    public static void main(String[] args) throws Exception {
        int amount = Integer.parseInt(args[1]);
        long before = pauseWith(args[0], amount), after = pauseWith(args[0], 10 * amount);
        System.out.printf("%.1f us, then %.1f us: %.2fx%n", before / 1e3, after / 1e3, (double) after / before);
        Report.print(ballast.size(), after);
    }
}
