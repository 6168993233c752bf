import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

// Ways of using a heap that the headline benchmarks lack. Arguments: the shape, and its amount of work.
public class Shapes {
    record Message(long id, byte[] payload) {}

    record Link(Link next, long value) {}

    static long state = 1;

    static int random(int bound) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) (state >>> 33) % bound;
    }

    // One thread makes batches of messages, and another drops them. Up to 64,000 messages are in flight.
    static long queues(int thousands) throws InterruptedException {
        BlockingQueue<List<Message>> queue = new LinkedBlockingQueue<>(1000);
        int batches = thousands * 1000 / 64;
        Thread producer = new Thread(() -> {
            try {
                for (int b = 0; b < batches; b++) {
                    List<Message> batch = new ArrayList<>();
                    for (int i = 0; i < 64; i++) batch.add(new Message(b + i, new byte[16 + random(200)]));
                    queue.put(batch);
                }
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
        producer.start();
        long sum = 0;
        for (int b = 0; b < batches; b++) for (Message m : queue.take()) sum += m.id() + m.payload().length;
        return sum;
    }

    // Buffers of 16 KB to 16 MB are made, filled in part and grown. The last eight stay alive.
    static long arrays(int count) {
        int[][] recent = new int[8][];
        long sum = 0;
        for (int n = 0; n < count; n++) {
            int[] buffer = new int[(4096 << random(10)) + random(4096)];
            for (int i = 0; i < buffer.length; i += 16) buffer[i] = i + n;
            recent[n % 8] = n % 2 == 0 ? buffer : Arrays.copyOf(buffer, buffer.length * 2);
            sum += recent[n % 8][16 * random(256)];
        }
        return sum;
    }

    // Lines are joined, split and counted in a map of 200,000 words, which starts again every 100,000 lines.
    static long words(int thousands) {
        Map<String, Integer> counts = new HashMap<>();
        long sum = 0;
        for (int n = 0; n < thousands * 1000; n++) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < 8; i++) line.append("word").append(random(1 + random(200_000))).append(' ');
            for (String word : line.toString().split(" ")) sum += counts.merge(word, 1, Integer::sum);
            if (n % 100_000 == 0) counts = new HashMap<>();
        }
        return sum;
    }

    // A weak map holds data about 50,000 live keys, and a weak reference watches each key.
    static long weak(int thousands) {
        Map<Object, long[]> attached = new WeakHashMap<>();
        Object[] keys = new Object[50_000];
        WeakReference<?>[] watched = new WeakReference<?>[keys.length];
        long sum = 0;
        for (int n = 0; n < thousands * 1000; n++) {
            int replaced = n % keys.length, read = random(Math.min(n + 1, keys.length));
            keys[replaced] = new Object();
            watched[replaced] = new WeakReference<>(keys[replaced]);
            attached.put(keys[replaced], new long[] {n, read, 0, 0});
            sum += attached.get(watched[read].get())[0];
        }
        return sum;
    }

    // Buffers of about 1 MB replace each other at random in a pool of 200.
    static long pool(int count) {
        byte[][] pool = new byte[200][];
        long sum = 0;
        for (int n = 0; n < count; n++) {
            byte[] buffer = new byte[(1 << 19) + random(1 << 20)];
            Arrays.fill(buffer, 0, 4096, (byte) n);
            pool[random(pool.length)] = buffer;
            sum += buffer[5];
        }
        return sum;
    }

    // Soft references hold a cache that would take 2 GB, so the heap fills again and again.
    static long soft(int thousands) {
        Map<Integer, SoftReference<byte[]>> cache = new HashMap<>();
        long sum = 0;
        for (int n = 0; n < thousands * 1000; n++) {
            int key = random(200_000);
            byte[] page = cache.containsKey(key) ? cache.get(key).get() : null;
            if (page == null) cache.put(key, new SoftReference<>(page = new byte[10_000]));
            sum += page.length;
        }
        return sum;
    }

    // Each round has three phases: only garbage, a structure that grows to 100 MB, and a sliding window.
    static long phases(int rounds) {
        long sum = 0;
        for (int round = 0; round < rounds; round++) {
            Link[] brief = new Link[64];
            for (int i = 0; i < 30_000_000; i++) brief[i % 64] = new Link(null, i);
            Link[] kept = new Link[4096];
            for (int i = 0; i < 4_000_000; i++) kept[i % 4096] = new Link(kept[i % 4096], i);
            for (Link link = kept[round]; link != null; link = link.next()) sum += link.value();
            kept = null;
            ArrayDeque<Message> window = new ArrayDeque<>();
            for (int i = 0; i < 4_000_000; i++) {
                window.add(new Message(i, new byte[64]));
                if (window.size() > 100_000) sum += window.remove().id();
            }
            sum += brief[round].value();
        }
        return sum;
    }

    public static void main(String[] args) throws InterruptedException {
        int amount = Integer.parseInt(args[1]);
        long start = System.nanoTime();
        long checksum = switch (args[0]) {
            case "queues" -> queues(amount);
            case "arrays" -> arrays(amount);
            case "words" -> words(amount);
            case "weak" -> weak(amount);
            case "pool" -> pool(amount);
            case "soft" -> soft(amount);
            case "phases" -> phases(amount);
            default -> throw new IllegalArgumentException(args[0]);
        };
        Report.print(checksum, System.nanoTime() - start);
    }
}
