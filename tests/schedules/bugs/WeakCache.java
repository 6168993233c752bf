// fails: java.lang.NullPointerException
import java.lang.ref.WeakReference;

/** Tests a weak reference, and then reads it again. It needs no second thread, only a collection. */
public class WeakCache {
    static WeakReference<int[]> cache = new WeakReference<>(null);

    static int[] table(boolean fixed) {
        int[] held = fixed ? cache.get() : null;
        if (cache.get() != null) return fixed ? held : cache.get();
        int[] table = new int[8];
        cache = new WeakReference<>(table);
        return table;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 5; i++) table(args.length > 0)[i]++;
    }
}
