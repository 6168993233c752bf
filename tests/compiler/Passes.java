/** One method for each optimisation, which {@code main} makes hot. */
public class Passes {
    static class Point {
        int x, y;

        Point(int x, int y) { this.x = x; this.y = y; }
    }

    static final int[] TABLE = new int[12];
    static final Point ORIGIN = new Point(0, 0);
    static Object sink;

    static int twice(int x) { return x * 2 + 1; }

    static int inlined(int x) { return twice(x) + twice(x + 1); }

    static int recursive(int n) { return n < 1 ? 12345 : recursive(n - 1) * 3; }

    static int unescaped(int x) {
        int[] pair = {x, x * x};
        synchronized (pair) {
            return pair[0] + pair[1];
        }
    }

    static int partlyEscaped(int x) {
        int[] pair = {x, x * x};
        if ((x & 7) == 0) sink = pair;
        return x;
    }

    static int hoisted(Point point, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) sum += point.x * i;
        return sum;
    }

    static int ranged(int[] array, int rounds) {
        int sum = 0, length = array.length;
        for (int i = 0; i < rounds; i++) sum += array[i + 1];
        return sum + length;
    }

    static int unrolled(int x, int rounds) {
        for (int i = 0; i < rounds; i++) x = x * 31 + i;
        return x;
    }

    static int peeled(int x) {
        for (int i = 0; i < 4; i++) x = x * 31 + i;
        return x;
    }

    static int folded(int x) { return TABLE.length * 3 + (x - x); }

    static int reloaded(Point point, int[] array) {
        int first = point.x + array[2];
        point.y = first;
        return point.x + array[2] + point.y;
    }

    public static void main(String[] args) {
        int[] array = new int[70];
        for (int i = 0; i < 200; i++) {
            inlined(i);
            recursive(i % 5);
            unescaped(i);
            partlyEscaped(i);
            hoisted(ORIGIN, 60);
            ranged(array, 60);
            unrolled(i, 60);
            peeled(i);
            folded(i);
            reloaded(ORIGIN, array);
        }
    }
}
