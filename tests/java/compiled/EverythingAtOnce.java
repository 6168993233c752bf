// flags: -XX:CompileThreshold=32 -XX:ReservedCodeCacheSize=64k -XX:StressDeoptimization=3000 -Xmn1m
// Threads install, invalidate, evict and unload code while they and others run it. None may see a stale answer.
import java.lang.invoke.*;
import java.util.concurrent.atomic.*;
import java.util.function.IntSupplier;
import java.util.stream.*;

public class EverythingAtOnce {
    public static class Base { public int answer() { return 1; } }
    public static class Late extends Base { @Override public int answer() { return 2; } }

    // In each loader it runs until it may be compiled, and then breaks what that code assumes.
    public static class Guest implements IntSupplier {
        static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
        static final MethodHandle TARGET = SITE.dynamicInvoker();
        public static volatile int patience;

        static int ask(Base base) throws Throwable { return base.answer() + (int) TARGET.invokeExact(); }

        public int getAsInt() {
            try {
                Base base = new Base();
                int wrong = 0, expected = 1;
                for (int i = 0; i < 4 * patience; i++) {
                    if (i == patience) {
                        base = (Base) Class.forName("EverythingAtOnce$Late").getConstructor().newInstance();
                        expected++;
                    } else if (i > patience && i % patience == 0) {
                        SITE.setTarget(MethodHandles.constant(int.class, i));
                        expected = 2 + i;
                    }
                    if (i % 64 == 0) Thread.yield();
                    if (ask(base) != expected) wrong++;
                }
                return wrong;
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }
    }

    static class Loader extends ClassLoader {
        @Override protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.startsWith("EverythingAtOnce$")) return super.loadClass(name, resolve);
            try (var in = getSystemResourceAsStream(name.concat(".class"))) {
                byte[] bytes = in.readAllBytes();
                return findLoadedClass(name) != null ? findLoadedClass(name) : defineClass(name, bytes, 0, bytes.length);
            } catch (java.io.IOException e) {
                throw new AssertionError(e);
            }
        }
    }

    static int visit(int round) {
        try {
            Class<?> type = new Loader().loadClass("EverythingAtOnce$Guest");
            type.getField("patience").set(null, 40 + round % 12 * 100);
            if (round % 8 == 0) System.gc();
            return ((IntSupplier) type.getConstructor().newInstance()).getAsInt();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 24;
        AtomicInteger wrong = new AtomicInteger(), done = new AtomicInteger();
        var threads = Stream.generate(() -> new Thread(() -> {
            for (int round = 0; round < rounds; round++) wrong.addAndGet(visit(round));
            done.incrementAndGet();
        })).limit(3).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        System.out.println("done " + done + ", wrong " + wrong);
    }
}
