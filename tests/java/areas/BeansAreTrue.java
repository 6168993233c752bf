// flags: -Xms64m -Xmx64m -Xmn16m
// The beans' figures follow what the program does, and every attribute can be read through the platform's server.
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.LongSupplier;
import javax.management.*;

public class BeansAreTrue extends Case {
    static class Fresh {}

    static void memory() throws Exception {
        MemoryPoolMXBean old = null;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() != MemoryType.HEAP) continue;
            MemoryUsage usage = pool.getUsage();
            say(pool.getName(), List.of(usage.getInit(), usage.getCommitted(), usage.getMax(), new TreeSet<>(List.of(pool.getMemoryManagerNames()))));
            if (pool.isUsageThresholdSupported()) old = pool;
        }
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        say("heap limit", memory.getHeapMemoryUsage().getMax());
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        ((NotificationEmitter) memory).addNotificationListener((notice, none) -> heard.add(notice.getType()), null, null);
        memory.gc();
        long before = old.getUsage().getUsed();
        old.setCollectionUsageThreshold(before + (10 << 20));
        sink = new byte[20 << 20];
        memory.gc();
        say("old grew by megabytes", Math.round((old.getCollectionUsage().getUsed() - before) / 1048576.0));
        say("heard", heard.take());
        sink = null;
        memory.gc();
        say("peak remembered", old.getPeakUsage().getUsed() > 20 << 20 && old.getUsage().getUsed() < 10 << 20);
        old.resetPeakUsage();
        say("peak reset", old.getPeakUsage().getUsed() < 10 << 20);
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream().filter(pool -> pool.getName().equals("direct")).findAny().get();
        before = direct.getTotalCapacity();
        sink = ByteBuffer.allocateDirect(12345);
        say(direct.getName() + " grew by", direct.getTotalCapacity() - before);
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        before = classes.getTotalLoadedClassCount();
        sink = new Fresh[1][1];
        say("a class was counted", classes.getTotalLoadedClassCount() > before);
        var full = (com.sun.management.GarbageCollectorMXBean) ManagementFactory.getGarbageCollectorMXBeans().get(1);
        LongSupplier metaspaceThen = () -> full.getLastGcInfo().getMemoryUsageAfterGc().get("Metaspace").getUsed();
        say("the last collection's figures stay", metaspaceThen.getAsLong() == metaspaceThen.getAsLong() && full.getLastGcInfo().getId() == full.getCollectionCount());
    }

    static void threads() throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        threads.resetPeakThreadCount();
        int live = threads.getThreadCount(), daemons = threads.getDaemonThreadCount();
        long started = threads.getTotalStartedThreadCount();
        say("counts agree", live == threads.getPeakThreadCount() && live == threads.getAllThreadIds().length && daemons == live - 1);
        threads.setThreadContentionMonitoringEnabled(true);
        Object lock = new Object();
        Thread other = new Thread(() -> { synchronized (lock) { sink = null; } });
        synchronized (lock) {
            other.start();
            while (other.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            Thread.sleep(50);
            ThreadInfo info = threads.getThreadInfo(other.getId());
            say("blocked", List.of(info.getThreadState(), info.getLockOwnerName(), info.getBlockedCount(), info.getBlockedTime() >= 40));
            ThreadInfo own = threads.getThreadInfo(new long[] {Thread.currentThread().getId()}, true, true)[0];
            say("holder", List.of(own.getLockedMonitors()[0].getLockedStackFrame().getMethodName(), own.getWaitedTime() >= 40));
        }
        other.join();
        say("started, peak, live", List.of(threads.getTotalStartedThreadCount() - started, threads.getPeakThreadCount() - live, threads.getThreadCount() - live));
        var extended = (com.sun.management.ThreadMXBean) threads;
        long allocated = extended.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 30_000; i++) sink = new byte[1008];
        say("allocated megabytes", (extended.getCurrentThreadAllocatedBytes() - allocated) / 1_000_000);
    }

    public static void main(String[] args) throws Exception {
        memory();
        threads();
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        Set<String> unreadable = new TreeSet<>();
        for (ObjectName name : server.queryNames(new ObjectName("java.*:*"), null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                try {
                    server.getAttribute(name, attribute.getName());
                } catch (JMRuntimeException e) {
                    if (!attribute.getName().contains("Threshold")) unreadable.add(attribute.getName());
                }
            }
        }
        say("unreadable", unreadable);
    }
}
