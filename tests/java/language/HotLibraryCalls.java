// flags: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;

/** What the VM does itself for the class library gives the same answers once it is compiled. */
// flags: -Xbatch -Xmx32m
public class HotLibraryCalls {
    static int[] garbage;

    static Class<?> asker() {
        return MethodHandles.lookup().lookupClass();
    }

    static class Other {
        static Class<?> asker() {
            return MethodHandles.lookup().lookupClass();
        }
    }

    static String attempt(Runnable action) {
        try {
            action.run();
            return "fine";
        } catch (RuntimeException refusal) {
            return refusal.getClass().getSimpleName();
        }
    }

    static String answers(Method lookup) throws Exception {
        return asker().getName() + " " + Other.asker().getName()
            + " " + ((MethodHandles.Lookup) lookup.invoke(null)).lookupClass().getName()
            + " " + Integer.class.getSuperclass() + " " + Runnable.class.getSuperclass()
            + " " + int[].class.getSuperclass() + " " + int.class.getSuperclass()
            + " " + Array.getLength(Array.newInstance(long.class, 3));
    }

    public static void main(String[] arguments) throws Exception {
        Method lookup = MethodHandles.class.getMethod("lookup");
        String first = answers(lookup);
        for (int i = 0; i < 30_000; i++) {
            if (!answers(lookup).equals(first)) throw new AssertionError(answers(lookup));
        }
        System.out.println(first);
        System.out.println(attempt(() -> Array.newInstance(void.class, 1)));
        System.out.println(attempt(() -> Array.newInstance(int.class, -1)));
        System.out.println(attempt(() -> Array.getLength("text")));
        System.out.println(attempt(() -> Array.getLength(null)));

        double[] edges = {0.0, -0.0, 1, -1, 2, -2, 3, Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
        for (double x : edges) {
            for (double y : edges) {
                if (!((Float) (float) Math.pow(x, y)).equals((float) StrictMath.pow(x, y))) System.out.println(x + "^" + y);
            }
            System.out.printf("%.9f %.9f %.9f %.9f %.9f%n", Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x));
        }

        // In compiled code the referent is dead at the allocation, which is where each collection happens.
        WeakReference<int[]> weak = new WeakReference<>(new int[1]);
        long rounds = 0;
        for (int[] referent; rounds < 100_000_000 && (referent = weak.get()) != null; ) {
            rounds += referent.length;
            garbage = new int[10];
        }
        System.out.println(weak.get() == null ? "cleared" : "never cleared");
        weak = new WeakReference<>(new int[1]);
        for (rounds = 0; rounds < 100_000_000 && weak.get() != null; rounds++) garbage = garbage.clone();
        System.out.println(weak.get() == null ? "cleared" : "never cleared");
    }
}
