// stress: 1000
// Threads that race to load, resolve and initialise get one class, initialised once, whether or not the loader is
// parallel capable. Two parallel loaders that delegate to each other do not deadlock.
import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicInteger;

public class ParallelLoading {
    public static final AtomicInteger initialised = new AtomicInteger();
    public interface Shape { default int sides() { return 0; } }
    public static class Square implements Shape { static { initialised.incrementAndGet(); Thread.yield(); } public int sides() { return 4; } }
    public static class Task implements Callable<Object> {
        public Object call() { Shape shape = new Square(); Callable<Object> inner = () -> "text"; return List.of(shape.getClass(), shape.sides(), inner.getClass().isHidden()); }
    }
    public static class Top {}
    public static class Middle extends Top {}
    public static class Base {}
    public static class Derived extends Base {}

    static class Serial extends ClassLoader {
        static { registerAsParallelCapable(); }
        Set<String> own = Set.of("Shape", "Square", "Task");
        ClassLoader other = ParallelLoading.class.getClassLoader();

        void pause(String name) throws Exception {}

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.contains("$")) return super.loadClass(name, resolve);
            if (!own.contains(name.substring(name.indexOf('$') + 1))) return other.loadClass(name);
            synchronized (getClassLoadingLock(name)) {
                Class<?> loaded = findLoadedClass(name);
                if (loaded != null) return loaded;
                try (var in = getResourceAsStream(name + ".class")) {
                    byte[] bytes = in.readAllBytes();
                    pause(name);
                    return defineClass(name, bytes, 0, bytes.length);
                } catch (Exception e) {
                    throw new ClassNotFoundException(name, e);
                }
            }
        }
    }

    static class Parallel extends Serial {
        static { registerAsParallelCapable(); }
        static final CyclicBarrier bothInside = new CyclicBarrier(2);

        @Override
        void pause(String name) throws Exception {
            if (name.endsWith("Middle") || name.endsWith("Derived")) bothInside.await();
        }
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(8);
        int agreed = 0;
        for (int round = 0; round < 40; round++) {
            // The anonymous subclass has not registered.
            ClassLoader loader = round % 2 == 0 ? new Parallel() : new Serial() {};
            CyclicBarrier start = new CyclicBarrier(8);
            Callable<Object> racer = () -> {
                start.await();
                return ((Callable<?>) Class.forName("ParallelLoading$Task", true, loader).getConstructor().newInstance()).call();
            };
            Set<Object> results = new HashSet<>();
            for (Future<Object> result : pool.invokeAll(Collections.nCopies(8, racer))) results.add(result.get());
            if (results.size() == 1) agreed++;
        }
        System.out.println("rounds in which all agreed: " + agreed + ", initialisations: " + initialised);

        Parallel left = new Parallel(), right = new Parallel();
        left.own = Set.of("Middle", "Base");
        right.own = Set.of("Derived", "Top");
        left.other = right;
        right.other = left;
        Future<Class<?>> middle = pool.submit(() -> Class.forName("ParallelLoading$Middle", true, left));
        Future<Class<?>> derived = pool.submit(() -> Class.forName("ParallelLoading$Derived", true, right));
        System.out.println("crossed: " + (middle.get().getSuperclass().getClassLoader() == right && derived.get().getSuperclass().getClassLoader() == left));
        pool.shutdown();
    }
}
