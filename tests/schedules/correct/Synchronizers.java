import java.util.Collections;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;

/** Barriers, phasers, exchangers, semaphores and each kind of lock. */
public class Synchronizers {
    static int byPermit, byStamp, byWriteLock;

    public static void main(String[] args) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(2);
        Phaser phaser = new Phaser(2);
        Exchanger<Thread> exchanger = new Exchanger<>();
        Semaphore permit = new Semaphore(1);
        StampedLock stamped = new StampedLock();
        ReadWriteLock readWrite = new ReentrantReadWriteLock(true);
        ConcurrentMap<Integer, Integer> counts = new ConcurrentSkipListMap<>();
        Callable<Void> party = () -> {
            for (int round = 0; round < 2; round++) {
                permit.acquire();
                byPermit++;
                permit.release();
                long stamp = stamped.writeLock();
                byStamp++;
                stamped.unlock(stamp);
                readWrite.writeLock().lock();
                byWriteLock++;
                readWrite.writeLock().unlock();
                counts.merge(round, 1, Integer::sum);
                barrier.await();
                assert counts.get(round) == 2;
                phaser.arriveAndAwaitAdvance();
                assert exchanger.exchange(Thread.currentThread()) != Thread.currentThread();
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (Future<Void> future : pool.invokeAll(Collections.nCopies(2, party))) future.get();
        pool.shutdown();
        assert byPermit == 4 && byStamp == 4 && byWriteLock == 4;
    }
}
