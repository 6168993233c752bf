// flags: -Xbatch
// A compiled frame keeps what it still needs and nothing else, and sees a referent go.
import java.lang.ref.*;

public class ReferencesInCompiledFrames {
    static class Holder { Object held; }

    static volatile int finalized;

    static class Finalizable {
        @Override protected void finalize() { finalized++; }
    }

    static Runnable collector = () -> {};

    static boolean cleared(Reference<?> reference) {
        collector.run();
        return reference.refersTo(null);
    }

    static boolean dead() {
        Object object = new Object();
        return cleared(new WeakReference<>(object));
    }

    static boolean fenced() {
        Object object = new Object();
        try {
            return cleared(new WeakReference<>(object));
        } finally {
            Reference.reachabilityFence(object);
        }
    }

    static boolean inFencedHolder() {
        Holder holder = new Holder();
        holder.held = new Object();
        boolean cleared = cleared(new WeakReference<>(holder.held));
        Reference.reachabilityFence(holder);
        return cleared;
    }

    static boolean locked() {
        Object object = new Object();
        synchronized (object) {
            return cleared(new WeakReference<>(object));
        }
    }

    static void abandon() { new Finalizable(); }

    public static void main(String[] args) throws Exception {
        // With three kinds of receiver the call is a real one, so the frames stay compiled.
        Runnable[] idle = {() -> {}, () -> {}, () -> {}};
        for (int i = 0; i < 20_000; i++) {
            collector = i % 5000 == 0 ? System::gc : idle[i % 3];
            boolean[] results = {dead(), fenced(), inFencedHolder(), locked()};
            if (i == 15_000) System.out.println(java.util.Arrays.toString(results));
            abandon();
        }
        while (finalized < 20_000) {
            System.gc();
            Thread.sleep(1);
        }
        System.out.println("finalized " + finalized);

        Holder holder = new Holder();
        Reference<?> reference = new WeakReference<>(holder.held = new Object());
        Thread spinner = new Thread(() -> { while (!reference.refersTo(null)) {} });
        spinner.start();
        Thread.sleep(300);
        holder.held = null;
        while (spinner.isAlive()) {
            System.gc();
            spinner.join(10);
        }
        System.out.println("the loop saw it cleared");
    }
}
