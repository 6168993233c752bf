/** A program to step through: a call, some arithmetic, a long and a new object. */
public class Scale {
    record Result(long value) {}

    static int scale(int a, int b) {
        int c = (a + b) * 10;
        return c;
    }

    public static void main(String[] args) {
        long total = scale(1, 2);
        Result result = new Result(total);
    }
}
