/** What the programs with bugs share. Each runs as its corrected twin when it is given an argument. */
final class Threads {
    interface Body {
        void run() throws Exception;
    }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }, name);
        thread.start();
        return thread;
    }

    /** Runs each body on a thread of its own, named a, b and so on, and waits for all. */
    static void together(Body... bodies) throws InterruptedException {
        Thread[] threads = new Thread[bodies.length];
        for (int i = 0; i < bodies.length; i++) threads[i] = start(String.valueOf((char) ('a' + i)), bodies[i]);
        for (Thread thread : threads) thread.join();
    }
}
