/** Something small to damage. */
public class Hello {
    private static final long SEED = 5_000_000_000L;

    public static void main(String[] args) {
        try {
            System.out.println(new StringBuilder("hello ").append(SEED / (args.length + 1)));
        } catch (ArithmeticException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
