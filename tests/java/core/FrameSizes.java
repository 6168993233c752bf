// flags: -Xint -Xss2m
// stress: 1000
// Interpreted frames are small enough for these depths, and a frame with more in it takes more.
public class FrameSizes {
    int depth;

    void thin() {
        depth++;
        thin();
    }

    long wide(long a, long b, long c, long d) {
        long e = a + b, f = c + d, g = e + f;
        depth++;
        return wide(e, f, g, a) + e + f + g;
    }

    public static void main(String[] args) {
        FrameSizes thin = new FrameSizes(), wide = new FrameSizes();
        try {
            thin.thin();
        } catch (StackOverflowError e) {
            System.out.println("no arguments, at least 42442 deep: " + (thin.depth >= 42_442));
        }
        try {
            wide.wide(1, 2, 3, 4);
        } catch (StackOverflowError e) {
            System.out.println("seven longs, at least 21055 deep: " + (wide.depth >= 21_055));
        }
        System.out.println("and less deep: " + (wide.depth < thin.depth));
    }
}
