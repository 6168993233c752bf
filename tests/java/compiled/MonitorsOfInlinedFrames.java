// flags: -Xbatch
// A thread dump finds each monitor in the inlined frame that has entered it.
import java.lang.management.*;
import java.util.*;

public class MonitorsOfInlinedFrames {
    static class First {
        synchronized void outer(Second second, Object gate) { second.middle(gate); }
    }

    static class Second {
        int passed;

        void middle(Object gate) {
            synchronized (this) {
                inner(gate);
            }
        }

        void inner(Object gate) {
            synchronized (gate) { passed++; }
        }
    }

    static synchronized void enter(First first, Second second, Object gate) { first.outer(second, gate); }

    public static void main(String[] args) throws Exception {
        First first = new First();
        Second second = new Second();
        Object gate = new Object();
        for (int i = 0; i < 20_000; i++) enter(first, second, gate);
        Thread thread = new Thread(() -> enter(first, second, gate));
        synchronized (gate) {
            thread.start();
            while (thread.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            System.gc();
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(new long[] {thread.getId()}, true, false)[0];
            System.out.println("waits for the gate: " + (info.getLockInfo().getIdentityHashCode() == gate.hashCode()));
            for (int depth = 0; depth < 4; depth++) System.out.println(info.getStackTrace()[depth]);
            for (MonitorInfo monitor : info.getLockedMonitors()) {
                System.out.println(monitor.getClassName() + " at depth " + monitor.getLockedStackDepth());
            }
        }
        thread.join();
        System.out.println(second.passed);
    }
}
