import static java.lang.Thread.State.*;

import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;

/** Has a thread in each state, a deadlock through a monitor and a lock, and one through two initialisers. */
public class Stuck {
    static class Door {}

    static final CyclicBarrier both = new CyclicBarrier(2);

    static void meet() {
        try {
            both.await();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static class Hen {
        static {
            meet();
            lay();
        }

        static void lay() {
            new Egg();
        }
    }

    static class Egg {
        static {
            meet();
            hatch();
        }

        static void hatch() {
            new Hen();
        }
    }

    static synchronized void nap() throws Exception {
        Thread.sleep(Long.MAX_VALUE);
    }

    public static void main(String[] arguments) throws Exception {
        Door door = new Door(), bell = new Door();
        ReentrantLock lock = new ReentrantLock();
        Orders.await(Orders.start("sleeper\n\"forged\" #1\u001b[2J", Stuck::nap), TIMED_WAITING, "nap");
        Orders.await(Orders.start("waiter", () -> {
            synchronized (bell) {
                bell.wait();
            }
        }), WAITING, "wait");
        Thread left = Orders.start("left", () -> {
            synchronized (door) {
                meet();
                lock.lockInterruptibly();
            }
        });
        Thread right = Orders.start("right", () -> {
            lock.lock();
            meet();
            synchronized (door) {
                lock.unlock();
            }
        });
        Orders.await(left, WAITING, "lockInterruptibly");
        Orders.await(right, BLOCKED, "lambda");
        Thread hen = Orders.start("hen", () -> new Hen()), egg = Orders.start("egg", () -> new Egg());
        Orders.await(hen, RUNNABLE, "lay");
        Orders.await(egg, RUNNABLE, "hatch");
        Orders.obey(order -> {});
    }
}
