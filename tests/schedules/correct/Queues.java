import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

/** Two producers and two consumers on each kind of blocking queue. */
public class Queues {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<BlockingQueue<Integer>> queues = List.of(new ArrayBlockingQueue<>(1), new LinkedBlockingQueue<>(2),
                new LinkedBlockingDeque<>(1), new SynchronousQueue<>(), new SynchronousQueue<>(true),
                new LinkedTransferQueue<>(), new PriorityBlockingQueue<>());
        for (BlockingQueue<Integer> queue : queues) {
            LongAdder sum = new LongAdder();
            Callable<Void> produce = () -> {
                for (int i = 1; i <= 3; i++) queue.put(i);
                return null;
            };
            Callable<Void> consume = () -> {
                for (int i = 1; i <= 3; i++) sum.add(queue.take());
                return null;
            };
            for (Future<Void> future : pool.invokeAll(List.of(produce, consume, produce, consume))) future.get();
            assert sum.sum() == 12 && queue.isEmpty() : queue.getClass();
        }
        pool.shutdown();
    }
}
