// flags: -Xbatch
// compiled: 50
import java.nio.ByteBuffer;

// Loops that read and write a field, also through another name for the same object, or on no round at all.
public class FieldsAcrossRounds {
    static final class Counter {
        int count;
        byte small;
        Counter next;
    }

    static long total;

    static int aliased(Counter first, Counter second, int rounds) {
        int sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += first.count++ + (first.small += 77);
            if (i % 3 == 0) second.count += 5;
            total += sum;
        }
        return sum;
    }

    static int linked(Counter head, int rounds) {
        for (int i = 0; i < rounds; i++) {
            Counter node = new Counter();
            node.count = head.next == null ? 1 : head.next.count + i;
            head.next = node;
        }
        return head.next == null ? 0 : head.next.count;
    }

    // The buffer and the array are the same memory.
    static int twoViews(ByteBuffer buffer, byte[] bytes, int seed) {
        int sum = 0;
        for (buffer.clear(); buffer.hasRemaining(); ) {
            sum += bytes[7];
            buffer.putInt(seed + sum);
            sum += bytes[7];
        }
        return sum;
    }

    public static void main(String[] args) {
        Counter one = new Counter(), other = new Counter();
        byte[] bytes = new byte[64];
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            boolean isEmpty = i > 15_000 && i % 7 == 0;
            sum = sum * 31 + aliased(isEmpty ? null : one, i % 2 == 0 ? one : other, isEmpty ? 0 : i % 40);
            sum += linked(other, i % 10) + twoViews(ByteBuffer.wrap(bytes), bytes, i);
        }
        System.out.println(sum + " " + total + " " + one.count + " " + other.count);
    }
}
