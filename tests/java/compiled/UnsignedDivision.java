// flags: -Xbatch
// Compiled code divides without regard to sign only where neither operand can be negative.
public class UnsignedDivision {
    static long divide(long wide, int narrow, int[] array) {
        int n = array.length;
        long[] results = {
            (int) (wide >>> 33) % n, (int) (wide >>> 32) % n, (int) (wide >>> 64) / n, (int) (wide >> 40) % n,
            (narrow >>> 1) / n, (narrow >>> 32) % n, (narrow >>> -1) % 3, (narrow >>> n - 7) / 10,
            (narrow & 0x7fffffff) % 10, (narrow & -2) % n, (narrow & 255) / -3, (narrow & 255) % (narrow | 1),
            (int) (wide & 0xffffffffL) % 7, (wide & 0xffffffffL) % 7, (wide >>> 1) / 1000, (long) narrow % 16,
        };
        long digest = 0;
        for (long result : results) digest = digest * 1_000_003 + result;
        return digest;
    }

    public static void main(String[] args) {
        long state = 1, digest = 0;
        for (int i = 0; i < 50_000; i++) {
            state = state * 6364136223846793005L + 1442695040888963407L;
            digest = digest * 31 + divide(state, (int) (state >> 20), new int[7]);
        }
        System.out.println(digest);
        try {
            divide(1, 1, new int[0]);
        } catch (ArithmeticException e) {
            System.out.println(e);
        }
    }
}
