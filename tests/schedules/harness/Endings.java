import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;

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
            default -> throw new IllegalArgumentException(args[0]);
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
