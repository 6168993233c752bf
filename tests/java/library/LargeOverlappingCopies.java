import java.nio.ByteBuffer;
import java.util.Random;

/** A copy of several megabytes within one direct buffer gives what System.arraycopy does, in both directions. */
public class LargeOverlappingCopies {
    public static void main(String[] args) {
        int length = (3 << 20) + 5;
        byte[] model = new byte[length + 1000];
        byte[] seed = new byte[4099];
        new Random(1).nextBytes(seed);
        for (int at = 0; at < model.length; at += seed.length) System.arraycopy(seed, 0, model, at, Math.min(seed.length, model.length - at));
        ByteBuffer buffer = ByteBuffer.allocateDirect(model.length).put(0, model);
        for (int[] move : new int[][] {{0, 777}, {999, 3}}) {
            buffer.put(move[1], buffer.duplicate(), move[0], length);
            System.arraycopy(model, move[0], model, move[1], length);
            byte[] actual = new byte[model.length];
            buffer.get(0, actual);
            System.out.println(java.util.Arrays.equals(model, actual));
        }
    }
}
