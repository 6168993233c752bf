/** Overflows its stack through two methods. With an argument, it catches that and an OutOfMemoryError. */
public class Recursion {
    static boolean isEven(long n) {
        return n == 0 || isOdd(n - 1);
    }

    static boolean isOdd(long n) {
        return n != 0 && isEven(n - 1);
    }

    public static void main(String[] arguments) {
        try {
            isEven(-1);
        } catch (StackOverflowError e) {
            if (arguments.length == 0) {
                throw e;
            }
            Subject.overflow();
        }
    }
}
