// flags: -XX:ReservedCodeCacheSize=64k -Xbatch -XX:CompileThreshold=64
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;

public class FillCodeCache {
    public static void main(String[] args) {
        MemoryPoolMXBean cache = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("CodeCache")).findAny().get();
        boolean fell = false;
        String text = null;
        for (int i = 0; i < 2000; i++) {
            text = String.format(java.util.Locale.US, "%,d", i);
            fell |= cache.getPeakUsage().getUsed() > cache.getUsage().getUsed();
        }
        long most = cache.getPeakUsage().getUsed();
        System.out.println("the cache filled up: " + (most > cache.getUsage().getMax() * 3 / 4));
        System.out.println("code was evicted: " + fell);
        System.out.println("the program went on: " + text);
    }
}
