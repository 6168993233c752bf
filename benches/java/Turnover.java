import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;

// Makes and drops things that the VM keeps outside the heap. Arguments: what, and how many.
// It also prints the resident memory and the time after each tenth of the work, which should be flat and linear.
public class Turnover {
    interface Work {
        long run(int from, int to) throws Exception;
    }

    public static class Plugin implements IntSupplier {
        static int calls;

        @Override
        public int getAsInt() {
            return ++calls + "plugin".length();
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    // Each loader defines a class, which is verified, initialised and run.
    static long loaders(int from, int to) throws Exception {
        byte[] code;
        try (InputStream in = Turnover.class.getResourceAsStream("Turnover$Plugin.class")) {
            code = in.readAllBytes();
        }
        long sum = 0;
        for (int i = from; i < to; i++) {
            sum += ((IntSupplier) new Loader().define(code).getConstructor().newInstance()).getAsInt();
        }
        return sum;
    }

    static long strings(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum += Integer.toString(i).intern().length();
        return sum;
    }

    static long threads(int from, int to) throws InterruptedException {
        long sum = 0;
        for (int first = from; first < to; first += 50) {
            int[] results = new int[Math.min(50, to - first)];
            Thread[] wave = new Thread[results.length];
            for (int i = 0; i < wave.length; i++) {
                int place = i, value = first + i;
                wave[i] = new Thread(() -> results[place] = value);
                wave[i].start();
            }
            for (Thread thread : wave) thread.join();
            for (int result : results) sum += result;
        }
        return sum;
    }

    static final class Baton {
        Baton next;
    }

    // Waits on every other baton for the other thread to pass it, and passes the rest.
    static long relay(Baton baton, int count, int side) {
        long passed = 0;
        for (int i = 0; i < count; i++) {
            Baton next = i % 2 == side ? new Baton() : null;
            synchronized (baton) {
                if (next != null) {
                    baton.next = next;
                    baton.notify();
                    passed++;
                }
                try {
                    while (baton.next == null) baton.wait();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                next = baton.next;
            }
            baton = next;
        }
        return passed;
    }

    // Two threads meet on each of a row of new objects.
    static long monitors(int from, int to) throws InterruptedException {
        long passed = 0;
        // Both threads hold the first baton, and through it the whole row, so a row is short.
        for (int first = from; first < to; first += 10_000) {
            int count = Math.min(10_000, to - first);
            Baton start = new Baton();
            Thread partner = new Thread(() -> relay(start, count, 1));
            partner.start();
            passed += relay(start, count, 0);
            partner.join();
        }
        return passed;
    }

    // Each buffer is a megabyte.
    static long buffers(int from, int to) {
        long sum = 0;
        for (int i = from; i < to; i++) sum += ByteBuffer.allocateDirect(1 << 20).putInt(4096, i).getInt(4096);
        return sum;
    }

    static long residentMegabytes() throws IOException {
        for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
            if (line.startsWith("VmRSS:")) return Long.parseLong(line.replaceAll("\\D", "")) >> 10;
        }
        throw new IOException("the kernel gives no VmRSS");
    }

    public static void main(String[] args) throws Exception {
        Work work = switch (args[0]) {
            case "loaders" -> Turnover::loaders;
            case "strings" -> Turnover::strings;
            case "threads" -> Turnover::threads;
            case "monitors" -> Turnover::monitors;
            case "buffers" -> Turnover::buffers;
            default -> throw new IllegalArgumentException(args[0]);
        };
        int tenth = Integer.parseInt(args[1]) / 10;
        long checksum = 0, nanos = 0;
        for (int part = 0; part < 10; part++) {
            long start = System.nanoTime();
            checksum += work.run(part * tenth, (part + 1) * tenth);
            nanos += System.nanoTime() - start;
            System.out.println("after " + (part + 1) * tenth + ": " + nanos / 1_000_000 + " ms, " + residentMegabytes() + " MiB resident");
        }
        Report.print(checksum, nanos);
    }
}
