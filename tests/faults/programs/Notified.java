import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import javax.management.NotificationEmitter;
import javax.management.NotificationListener;

/** Asks for a notification while threads are refused, and again once they are not. */
public class Notified {
    public static void main(String[] arguments) throws Exception {
        var heard = new CountDownLatch(1);
        NotificationListener listener = (notification, handback) -> heard.countDown();
        Runnable request;
        if (arguments[0].equals("listener")) {
            var collectors = ManagementFactory.getGarbageCollectorMXBeans().stream();
            var full = collectors.filter(bean -> bean.getName().equals("MarkSweepCompact")).findAny().get();
            request = () -> ((NotificationEmitter) full).addNotificationListener(listener, null, null);
        } else {
            var pools = ManagementFactory.getMemoryPoolMXBeans().stream();
            var old = pools.filter(bean -> bean.getName().equals("Tenured Gen")).findAny().get();
            ((NotificationEmitter) ManagementFactory.getMemoryMXBean()).addNotificationListener(listener, null, null);
            request = () -> old.setUsageThreshold(1);
        }

        Path cue = Files.createFile(Path.of("refuse"));
        try {
            request.run();
        } catch (OutOfMemoryError refusal) {
            System.out.println(refusal.getMessage());
        }
        Files.delete(cue);

        request.run();
        System.gc();
        heard.await();
        System.out.println("notified");
    }
}
