import java.util.ArrayList;
import java.util.List;

/** Fills a list until the heap is full, twice, and prints how many entries the first list held. */
public class Fill {
    static class Entry {
        long a, b, c, d, e, f;
    }

    static void fill(int[] count) {
        List<Entry> entries = new ArrayList<>(1 << 20);
        while (entries.add(new Entry())) {
            count[0]++;
        }
    }

    public static void main(String[] arguments) {
        int[] count = {0};
        try {
            fill(count);
        } catch (OutOfMemoryError e) {
            System.out.println("entries " + count[0]);
        }
        fill(count);
    }
}
