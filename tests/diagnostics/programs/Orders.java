import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.function.Consumer;

/** How a program waits to be looked at. */
class Orders {
    /** Prints "ready", and again after each line of standard input has been obeyed. Exits at the end of that input. */
    static void obey(Consumer<String> action) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String order; (order = input.readLine()) != null; System.out.println("ready")) {
            action.accept(order);
        }
        System.exit(0);
    }

    interface Body {
        void run() throws Exception;
    }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Returns once the thread is in the state, and has a frame of a method with this name. */
    static void await(Thread thread, Thread.State state, String method) throws Exception {
        while (thread.getState() != state
                || java.util.Arrays.stream(thread.getStackTrace()).noneMatch(frame -> frame.getMethodName().contains(method))) {
            Thread.sleep(2);
        }
    }
}
