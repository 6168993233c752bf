import java.lang.ref.*;
import java.util.concurrent.CountDownLatch;

/** Waits for the reference handler, the finalizer thread and a cleaner, and has a shutdown hook. */
public class References {
    static final CountDownLatch gone = new CountDownLatch(2);

    @SuppressWarnings("deprecation")
    protected void finalize() {
        gone.countDown();
    }

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            assert gone.getCount() == 0;
        }));
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> weak = new WeakReference<>(new Object(), queue);
        Cleaner.create().register(new Object(), gone::countDown);
        new References();
        System.gc();
        assert queue.remove() == weak;
        gone.await();
    }
}
