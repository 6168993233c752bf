// compiled: 20
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;

// Memory segments, and closing a shared arena under a thread that reads it.
public class Segments {
    public static void main(String[] args) throws Exception {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment numbers = arena.allocate(ValueLayout.JAVA_LONG, 1000);
            for (int i = 0; i < 1000; i++) numbers.setAtIndex(ValueLayout.JAVA_LONG, i, (long) i * i);
            long[] copy = numbers.toArray(ValueLayout.JAVA_LONG);
            System.out.println(copy[999] + " " + MemorySegment.ofArray(copy).mismatch(numbers) + " " + arena.allocateFrom("caf\u00e9").byteSize());
        }
        Arena shared = Arena.ofShared();
        MemorySegment large = shared.allocate(64 << 20);
        CountDownLatch reading = new CountDownLatch(1000);
        Thread reader = Thread.ofPlatform().start(() -> {
            try {
                for (long i = 0; large.get(ValueLayout.JAVA_BYTE, i % large.byteSize()) == 0; i += 4096) reading.countDown();
            } catch (IllegalStateException closed) {
                System.out.println(closed.getMessage());
            }
        });
        reading.await();
        shared.close();
        reader.join();
    }
}
