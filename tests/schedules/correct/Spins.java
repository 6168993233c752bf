import java.util.concurrent.atomic.AtomicBoolean;

/** Each way of waiting by spinning, beside a daemon that never touches memory. */
public class Spins {
    static volatile int stage;
    static int turns;

    public static void main(String[] args) throws Exception {
        Thread daemon = new Thread(() -> {
            while (true) {}
        });
        AtomicBoolean lock = new AtomicBoolean(true);
        Thread other = new Thread(() -> {
            while (stage < 1) {}
            stage = 2;
            while (stage < 3) Thread.yield();
            while (!lock.compareAndSet(false, true)) turns++;
            stage = 4;
        });
        other.start();
        Thread.sleep(20);
        daemon.setDaemon(true);
        daemon.start();
        stage = 1;
        while (stage < 2) Thread.onSpinWait();
        stage = 3;
        for (long end = System.nanoTime() + 100_000; System.nanoTime() < end; ) {}
        lock.set(false);
        while (other.isAlive()) {}
        assert stage == 4;
    }
}
