// flags: -Xbatch
// Code that is compiled while its class is being initialised lets no other thread in, and takes no final for a constant.
public class InitializerRunsHotCode {
    static volatile boolean isDone;
    static Thread[] others = new Thread[3];

    static class Slow {
        static final int LATE;
        static int plain;

        static int twice(int x) { return 2 * x; }

        static {
            long sum = 0;
            for (int i = 0; i < 60_000; i++) sum += late() + use(i % 3);
            for (int i = 0; i < others.length; i++) {
                int how = i;
                (others[i] = new Thread(new Visitor(how))).start();
            }
            try { Thread.sleep(200); } catch (InterruptedException e) { throw new AssertionError(e); }
            LATE = 5;
            System.out.println(sum + " " + late());
            isDone = true;
        }
    }

    record Visitor(int how) implements Runnable {
        public void run() {
            use(how);
            System.out.println("waited: " + isDone);
        }
    }

    static int late() { return Slow.LATE; }

    static int use(int how) { return how == 0 ? Slow.plain : how == 1 ? Slow.twice(1) : new Slow() == null ? 0 : 1; }

    public static void main(String[] args) throws Exception {
        late();
        for (Thread other : others) other.join();
    }
}
