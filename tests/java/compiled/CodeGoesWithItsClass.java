// flags: -Xbatch -XX:CompileThreshold=128
// Loader after loader runs hot code, and is called from hot code that stays. Each is unloaded, and its code with it.
import java.lang.management.*;
import java.lang.ref.*;
import java.util.*;
import java.util.function.IntUnaryOperator;

public class CodeGoesWithItsClass {
    public static class Guest implements IntUnaryOperator {
        static final Object CONSTANT = new Guest();

        public int applyAsInt(int x) {
            int sum = 0;
            for (int i = 0; i < x; i++) sum += CONSTANT == this ? 0 : i;
            return sum;
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static long sum;

    static void call(IntUnaryOperator guest, int x) { sum += guest.applyAsInt(x); }

    static Reference<?> visit(Class<?> type) throws Exception {
        var guest = (IntUnaryOperator) type.getConstructor().newInstance();
        call(guest, 10_000);
        for (int i = 0; i < 600; i++) call(guest, 3);
        return new WeakReference<>(type);
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = ClassLoader.getSystemResourceAsStream("CodeGoesWithItsClass$Guest.class").readAllBytes();
        var cache = ManagementFactory.getMemoryPoolMXBeans().stream().filter(it -> it.getName().startsWith("Code")).findAny().get();
        int stayed = 0, shrank = 0;
        for (int round = 0; round < 5; round++) {
            List<Reference<?>> classes = new ArrayList<>();
            for (int i = 0; i < 10; i++) {
                classes.add(visit(new Loader().define(bytes)));
                classes.add(visit(java.lang.invoke.MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()));
            }
            long before = cache.getUsage().getUsed();
            System.gc();
            // Each of the 20 classes had two pieces of code, of at least 64 bytes.
            if (cache.getUsage().getUsed() <= before - 20 * 2 * 64) shrank++;
            for (Reference<?> type : classes) if (!type.refersTo(null)) stayed++;
        }
        System.out.println(sum + ", stayed " + stayed + ", the cache shrank " + shrank + " times");
    }
}
