import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Ends in the way that its first argument names. */
public class Endings {
    static int runs;
    static volatile boolean never;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "exit" -> {
                System.out.println("last words");
                System.exit(3);
            }
            case "daemon" -> {
                Thread thread = new Thread(() -> Integer.parseInt("x"), "helper");
                thread.setDaemon(true);
                thread.setUncaughtExceptionHandler((t, e) -> {});
                thread.start();
                thread.join();
            }
            case "pool" -> Executors.newFixedThreadPool(1).submit(() -> {});
            case "spin" -> {
                while (!never) {}
            }
            case "ticking" -> {
                new Timer(true).schedule(new TimerTask() {
                    public void run() {}
                }, 0, 1000);
                CountDownLatch both = new CountDownLatch(2);
                new Thread(() -> lockBoth(String.class, Integer.class, both)).start();
                lockBoth(Integer.class, String.class, both);
            }
            case "pipe" -> {
                // The thread that waits for the process blocks in the kernel before this sleep can end.
                new ProcessBuilder("cat").start();
                Thread.sleep(10);
                throw new IllegalStateException("after real I/O");
            }
            case "fresh" -> {
                boolean isAlone = Thread.getAllStackTraces().keySet().stream().noneMatch(t -> t.getName().equals("left"));
                String line = ++runs + " " + isAlone + " " + new Object().hashCode() + " " + System.currentTimeMillis();
                Files.writeString(Path.of(args[1]), line + "\n", StandardOpenOption.APPEND);
                Thread left = new Thread(() -> {
                    while (!never) Thread.yield();
                }, "left");
                left.setDaemon(true);
                left.start();
            }
            case "subprocess" -> {
                Process process = new ProcessBuilder("sleep", "600").start();
                Files.writeString(Path.of(args[1]), process.pid() + "\n");
                process.waitFor();
            }
            case "late" -> {
                System.out.println("read " + System.in.read());
                new Thread(() -> Integer.parseInt("x"), "a\033[31mb").start();
            }
            case "patient" -> {
                long before = ManagementFactory.getRuntimeMXBean().getUptime();
                Lock one = new ReentrantLock(), other = new ReentrantLock();
                CountDownLatch both = new CountDownLatch(2);
                Thread first = new Thread(() -> lock(one, other, both));
                first.start();
                new Thread(() -> lock(other, one, both)).start();
                // So many waits bring a look for a cycle of locks.
                for (int i = 0; i < 1100; i++) Thread.sleep(1000);
                first.interrupt();
                long after = ManagementFactory.getRuntimeMXBean().getUptime();
                assert before < 10_000 && after - before >= 1_100_000 : before + " " + after;
            }
            case "asleep" -> {
                for (int i = 0; i < 10; i++) Thread.sleep(100_000);
                new CountDownLatch(1).await();
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    /** Has the name of a wait that no interrupt ends, but is not one. */
    static void lock(Lock first, Lock second, CountDownLatch both) {
        first.lock();
        try {
            both.countDown();
            both.await();
            second.lockInterruptibly();
        } catch (InterruptedException expected) {
            first.unlock();
        }
    }

    static void lockBoth(Object first, Object second, CountDownLatch both) {
        synchronized (first) {
            both.countDown();
            while (both.getCount() > 0) Thread.onSpinWait();
            synchronized (second) {}
        }
    }
}
