import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.*;

/** Takes a kind of leak, and "some" to leak and wait, "all" to leak until memory runs out, or "healthy" for its twin. */
public class Leaks {
    static class Session {
        final String secret = "hunter2";
        final byte[] data = new byte[2000];
    }

    static class Bus {
        final List<Runnable> listeners = new ArrayList<>();
    }

    static class Window implements Runnable {
        final byte[] pixels = new byte[2000];

        public void run() {}
    }

    static final Map<Integer, Session> sessions = new HashMap<>();
    static final ThreadLocal<List<Session>> context = ThreadLocal.withInitial(LinkedList::new);
    static final Bus bus = new Bus();
    static final List<Object> plugins = new ArrayList<>();
    static final Queue<ByteBuffer> buffers = new ArrayDeque<>();

    public static void main(String[] arguments) throws Exception {
        String kind = arguments[0];
        boolean healthy = arguments[1].equals("healthy");
        int rounds = arguments[1].equals("all") ? Integer.MAX_VALUE : kind.equals("loader") ? 20 : 6000;
        URL[] path = {Leaks.class.getProtectionDomain().getCodeSource().getLocation()};
        List<Session> batch = new ArrayList<>();
        for (int i = 0; i < rounds; i++) {
            switch (kind) {
                case "static" -> sessions.put(i, new Session());
                case "local" -> batch.add(new Session());
                case "threadlocal" -> context.get().add(new Session());
                case "listener" -> bus.listeners.add(new Window());
                case "loader" -> plugins.add(new URLClassLoader(path, null).loadClass("Leaks"));
                case "direct" -> buffers.add(ByteBuffer.allocateDirect(2000));
                case "thread" -> Orders.await(Orders.start("worker-" + i, () -> Thread.sleep(1L << 40)), Thread.State.TIMED_WAITING, "sleep");
                default -> plugins.add(new long[1 << 30]);
            }
            if (healthy) {
                List.of(sessions.keySet(), batch, bus.listeners, plugins, buffers).forEach(Collection::clear);
                context.remove();
            }
        }
        Orders.obey(order -> {
            for (int i = 0; i < 6000; i++) {
                sessions.put(-i, new Session());
            }
        });
        System.out.println(batch.size());
    }
}
