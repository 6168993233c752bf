// fails: waits to be notified
/** The flag is tested outside the monitor, so the notification can come between the test and the wait. */
public class MissedNotification {
    volatile boolean ready;

    void await(boolean fixed) throws InterruptedException {
        if (ready) return;
        synchronized (this) {
            if (!(fixed && ready)) wait();
        }
    }

    synchronized void signal() {
        ready = true;
        notifyAll();
    }

    public static void main(String[] args) throws Exception {
        MissedNotification gate = new MissedNotification();
        Threads.together(() -> gate.await(args.length > 0), gate::signal);
    }
}
