package everyday;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.IntStream;

// The tools of `java.util.concurrent`.
public class Concurrency {
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);
    static final ExecutorService POOL = Executors.newFixedThreadPool(2, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    public static long locks(int round) {
        ReentrantLock lock = new ReentrantLock();
        ReentrantReadWriteLock shared = new ReentrantReadWriteLock();
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            lock.lock();
            shared.readLock().lock();
            sum += i + round;
            shared.readLock().unlock();
            lock.unlock();
        }
        return sum;
    }

    public static long monitors(int round) {
        StringBuffer text = new StringBuffer();
        for (int i = 0; i < 2000; i++) {
            synchronized (LOCAL) {
                text.append(Thread.holdsLock(LOCAL) ? 'y' : 'n');
                LOCAL.notifyAll();
            }
        }
        return text.length();
    }

    public static long threadLocals(int round) {
        LOCAL.get()[0] = round;
        for (int i = 0; i < 5000; i++) LOCAL.get()[0] += Thread.currentThread().isInterrupted() ? 0 : i;
        return LOCAL.get()[0];
    }

    public static long atomics(int round) {
        AtomicLong counter = new AtomicLong();
        LongAdder adder = new LongAdder();
        AtomicReference<Integer> latest = new AtomicReference<>(0);
        for (int i = 0; i < 2000; i++) {
            adder.add(counter.incrementAndGet());
            latest.updateAndGet(old -> old + round);
        }
        return adder.sum() + latest.get();
    }

    public static long maps(int round) {
        Map<Integer, Integer> map = new ConcurrentHashMap<>();
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += map.computeIfAbsent(i * 31 % 1000, key -> key + round) + map.merge(i % 50, 1, Integer::sum);
        return sum;
    }

    public static long queues(int round) throws Exception {
        var bounded = new ArrayBlockingQueue<Integer>(16);
        var linked = new ConcurrentLinkedQueue<Integer>();
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            bounded.put(i + round);
            linked.add(bounded.take());
            sum += linked.poll();
        }
        return sum;
    }

    public static long executors(int round) throws Exception {
        List<Future<Integer>> results = new ArrayList<>();
        for (int i = 0; i < 500; i++) results.add(POOL.submit(() -> round + 1));
        long sum = 0;
        for (Future<Integer> result : results) sum += result.get();
        return sum;
    }

    public static long futures(int round) {
        long sum = 0;
        for (int i = 0; i < 20; i++) sum += CompletableFuture.supplyAsync(() -> round, POOL).thenApply(x -> x + 1).join();
        return sum;
    }

    public static long parallelStreams(int round) {
        return IntStream.range(0, 50_000).parallel().mapToLong(i -> (long) i * i % (round + 7)).sum();
    }
}
