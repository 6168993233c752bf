// fails: java.lang.AssertionError
/** Sleeps for a while and takes the other thread to be done. */
public class SleepForJoin {
    static volatile int result;

    public static void main(String[] args) throws Exception {
        Thread worker = Threads.start("worker", () -> result = 42);
        if (args.length > 0) worker.join();
        else Thread.sleep(50);
        assert result == 42 : "the worker was not done";
    }
}
