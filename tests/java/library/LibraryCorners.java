import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import sun.misc.Signal;

// What servers and build tools ask of the VM: deadlocks, signals and child processes.
public class LibraryCorners {
    static final Object MONITOR = new StringBuilder();
    static final ReentrantLock LOCK = new ReentrantLock();

    static synchronized void holdMonitors() {
        synchronized (MONITOR) {
            while (!LOCK.isLocked()) Thread.yield();
            LOCK.lock();
        }
    }

    static void holdLock() {
        LOCK.lock();
        while (!LOCK.hasQueuedThreads()) Thread.yield();
        synchronized (MONITOR) {
            System.out.println("unreachable");
        }
    }

    static void deadlock() {
        for (Thread thread : new Thread[] {
                new Thread(LibraryCorners::holdMonitors, "first"), new Thread(LibraryCorners::holdLock, "second")}) {
            thread.setDaemon(true);
            thread.start();
        }
        ThreadMXBean bean = ManagementFactory.getThreadMXBean();
        long[] ids;
        while ((ids = bean.findDeadlockedThreads()) == null) Thread.yield();
        java.util.Arrays.sort(ids);
        System.out.println("through monitors alone: " + bean.findMonitorDeadlockedThreads());
        for (ThreadInfo info : bean.getThreadInfo(ids, true, true)) {
            System.out.println(info.getThreadName() + " " + info.getThreadState() + " for " + info.getLockOwnerName());
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                System.out.println("  " + monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
            }
            for (LockInfo lock : info.getLockedSynchronizers()) System.out.println("  " + lock.getClassName());
        }
    }

    public static void main(String[] args) throws Exception {
        deadlock();

        CountDownLatch handled = new CountDownLatch(1);
        Signal.handle(new Signal("WINCH"), signal -> handled.countDown());
        Signal.raise(new Signal("WINCH"));
        handled.await();

        Process child = new ProcessBuilder("sh", "-c", "echo child; exit 5").start();
        System.out.println(new String(child.getInputStream().readAllBytes()).trim() + " " + child.waitFor());
    }
}
