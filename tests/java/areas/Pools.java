import java.lang.management.*;
import java.util.List;

// A case that watches the memory pools.
class Pools extends Case {
    static final MemoryPoolMXBean EDEN = pool("Eden"), SURVIVOR = pool("Survivor"), OLD = pool("Old,Tenured");
    static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();

    // The first pool with one of the comma-separated words in its name.
    static MemoryPoolMXBean pool(String words) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans())
            for (String word : words.split(",")) if (pool.getName().contains(word)) return pool;
        throw new AssertionError("no pool for ".concat(words));
    }

    static long used(MemoryPoolMXBean pool) {
        return pool.getUsage().getUsed();
    }

    static long collections() {
        long count = 0;
        for (GarbageCollectorMXBean collector : COLLECTORS) count += collector.getCollectionCount();
        return count;
    }

    // Makes garbage until exactly one more collection has happened.
    static void minor() {
        for (long before = collections(); collections() == before; ) sink = new byte[4096];
    }
}
