// flags: -Xbatch -Xmn1m
// A load that does not change in a loop must not move ahead of the test that makes it safe.
public class LoadsStayBehindTheirTests {
    static Object sink;

    // The test is on the length that the array was made with, and never on the array.
    static int references(int length, int rounds) {
        Object[] array = new Object[length];
        sink = array;
        long[] neighbour = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
        sink = neighbour;
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            if (length > 20) sum += System.identityHashCode(array[20]);
            sink = new int[i & 31];
        }
        return sum;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += references(i % 2 == 0 ? 30 : 0, 20);
        sum += references(0, 3_000_000);
        System.out.println(sum);
    }
}
