// fails: java.util.NoSuchElementException
import java.util.ArrayDeque;

/** A consumer that has been notified does not test again, and another takes its item first. */
public class WaitWithoutLoop {
    final ArrayDeque<Integer> items = new ArrayDeque<>();

    synchronized int take(boolean fixed) throws InterruptedException {
        if (items.isEmpty()) {
            do wait();
            while (fixed && items.isEmpty());
        }
        return items.remove();
    }

    synchronized void put(int item) {
        items.add(item);
        notify();
    }

    public static void main(String[] args) throws Exception {
        WaitWithoutLoop queue = new WaitWithoutLoop();
        Threads.Body consume = () -> queue.take(args.length > 0);
        Threads.together(consume, consume, () -> {
            queue.put(1);
            queue.put(2);
        });
    }
}
