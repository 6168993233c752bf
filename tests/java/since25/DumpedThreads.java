import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.StackWalker.Option;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CountDownLatch;

// The class library's own thread dump, with locks and virtual threads, and a walk of classes alone.
public class DumpedThreads {
    static final Object MONITOR = new StringBuilder();

    static void holdAndWait(CountDownLatch latch) {
        synchronized (MONITOR) {
            try {
                latch.await();
            } catch (InterruptedException interrupt) {
                throw new AssertionError(interrupt);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        Thread holder = Thread.ofVirtual().name("holder").start(() -> holdAndWait(latch));
        while (holder.getState() != Thread.State.WAITING) Thread.yield();
        Thread second = Thread.ofPlatform().name("second").start(() -> holdAndWait(latch));
        while (second.getState() != Thread.State.BLOCKED) Thread.yield();
        Path file = Path.of("threads.txt").toAbsolutePath();
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
            .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        latch.countDown();
        for (String name : new String[] {"\"holder\"", "\"second\""}) {
            Files.readAllLines(file).stream().dropWhile(line -> !line.contains(name)).takeWhile(line -> !line.isBlank())
                .filter(line -> line.contains(name) || line.contains("- ") || line.contains("holdAndWait"))
                .forEach(line -> System.out.println(line.replaceAll("^#\\d+ |@\\p{XDigit}+|:\\d+(?=\\))| \\d{4}-.*", "").trim()));
        }
        Files.delete(file);
        StackWalker.getInstance(Set.of(Option.DROP_METHOD_INFO)).forEach(frame -> System.out.println(frame.getClassName()));
    }
}
