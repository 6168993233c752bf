import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.*;
import java.util.*;
import java.util.concurrent.ConcurrentSkipListMap;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** Makes garbage, and with no argument prints what the beans told of each collection: its cause and the heap. */
public class Garbage {
    static final Object[] ring = new Object[3000];

    static long mib(Map<String, MemoryUsage> pools, java.util.function.ToLongFunction<MemoryUsage> figure) {
        return List.of("Eden Space", "Survivor Space", "Tenured Gen").stream().map(pools::get).mapToLong(figure).sum() >> 20;
    }

    public static void main(String[] arguments) throws Exception {
        List<GarbageCollectorMXBean> beans = arguments.length > 0 ? List.of() : ManagementFactory.getGarbageCollectorMXBeans();
        Map<String, String> told = new ConcurrentSkipListMap<>();
        for (GarbageCollectorMXBean bean : beans) {
            ((NotificationEmitter) bean).addNotificationListener((notification, handback) -> {
                var news = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                GcInfo info = news.getGcInfo();
                var after = info.getMemoryUsageAfterGc();
                told.put(news.getGcName() + (1000 + info.getId()), news.getGcCause() + " "
                        + mib(info.getMemoryUsageBeforeGc(), MemoryUsage::getUsed) + " " + mib(after, MemoryUsage::getUsed)
                        + " " + mib(after, MemoryUsage::getCommitted));
            }, null, null);
        }
        for (int i = 0; i < 300_000; i++) {
            ring[i % ring.length] = new byte[1000];
            if (i % 100_000 == 99_999) {
                System.gc();
            }
        }
        while (told.size() < beans.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum()) {
            Thread.sleep(10);
        }
        told.values().forEach(System.out::println);
    }
}
