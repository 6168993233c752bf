// fails: java.util.concurrent.RejectedExecutionException
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A task says that it is done before it has submitted its follow-up, so the pool may be shut down first. */
public class PoolShutdown {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        CountDownLatch done = new CountDownLatch(1);
        pool.execute(() -> {
            if (args.length == 0) done.countDown();
            pool.execute(Thread::yield);
            done.countDown();
        });
        done.await();
        pool.shutdown();
    }
}
