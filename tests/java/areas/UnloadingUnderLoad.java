// flags: -Xmx32m -XX:MaxMetaspaceSize=24m -XX:MetaspaceSize=1m
// stress: 20000
// Threads define, use and drop far more classes than Metaspace holds, while another reads their stacks. A finalizer
// can still use a class that only its object reaches.
import java.lang.reflect.Proxy;
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.*;

public class UnloadingUnderLoad {
    public static final Semaphore finalized = new Semaphore(0);
    public interface Greeter { String greet(Token token); }
    public static class Token {}

    public static class Guest implements Callable<Throwable>, Greeter {
        static final int[] state = {1};
        public String greet(Token token) { return "guest"; }
        public Throwable call() {
            Supplier<Throwable> lambda = () -> new Throwable(greet(null));
            return lambda.get();
        }
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { finalized.release(Guest.state[0]); }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    public static void main(String[] args) throws Exception {
        byte[] code = ClassLoader.getSystemResourceAsStream("UnloadingUnderLoad$Guest.class").readAllBytes();
        AtomicInteger right = new AtomicInteger();
        Callable<Object> worker = () -> {
            Throwable earlier = null;
            for (int i = 0; i < 500; i++) {
                Loader loader = new Loader();
                Throwable made = (Throwable) ((Callable<?>) loader.define(code).getConstructor().newInstance()).call();
                if (i % 10 == 0) ((Greeter) Proxy.newProxyInstance(loader, new Class<?>[] {Greeter.class}, (p, m, a) -> "")).greet(null);
                if (earlier == null || earlier.getStackTrace()[0].getClassName().endsWith("Guest")) right.incrementAndGet();
                earlier = made;
            }
            return null;
        };
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<Object>> running = new ArrayList<>();
        for (int i = 0; i < 4; i++) running.add(pool.submit(worker));
        pool.shutdown();
        while (!pool.awaitTermination(5, TimeUnit.MILLISECONDS)) Thread.getAllStackTraces();
        for (Future<Object> each : running) each.get();
        while (!finalized.tryAcquire(2000, 20, TimeUnit.MILLISECONDS)) System.gc();
        System.out.println(right + " traces read, and every guest finalized");
    }
}
