// flags: -Xmx1g
// Under the adaptive policy, dead direct buffers are freed long before their limit is near. HotSpot waits for it.
import java.lang.management.*;
import java.nio.ByteBuffer;

public class DeadBuffersGoEarly {
    public static void main(String[] args) throws InterruptedException {
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
            .filter(pool -> pool.getName().equals("direct")).findAny().get();
        for (int i = 0; i < 300; i++) ByteBuffer.allocateDirect(1 << 20);
        // The cleaners run on another thread. Nothing here would start a collection.
        for (int i = 0; i < 2000 && direct.getCount() > 150; i++) Thread.sleep(10);
        System.out.println("most buffers are freed: " + (direct.getCount() <= 150));
    }
}
