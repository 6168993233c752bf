package everyday;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

// Buffers, files and sockets.
public class InputOutput {
    static final ByteBuffer HEAP = ByteBuffer.allocate(1 << 14), DIRECT = ByteBuffer.allocateDirect(1 << 14);
    static final List<String> LINES = IntStream.range(0, 2000).mapToObj(i -> "line " + i + " of a plain text file").toList();
    static Path file;
    static Socket client, server;

    static Path file() throws IOException {
        if (file == null) {
            file = Files.write(Files.createTempFile("everyday", ".txt"), LINES);
            file.toFile().deleteOnExit();
        }
        return file;
    }

    static long fillAndDrain(ByteBuffer buffer, int round) {
        long sum = 0;
        for (buffer.clear(); buffer.hasRemaining(); ) buffer.putInt(round + buffer.position());
        for (buffer.flip(); buffer.hasRemaining(); ) sum += buffer.getLong();
        return sum;
    }

    public static long heapBuffers(int round) {
        return fillAndDrain(HEAP, round);
    }

    public static long directBuffers(int round) {
        return fillAndDrain(DIRECT, round);
    }

    public static long bufferCopies(int round) {
        byte[] chunk = new byte[64];
        chunk[5] = (byte) round;
        for (DIRECT.clear(); DIRECT.hasRemaining(); ) DIRECT.put(chunk);
        return HEAP.clear().put(DIRECT.flip()).get(69);
    }

    public static long dataStreams(int round) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int i = 0; i < 500; i++) {
            out.writeInt(i + round);
            out.writeUTF(LINES.get(i));
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        long sum = 0;
        for (int i = 0; i < 500; i++) sum += in.readInt() + in.readUTF().length();
        return sum;
    }

    public static long readLines(int round) throws Exception {
        try (BufferedReader reader = Files.newBufferedReader(file())) {
            return reader.lines().mapToInt(String::length).sum();
        }
    }

    public static long writeLines(int round) throws Exception {
        return Files.size(Files.write(file(), LINES));
    }

    public static long smallReads(int round) throws Exception {
        try (RandomAccessFile in = new RandomAccessFile(file().toFile(), "r")) {
            byte[] chunk = new byte[100];
            long sum = 0;
            for (int i = 0; i < 100; i++) sum += in.read(chunk) + chunk[round];
            return sum;
        }
    }

    public static long channels(int round) throws Exception {
        try (FileChannel in = FileChannel.open(file())) {
            long sum = 0;
            for (int i = 0; i < 50; i++) sum += in.read(DIRECT.clear().limit(1000), i * 1000L) + DIRECT.get(round);
            return sum;
        }
    }

    public static long fileAttributes(int round) throws Exception {
        long sum = 0;
        for (int i = 0; i < 30; i++) sum += Files.size(file()) + (file().toFile().isFile() ? 1 : 0);
        return sum;
    }

    // The stream is put together as `System.out` is.
    public static long printing(int round) throws Exception {
        try (PrintStream out = new PrintStream(new BufferedOutputStream(new FileOutputStream("/dev/null")), true)) {
            for (int i = 0; i < 100; i++) out.println(LINES.get(i + round));
            return out.checkError() ? 0 : 1;
        }
    }

    public static long sockets(int round) throws Exception {
        if (client == null) {
            try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                client = new Socket(listener.getInetAddress(), listener.getLocalPort());
                client.setTcpNoDelay(true);
                server = listener.accept();
            }
        }
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            client.getOutputStream().write(LINES.get(i).getBytes());
            sum += server.getInputStream().readNBytes(LINES.get(i).length())[round];
        }
        return sum;
    }
}
