// A thread whose stack cannot be had is an OutOfMemoryError, and others still start.
// flags: -Xlog:disable
public class ThreadWithoutAStack {
    public static void main(String[] args) throws InterruptedException {
        Thread huge = new Thread(null, () -> System.out.println("ran"), "huge", 1L << 60);
        try {
            huge.start();
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
        System.out.println(huge.getState() + ", alive: " + huge.isAlive());
        Thread ordinary = new Thread(() -> System.out.println("the next one runs"));
        ordinary.start();
        ordinary.join();
    }
}
