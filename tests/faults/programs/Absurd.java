import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Asks for sizes that cannot be had, and prints how each is refused. */
public class Absurd {
    interface Request { Object make() throws Exception; }

    static Object thread(long stackSize) throws InterruptedException {
        Thread thread = new Thread(null, () -> {}, "large", stackSize);
        thread.start();
        thread.join();
        return thread;
    }

    public static void main(String[] args) {
        int most = Integer.MAX_VALUE;
        Request[] requests = {
            () -> new long[most],
            () -> new long[most - 8],
            () -> new byte[most / 2][most / 2][most / 2],
            () -> Array.newInstance(int.class, new int[256]),
            () -> "ab".repeat(most),
            () -> ByteBuffer.allocateDirect(most),
            () -> thread(1L << 46),
            () -> thread(Long.MAX_VALUE),
        };
        for (Request request : requests) {
            try {
                request.make();
                System.out.println("granted");
            } catch (Throwable refusal) {
                System.out.println("refused with " + refusal);
            }
        }
    }
}
