// compiled: 250
import java.io.*;
import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.FileChannel;

/** Touching a mapped file beyond its end throws InternalError, soon if not at once, and the mapping stays usable. */
public class TruncatedMapping {
    static final int SIZE = 64 << 20, KEPT = 4096;
    static final VarHandle INTS = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());
    static volatile long sink;

    interface Access { void at(ByteBuffer buffer, int index); }

    static long sum(ByteBuffer buffer, int index, long rounds) {
        long sum = 0;
        for (long round = 0; round < rounds; round++) sum += buffer.getLong(index + (int) (round & 63));
        return sum;
    }

    static void check(String name, ByteBuffer buffer, Access access) {
        for (int i = 0; i < 300; i++) access.at(buffer, 0);
        try {
            while (true) access.at(buffer, 2 * KEPT);
        } catch (InternalError error) {
            System.out.println(name + ": " + error.getMessage().contains("unsafe memory access"));
        }
    }

    public static void main(String[] args) throws Exception {
        File path = File.createTempFile("mapped", null);
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            path.delete();
            MappedByteBuffer mapped = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            file.setLength(KEPT);
            byte[] bytes = new byte[SIZE / 2];
            check("read", mapped, (buffer, index) -> sink = buffer.get(index));
            check("write", mapped, (buffer, index) -> buffer.putDouble(index, 1.5));
            check("atomic", mapped, (buffer, index) -> INTS.getAndAdd(buffer, index, 1));
            check("copy", mapped, (buffer, index) -> buffer.get(index, bytes, 0, index == 0 ? KEPT : bytes.length));
            check("swap", mapped, (buffer, index) -> buffer.asIntBuffer().put(index, new int[100]));
            check("loop", mapped, (buffer, index) -> sink = sum(buffer, index, index == 0 ? 100 : Long.MAX_VALUE));

            file.setLength(SIZE);
            mapped.put(2 * KEPT, (byte) 42);
            file.seek(2 * KEPT);
            System.out.println("grown again: " + file.read());
        }
    }
}
