import java.util.*;
import java.util.function.IntSupplier;

/** Has each kind of instruction, and each pattern that the interpreter otherwise fuses or inlines. */
public class Steps {
    static long shared = 5_000_000_000L;
    private int count;

    int count() { return count; }

    static int loops(int[] numbers) {
        int sum = 0;
        for (int i = 0; i < numbers.length; i++) sum += numbers[i];
        for (long n = 0; n < 2; n++) sum += 1000;
        return sum > 0 ? sum : -sum;
    }

    static synchronized double mixed(long wide, float narrow) {
        double[][] grid = new double[1][2];
        grid[0][1] += narrow * 1.5f + wide + 1e10;
        switch ((int) wide) { case 1: case 2: case 3: wide++; break; default: }
        switch ((int) wide) { case 3: case 100_000: return grid[0][1]; default: return 0; }
    }

    static int catches(Object text) {
        try {
            return (Integer) text;
        } catch (ClassCastException e) {
            return text instanceof List ? 100_000 : Math.min(7, 8);
        }
    }

    static void collects() {
        Object kept = new Steps(), lost = new Object();
        lost = null;
        System.gc();
        byte[] large = new byte[4 << 20];
    }

    static void shares() {
        for (int i = 0; i < 50; i++) shared = new long[20_000].length;
    }

    public static void main(String[] args) throws Exception {
        Steps steps = new Steps();
        IntSupplier next = () -> steps.count++;
        List<String> names = new ArrayList<>();
        names.add("</script><img/id=injected>\033[2J");
        System.out.println("result " + loops(new int[] {3, 4}) + mixed(2, 0.5f) + catches("text") + next.getAsInt() + steps.count() + shared);
        collects();
        for (int i = 0; i < args.length; i++) new Thread(Steps::shares, args[i]).start();
    }
}
