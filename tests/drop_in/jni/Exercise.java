import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Vector;

/** The Java side of exercise.c. With an argument, it commits that misuse of JNI instead. */
public class Exercise {
    boolean ownZ;
    byte ownB;
    char ownC;
    short ownS;
    int ownI;
    long ownJ;
    float ownF;
    double ownD;
    Object ownL;
    static boolean sharedZ;
    static byte sharedB;
    static char sharedC;
    static short sharedS;
    static int sharedI;
    static long sharedJ;
    static float sharedF;
    static double sharedD;
    static Object sharedL;
    static int total;
    static volatile boolean unloaded;
    static final List<Thread> visitors = new Vector<>();

    Exercise(int number) { ownI = number; }

    boolean echo(boolean value) { return value; }
    byte echo(byte value) { return value; }
    char echo(char value) { return value; }
    short echo(short value) { return value; }
    int echo(int value) { return value; }
    long echo(long value) { return value; }
    float echo(float value) { return value; }
    double echo(double value) { return value; }
    Object echo(Object value) { return value; }
    static boolean same(boolean value) { return value; }
    static byte same(byte value) { return value; }
    static char same(char value) { return value; }
    static short same(short value) { return value; }
    static int same(int value) { return value; }
    static long same(long value) { return value; }
    static float same(float value) { return value; }
    static double same(double value) { return value; }
    static Object same(Object value) { return value; }
    void add(int amount) { total += amount; }
    static void count(int amount) { total += amount; }
    static int divide(int by) { return 1 / by; }

    static class Child extends Exercise {
        Child() { super(0); }

        @Override boolean echo(boolean value) { return false; }
        @Override byte echo(byte value) { return 0; }
        @Override char echo(char value) { return 0; }
        @Override short echo(short value) { return 0; }
        @Override int echo(int value) { return 0; }
        @Override long echo(long value) { return 0; }
        @Override float echo(float value) { return 0; }
        @Override double echo(double value) { return 0; }
        @Override Object echo(Object value) { return null; }
        @Override void add(int amount) {}
    }

    static String join(byte a, float b, long c, double d, Object e, float f, char g, double h, short i, float j,
            boolean k, double l, int m, float n, Object o, double p, long q, float r, int s, double t, int u, int v,
            int w, int x, int y) {
        return Arrays.asList(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y).toString();
    }

    static void visited() {
        visitors.add(Thread.currentThread());
        System.gc();
    }

    static native String wide(byte a, float b, long c, double d, Object e, float f, char g, double h, short i, float j,
            boolean k, double l, int m, float n, Object o, double p, long q, float r, int s, double t, int u, int v,
            int w, int x, int y);
    static native boolean identity(boolean value);
    static native byte identity(byte value);
    static native char identity(char value);
    static native short identity(short value);
    static native long identity(long value);
    static native float identity(float value);
    static native double identity(double value);
    static native String[] identity(String[] value);
    static native void calls(Exercise parent, Exercise child);
    static native void fields(Exercise object);
    static native void arrays();
    static native void copy(int[] from, int[] to, int length);
    static native void strings();
    static native void references();
    static native int rebound();
    static native void classes(ClassLoader loader, byte[] file);
    static native void exceptions(Throwable given);
    static synchronized native void monitors(Object lock);
    static native ByteBuffer buffers(ByteBuffer onHeap);
    static native void threads();
    static native void recurse();
    static native void absent();
    static native void misuse(String which, Exercise object);

    static void expect(Object expected, Object actual) {
        if (!Objects.equals(expected, actual)) throw new AssertionError(actual + " is not " + expected);
    }

    static Throwable thrownBy(Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            return thrown;
        }
        throw new AssertionError("nothing was thrown");
    }

    static void argumentsAndResults() {
        expect("[-1, 2.0, 3, 4.0, [5], 6.0, g, 8.0, -9, 10.0, true, 12.0, -13, 14.0, null, 16.0, 17, 18.0, 19, 20.0, "
                + "21, 22, 23, 24, 25]",
                wide((byte) -1, 2, 3, 4, List.of(5), 6, 'g', 8, (short) -9, 10, true, 12, -13, 14, null, 16, 17, 18, 19,
                        20, 21, 22, 23, 24, 25));
        String[] array = {};
        expect(List.of(true, (byte) -1, '\ufffe', (short) -2, Long.MIN_VALUE, 0.5f, -0.0, array),
                List.of(identity(true), identity((byte) -1), identity('\ufffe'), identity((short) -2),
                        identity(Long.MIN_VALUE), identity(0.5f), identity(-0.0), identity(array)));
    }

    static void criticalSections() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int started = 0; started < 4; started++) {
            Thread thread = new Thread(() -> {
                for (int round = 0; round < 500; round++) {
                    int[] from = new int[2000], to = new int[2000];
                    from[1999] = round;
                    copy(from, to, 2000);
                    if (to[1999] != round) Runtime.getRuntime().halt(7);
                }
            });
            thread.start();
            threads.add(thread);
        }
        for (Thread thread : threads) thread.join();
    }

    static void attachedThreads() {
        threads();
        synchronized (Exercise.class) {
            expect(8, visitors.size());
        }
        for (Thread visitor : visitors) {
            expect(false, visitor.isAlive());
            expect(true, visitor.getName().startsWith(visitor.isDaemon() ? "Thread-" : "visitor"));
        }
    }

    static Object askPlugin() throws Exception {
        URL[] path = {Exercise.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            return loader.loadClass("Plugin").getMethod("answer").invoke(null);
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("exercise");
        if (arguments.length > 0) {
            misuse(arguments[0], new Exercise(0));
            return;
        }
        argumentsAndResults();
        calls(new Exercise(0), new Child());
        Exercise object = new Child();
        fields(object);
        expect(List.of(-(1L << 40), '\ufffe', 1.5f, (byte) -7), List.of(object.ownJ, object.ownC, sharedF, sharedB));
        arrays();
        criticalSections();
        strings();
        references();
        classes(new ClassLoader() {}, Exercise.class.getResourceAsStream("Exercise$Child.class").readAllBytes());
        Error given = new Error();
        expect(given, thrownBy(() -> exceptions(given)));
        monitors(new Object());
        expect("direct", StandardCharsets.UTF_8.decode(buffers(ByteBuffer.allocate(1))).toString());
        attachedThreads();
        expect(StackOverflowError.class, thrownBy(Exercise::recurse).getClass());
        expect("java.lang.UnsatisfiedLinkError: 'void Exercise.absent()'", thrownBy(Exercise::absent).toString());
        for (int round = 0; round < 2; round++) {
            unloaded = false;
            expect(42, askPlugin());
            for (; !unloaded; Thread.sleep(5)) System.gc();
        }
        System.out.println("done");
    }
}
