// fails: Deadlock: 3 threads wait for each other
import java.util.concurrent.locks.ReentrantLock;

/** Three threads and three locks in a ring, which needs two switches in the right places. */
public class Philosophers {
    static final ReentrantLock[] forks = {new ReentrantLock(), new ReentrantLock(), new ReentrantLock()};

    static void eat(int first, int second) {
        forks[first].lock();
        forks[second].lock();
        forks[second].unlock();
        forks[first].unlock();
    }

    public static void main(String[] args) throws Exception {
        Threads.together(() -> eat(0, 1), () -> eat(1, 2), args.length > 0 ? () -> eat(0, 2) : () -> eat(2, 0));
    }
}
