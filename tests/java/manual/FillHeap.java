// flags: -Xmx32m -Xmn10m
// stress: 1000
import java.lang.management.*;
import java.lang.ref.SoftReference;
import java.util.ArrayList;

public class FillHeap {
    public static void main(String[] args) {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP) System.out.println(pool.getName() + ": " + (pool.getUsage().getMax() >> 20) + " MB");
        }
        SoftReference<byte[]> cache = new SoftReference<>(new byte[4 << 20]);
        ArrayList<byte[]> kept = new ArrayList<>();
        try {
            while (true) kept.add(new byte[10_000]);
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println(e);
            System.out.println("the soft reference went first: " + cache.refersTo(null));
        }
    }
}
