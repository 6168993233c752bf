// flags: -Xbatch
// Compiled code enters a monitor that it holds, as the newest or an older one, while other threads wait for it.
public class MonitorsEnteredAgain {
    static final class Counter {
        int count;
    }

    static void add(Counter first, Counter second, Counter third) {
        synchronized (first) {
            synchronized (second) {
                synchronized (third) {
                    third.count++;
                }
                second.count++;
            }
            first.count++;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Counter low = new Counter(), high = new Counter();
        Counter[][] orders = {{low, low, low}, {low, high, low}, {low, high, high}, {low, low, high}, {high, high, high}};
        Thread[] threads = new Thread[4];
        for (int t = 0; t < threads.length; t++) {
            threads[t] = new Thread(() -> {
                for (int i = 0; i < 100_000; i++) add(orders[i % 5][0], orders[i % 5][1], orders[i % 5][2]);
                if (Thread.holdsLock(low) || Thread.holdsLock(high)) System.out.println("a monitor is still held");
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(low.count + " " + high.count);
    }
}
