// flags: -Xbatch
import java.util.Arrays;

// An element that a loop sums into stays in a register. Other stores and loads may still reach the same element.
public class SumsInElements {
    static final int[] INTS = new int[8];
    static final byte[] BYTES = new byte[8];
    static final double[][] GRID = new double[8][8];

    static void sum(int[] sums, int at, int[] others, int rounds) {
        for (int i = 0; i < rounds; i++) {
            sums[at] += others[i & 7] * 3 + i;
            others[i * 5 & 7] ^= i;
        }
    }

    static void narrow(byte[] sums, int at, int rounds) {
        for (int i = 0; i < rounds; i++) sums[at] += sums[at] / 3 + 77;
    }

    static void square(double[][] grid, int i, int j) {
        for (int k = 0; k < 8; k++) grid[i][j] += (grid[i][k] - grid[k][j]) / 4 + k;
    }

    public static void main(String[] args) {
        for (int n = 0; n < 20_000; n++) {
            sum(INTS, n & 7, n % 3 == 0 ? INTS : new int[8], 20);
            narrow(BYTES, n & 7, 9);
            square(GRID, n & 7, n / 8 & 7);
        }
        System.out.println(Arrays.toString(INTS) + Arrays.toString(BYTES) + Arrays.deepHashCode(GRID));
        sum(null, 0, INTS, 0);
        sum(INTS, Integer.MAX_VALUE, INTS, 0);
        try {
            narrow(BYTES, -1 << 30, 5);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(e.getMessage());
        }
    }
}
