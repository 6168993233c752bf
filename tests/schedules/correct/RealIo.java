import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.*;

/** Threads that block in the kernel, on a loopback socket and on a child process. No timeout may run out meanwhile. */
public class RealIo {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            Future<?> served = pool.submit(() -> {
                try (Socket peer = server.accept()) {
                    peer.getOutputStream().write(peer.getInputStream().read() + 1);
                }
                return null;
            });
            try (Socket client = new Socket(server.getInetAddress(), server.getLocalPort())) {
                client.getOutputStream().write(41);
                assert client.getInputStream().read() == 42;
            }
            served.get(1, TimeUnit.MINUTES);
        }
        assert pool.submit(() -> new ProcessBuilder("sleep", "0.02").start().waitFor()).get(1, TimeUnit.MINUTES) == 0;
        pool.shutdown();
    }
}
