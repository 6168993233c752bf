import java.util.Arrays;
import java.util.concurrent.CountDownLatch;

// How the cost of collecting follows one size. Arguments: what grows, and its size.
public class Scaling {
    static final class Node {
        Node left, right;
    }

    static Object kept, sink;

    interface Work {
        void run() throws Exception;
    }

    static long medianNanos(int times, Work work) throws Exception {
        long[] nanos = new long[times];
        for (int i = 0; i < times; i++) {
            long start = System.nanoTime();
            work.run();
            nanos[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        return nanos[times / 2];
    }

    static Node tree(long nodes) {
        if (nodes == 0) return null;
        Node node = new Node();
        node.left = tree(nodes / 2);
        node.right = tree((nodes - 1) / 2);
        return node;
    }

    static void makeGarbage(int megabytes) {
        for (int i = 0; i < megabytes * 1024; i++) sink = new byte[1008];
    }

    // A full collection of this many megabytes of trees.
    static long heap(int megabytes) throws Exception {
        kept = tree(megabytes * (1_000_000L / 16));
        return medianNanos(3, System::gc);
    }

    // Building one linked list of this many million nodes, and a full collection of it.
    static long list(int millions) throws Exception {
        return medianNanos(1, () -> {
            for (int i = 0; i < millions * 1_000_000; i++) {
                Node node = new Node();
                node.left = (Node) kept;
                kept = node;
            }
            System.gc();
        });
    }

    // A gigabyte of garbage, with a store after each megabyte into an old array of this many million references.
    static long array(int millions) throws Exception {
        Object[] array = new Object[millions * 1_000_000];
        Arrays.fill(array, "old");
        System.gc();
        return medianNanos(5, () -> {
            for (int i = 0; i < 1024; i++) {
                array[(int) (i * 7_654_321L % array.length)] = new Node();
                makeGarbage(1);
            }
        });
    }

    // A gigabyte of garbage, made on top of this many frames that each hold an object.
    static long stack(int depth) throws Exception {
        Node held = new Node();
        long nanos = depth == 0 ? medianNanos(5, () -> makeGarbage(1024)) : stack(depth - 1);
        sink = held;
        return nanos;
    }

    // Ten gigabytes of garbage, shared between this many threads that all run at once.
    static long threads(int count) throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        Thread[] workers = new Thread[count];
        for (int i = 0; i < count; i++) {
            workers[i] = new Thread(() -> {
                try {
                    go.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                Object[] own = new Object[16];
                for (int n = 0; n < 10_000 * 1024 / count; n++) own[n % 16] = new byte[1008];
                sink = own;
            });
            workers[i].start();
        }
        return medianNanos(1, () -> {
            go.countDown();
            for (Thread worker : workers) worker.join();
        });
    }

    public static void main(String[] args) throws Exception {
        int size = Integer.parseInt(args[1]);
        Report.print(size, switch (args[0]) {
            case "heap" -> heap(size);
            case "list" -> list(size);
            case "array" -> array(size);
            case "stack" -> stack(size);
            case "threads" -> threads(size);
            default -> throw new IllegalArgumentException(args[0]);
        });
    }
}
