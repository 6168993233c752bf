import java.util.concurrent.CountDownLatch;

/** Holds something large, prints "ready", and waits for the end of its input. */
public class Held {
    static class Entry {
        Entry next;
        long key;
        final byte[] value = new byte[64];
    }

    static Entry[] table;

    static void descend(int depth, CountDownLatch parked) throws InterruptedException {
        if (depth > 0) {
            descend(depth - 1, parked);
            return;
        }
        synchronized (new Object()) {
            parked.countDown();
            Thread.sleep(Long.MAX_VALUE);
        }
    }

    /** Takes "objects N" for a hash table of N objects of 52 bytes on average, or "threads N" for N threads 30 calls deep. */
    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[1]);
        if (arguments[0].equals("objects")) {
            table = new Entry[count / 8];
            for (int i = 0; i < count / 2; i++) {
                Entry entry = new Entry();
                int bucket = (int) ((entry.key = i * 0x9e3779b9L) % table.length);
                entry.next = table[bucket];
                table[bucket] = entry;
            }
        } else {
            CountDownLatch parked = new CountDownLatch(count);
            for (int i = 0; i < count; i++) {
                new Thread(() -> {
                    try {
                        descend(30, parked);
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }).start();
            }
            parked.await();
        }
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }
}
