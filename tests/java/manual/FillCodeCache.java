// flags: -XX:ReservedCodeCacheSize=64k -Xbatch -XX:CompileThreshold=64
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;

public class FillCodeCache {
    public static void main(String[] args) {
        MemoryPoolMXBean cache = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getName().equals("CodeCache")).findAny().get();
        long most = 0;
        boolean fell = false;
        String text = null;
        for (int i = 0; i < 2000; i++) {
            text = String.format(java.util.Locale.US, "%,d", i);
            long used = cache.getUsage().getUsed();
            fell |= used < most - 8192;
            most = Math.max(most, used);
        }
        System.out.println("the cache filled up: " + (most > cache.getUsage().getMax() / 2));
        System.out.println("code was evicted: " + fell);
        System.out.println("the program went on: " + text);
    }
}
