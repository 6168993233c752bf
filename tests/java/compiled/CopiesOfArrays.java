// flags: -Xbatch -Xmn8m
import java.util.Arrays;

// Compiled code clears only the part of a new array that it does not copy into. The rest must be zero in used memory too.
public class CopiesOfArrays {
    static long digest(int[] array) {
        long digest = array.length;
        for (int element : array) digest = digest * 31 + element;
        return digest;
    }

    static long digest(byte[] array) {
        return Arrays.hashCode(array);
    }

    static long copies(byte[] bytes, int[] ints, int from, int to) {
        return digest(Arrays.copyOf(bytes, to)) + digest(Arrays.copyOfRange(bytes, from, to)) * 3 + digest(bytes.clone()) * 5
            + digest(Arrays.copyOf(ints, to)) * 7 + digest(Arrays.copyOfRange(ints, from, to)) * 11 + ints.clone().length;
    }

    static long copiesOfOnes(int length, int from, int to) {
        byte[] bytes = new byte[length];
        int[] ints = new int[length];
        Arrays.fill(bytes, (byte) -1);
        Arrays.fill(ints, -1);
        return copies(bytes, ints, from, to);
    }

    static int unusedCopy(int[] ints, int from, int to) {
        return Arrays.copyOfRange(ints, from, to).length;
    }

    public static void main(String[] args) {
        long sum = 0;
        int[] ten = new int[10];
        for (int i = 0; i < 30_000; i++) {
            int length = i % 67, from = i % 5 % (length + 1);
            sum = sum * 31 + copiesOfOnes(length, from, from + i % 101) + unusedCopy(ten, i % 11, 10 + i % 3);
        }
        System.out.println(sum);
        for (int i = 0; i < 12; i++) sum = sum * 31 + copiesOfOnes(70_001 + i, i, 200_003 + i);
        System.out.println(sum);
        for (int[] range : new int[][] {{-1, 5}, {11, 12}, {6, 5}, {10, 10}}) {
            try {
                System.out.println(unusedCopy(ten, range[0], range[1]));
            } catch (RuntimeException e) {
                System.out.println(e.getClass().getName());
            }
        }
        try {
            copiesOfOnes(3, 0, -1);
        } catch (NegativeArraySizeException e) {
            System.out.println(e);
        }
    }
}
