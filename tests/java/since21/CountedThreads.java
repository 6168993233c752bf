import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

// The counters that tools read leave virtual threads out.
public class CountedThreads {
    static final int VIRTUAL = 200;

    public static void main(String[] args) throws Exception {
        var started = new CountDownLatch(VIRTUAL);
        for (int i = 0; i < VIRTUAL; i++) {
            Thread.startVirtualThread(() -> {
                started.countDown();
                while (true) LockSupport.park();
            });
        }
        started.await();
        String pid = String.valueOf(ProcessHandle.current().pid());
        Process client = new ProcessBuilder("jattach", pid, "jcmd", "PerfCounter.print").start();
        String counters = new String(client.getInputStream().readAllBytes());
        for (String name : new String[] {"live", "daemon", "livePeak"}) {
            var count = Pattern.compile("java.threads." + name + "=(\\d+)").matcher(counters);
            System.out.println(name + " leaves them out: " + (count.find() && Integer.parseInt(count.group(1)) < VIRTUAL));
        }
    }
}
