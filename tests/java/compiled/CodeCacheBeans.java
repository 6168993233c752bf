// flags: -Xbatch -XX:ReservedCodeCacheSize=8m
// The code cache has a pool and a manager, and the compiler a bean.
import java.lang.management.*;
import java.util.Arrays;

public class CodeCacheBeans {
    static int hot(int x) { return x * x + 1; }

    public static void main(String[] args) {
        var pool = ManagementFactory.getMemoryPoolMXBeans().stream().filter(it -> it.getName().equals("CodeCache")).findAny().get();
        System.out.println(pool.getType() + " " + Arrays.toString(pool.getMemoryManagerNames()) + " " + pool.getUsage().getMax());
        System.out.println(pool.isUsageThresholdSupported() + " " + pool.isCollectionUsageThresholdSupported() + " " + pool.getCollectionUsage());
        long before = pool.getUsage().getUsed();
        for (int i = 0; i < 20_000; i++) hot(i);
        long after = pool.getUsage().getUsed();
        System.out.println("grew " + (after > before) + ", peak " + (pool.getPeakUsage().getUsed() >= after));
        long others = ManagementFactory.getMemoryPoolMXBeans().stream().filter(it -> it.getName().equals("Metaspace")).findAny().get().getUsage().getUsed();
        System.out.println("counted " + (ManagementFactory.getMemoryMXBean().getNonHeapMemoryUsage().getUsed() >= after + others));
        var compiler = ManagementFactory.getCompilationMXBean();
        System.out.println("timed " + compiler.isCompilationTimeMonitoringSupported() + " " + (compiler.getTotalCompilationTime() >= 0));
    }
}
