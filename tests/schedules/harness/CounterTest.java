/** One test for both JUnit 4 and JUnit 5. It has a lost update unless the property {@code fixed} is true. */
public class CounterTest {
    int count;

    @org.junit.Test
    @org.junit.jupiter.api.Test
    public void twoThreadsCount() throws Exception {
        boolean fixed = Boolean.getBoolean("fixed");
        Threads.Body add = () -> {
            synchronized (fixed ? this : new Object()) {
                count++;
            }
        };
        Threads.together(add, add);
        if (count != 2) throw new AssertionError("an update was lost");
    }
}
