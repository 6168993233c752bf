import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.*;

/** Pools of each kind, with timeouts and schedules far longer than a run. */
public class Pools {
    public static void main(String[] args) throws Exception {
        for (ExecutorService pool : List.of(Executors.newFixedThreadPool(3), Executors.newCachedThreadPool())) {
            List<Callable<Integer>> tasks = new ArrayList<>();
            for (int i = 1; i <= 5; i++) tasks.add(Integer.valueOf(i)::intValue);
            int sum = 0;
            for (Future<Integer> future : pool.invokeAll(tasks)) sum += future.get(5, TimeUnit.SECONDS);
            assert sum == 15 && pool.invokeAny(tasks) > 0;
            pool.submit(() -> new CountDownLatch(1).await(1, TimeUnit.DAYS));
            pool.shutdownNow();
            assert pool.awaitTermination(1, TimeUnit.MINUTES);
        }

        ScheduledExecutorService timer = Executors.newScheduledThreadPool(2);
        CountDownLatch ticks = new CountDownLatch(3);
        long began = System.nanoTime();
        timer.scheduleAtFixedRate(ticks::countDown, 1, 1, TimeUnit.HOURS);
        ticks.await();
        assert TimeUnit.NANOSECONDS.toHours(System.nanoTime() - began) == 3;
        timer.shutdown();

        // This one is never shut down. Its thread ends after a minute with nothing to do.
        Executors.newCachedThreadPool().submit(() -> 1).get();
    }
}
