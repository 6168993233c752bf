// stress: 500
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;

// A virtual thread blocks in each way, and stays out of the lists and counts of platform threads.
public class VirtualThreads {
    static final InheritableThreadLocal<String> INHERITED = new InheritableThreadLocal<>();
    static final Object MONITOR = new Object();
    static volatile boolean released;

    interface Blocking {
        void block() throws InterruptedException;
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void interruptIn(String name, Thread.State state, Blocking blocking) throws InterruptedException {
        Thread thread = Thread.ofVirtual().name(name).start(() -> {
            try {
                blocking.block();
            } catch (InterruptedException interrupt) {
                System.out.println(name + " was interrupted, flag " + Thread.currentThread().isInterrupted());
            }
        });
        awaitState(thread, state);
        thread.interrupt();
        thread.join();
    }

    static void parkUntilReleased() {
        while (!released) LockSupport.park(MONITOR);
    }

    static void seenFromOutside() throws InterruptedException {
        Thread thread = Thread.ofVirtual().name("parked").unstarted(VirtualThreads::parkUntilReleased);
        System.out.println(thread.getState() + " " + thread.isVirtual() + " " + thread.isDaemon() + " " + thread.getThreadGroup().getName());
        thread.start();
        awaitState(thread, Thread.State.WAITING);
        System.out.println("blocker: " + (LockSupport.getBlocker(thread) == MONITOR));
        System.out.println("trace: " + Arrays.stream(thread.getStackTrace()).map(StackTraceElement::getMethodName)
            .filter(name -> name.startsWith("parkUntil")).toList());
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        System.out.println("listed: " + Thread.getAllStackTraces().containsKey(thread)
            + " " + Arrays.stream(bean.getAllThreadIds()).anyMatch(id -> id == thread.threadId())
            + " " + Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(info -> info.getThreadName().equals("parked"))
            + " " + bean.getThreadInfo(thread.threadId()));
        released = true;
        LockSupport.unpark(thread);
        System.out.println(thread.join(Duration.ofMinutes(5)) + " " + thread.getState() + " " + thread.getStackTrace().length);
    }

    static void manyAtOnce() throws Exception {
        int count = 300;
        CountDownLatch allStarted = new CountDownLatch(count);
        List<Future<Integer>> results = new ArrayList<>();
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < count; i++) {
                int number = i;
                results.add(executor.submit(() -> {
                    allStarted.countDown();
                    allStarted.await();
                    return number;
                }));
            }
        }
        System.out.println("sum: " + results.stream().mapToInt(Future::resultNow).sum());
        System.out.println("counted: " + (ManagementFactory.getThreadMXBean().getPeakThreadCount() >= count));
    }

    public static void main(String[] args) throws Exception {
        INHERITED.set("from main");
        Thread.startVirtualThread(() -> System.out.println(INHERITED.get())).join();
        interruptIn("sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Duration.ofHours(1)));
        interruptIn("latch", Thread.State.WAITING, new CountDownLatch(1)::await);
        interruptIn("wait", Thread.State.WAITING, () -> {
            synchronized (MONITOR) {
                while (true) MONITOR.wait();
            }
        });
        Thread entering;
        synchronized (MONITOR) {
            entering = Thread.startVirtualThread(() -> {
                synchronized (MONITOR) {
                    System.out.println("entered: " + Thread.holdsLock(MONITOR));
                }
            });
            awaitState(entering, Thread.State.BLOCKED);
        }
        entering.join();
        Thread.ofVirtual().uncaughtExceptionHandler((thread, error) -> System.out.println("uncaught: " + error.getMessage()))
            .start(() -> { throw new IllegalStateException("thrown"); }).join();
        seenFromOutside();
        manyAtOnce();
    }
}
