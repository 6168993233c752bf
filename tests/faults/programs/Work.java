import java.io.*;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.*;

/**
 * Asks for each thing that the OS can refuse, and goes on when it does. At the end it checks all that it has kept.
 * With an argument, it first takes every file descriptor.
 */
public class Work {
    interface Task { void run() throws Exception; }

    static final List<long[]> kept = Collections.synchronizedList(new ArrayList<>());

    static void keep(int length) {
        long[] numbers = new long[length];
        for (int i = 0; i < length; i++) numbers[i] = 31L * i + length;
        kept.add(numbers);
    }

    static void attempt(Task task) {
        try {
            task.run();
        } catch (Exception | OutOfMemoryError refusal) {
            System.out.print("refused: ");
            System.out.println(refusal);
        }
    }

    static void inThread(int length) throws InterruptedException {
        Thread thread = new Thread(() -> attempt(() -> keep(length)));
        thread.start();
        thread.join();
    }

    static void writeFile() throws IOException {
        try (OutputStream file = new FileOutputStream("work")) {
            file.write(new byte[100]);
        }
    }

    public static void main(String[] args) throws Exception {
        List<InputStream> open = new ArrayList<>();
        if (args.length > 0) attempt(() -> { while (true) open.add(new FileInputStream("/dev/null")); });
        for (int round = 1; round <= 3; round++) {
            int size = round * 40_000;
            attempt(() -> { for (int i = 0; i < 4000; i++) keep(100); });
            attempt(() -> keep(size * 4));
            attempt(() -> inThread(size));
            attempt(() -> ByteBuffer.allocateDirect(size).put(size - 1, (byte) 1));
            attempt(() -> Proxy.newProxyInstance(new ClassLoader() {}, new Class<?>[] {Runnable.class}, (it, method, values) -> null));
            attempt(Work::writeFile);
            System.gc();
        }
        for (long[] numbers : kept) {
            for (int i = 0; i < numbers.length; i++) if (numbers[i] != 31L * i + numbers.length) throw new AssertionError("damaged");
        }
        System.out.println("intact");
    }
}
