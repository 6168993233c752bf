import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Hangs in every way at once. With an argument, its threads wait in the same places for something that can still happen. */
public class Hangs {
    static boolean healthy;

    static void forever() throws Exception {
        Thread.sleep(Long.MAX_VALUE);
    }

    /** Waits until both threads are here, after which the second of a healthy pair never asks for more. */
    static void meet(CyclicBarrier barrier, boolean second) throws Exception {
        barrier.await();
        if (healthy && second) {
            forever();
        }
    }

    static class Config {
        static {
            try {
                Thread helper = Orders.start("init-helper", healthy ? Hangs::forever : Hangs::configure);
                helper.join();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    static void configure() {
        new Config();
    }

    static void pair(String name, java.util.function.BiConsumer<Integer, Orders.Body> holding, Orders.Body[] wanted) {
        CyclicBarrier barrier = new CyclicBarrier(2);
        for (int side : new int[] {0, 1}) {
            Orders.start(name + side, () -> holding.accept(side, () -> {
                meet(barrier, side == 1);
                wanted[side].run();
            }));
        }
    }

    static void run(Orders.Body body) {
        try {
            body.run();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static void enter(Object monitor, Orders.Body body) {
        synchronized (monitor) {
            run(body);
        }
    }

    static void hold(Lock lock, Orders.Body body) {
        lock.lock();
        run(body);
    }

    public static void main(String[] arguments) throws Exception {
        healthy = arguments.length > 0;
        Object[] monitors = {new Object(), Hangs.class};
        pair("monitor", (side, body) -> enter(monitors[side], body),
                new Orders.Body[] {() -> enter(monitors[1], () -> {}), () -> enter(monitors[0], () -> {})});
        Lock[] locks = {new ReentrantLock(), new ReentrantLock()};
        pair("lock", (side, body) -> hold(locks[side], body), new Orders.Body[] {locks[1]::lock, locks[0]::lock});
        Lock[] timed = {new ReentrantLock(), new ReentrantLock()};
        pair("timed", (side, body) -> hold(timed[side], body),
                new Orders.Body[] {() -> timed[1].tryLock(1, TimeUnit.DAYS), timed[0]::lock});
        Orders.start("init", Hangs::configure);

        ReadWriteLock shared = new ReentrantReadWriteLock();
        shared.readLock().lock();
        Orders.start("upgrader", () -> hold(healthy ? new ReentrantLock() : shared.readLock(), shared.writeLock()::lock));

        ExecutorService other = Executors.newSingleThreadExecutor(), pool = Executors.newFixedThreadPool(2);
        other.submit(() -> run(Hangs::forever));
        CyclicBarrier barrier = new CyclicBarrier(2);
        ExecutorService inner = healthy ? other : pool;
        pool.submit(() -> run(() -> {
            barrier.await();
            inner.submit(() -> {}).get();
        }));
        pool.submit(() -> run(() -> {
            barrier.await();
            CompletableFuture.runAsync(() -> {}, inner).join();
        }));
        Orders.obey(order -> {});
    }
}
