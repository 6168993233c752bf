import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Runs clients at a steady pace until the input ends. The first wrong answer ends the process with code 1. */
public class Load {
    static final int CLIENTS = 4;
    /** Long enough for a machine that is suspended for a while. A server that hangs still fails the run. */
    static final int PATIENCE_MILLIS = 300_000;

    interface Client {
        /** Asks the server one thing, and checks the answer. */
        void ask(Random random) throws Exception;
    }

    static void expect(Object expected, Object actual, String question) {
        if (!expected.equals(actual)) {
            throw new AssertionError(question + ": expected " + expected + ", and got " + actual);
        }
    }

    /** Takes "tomcat" or "h2", the port, and the questions a second, or 0 for as many as the server answers. */
    public static void main(String[] arguments) throws Exception {
        int port = Integer.parseInt(arguments[1]), rate = Integer.parseInt(arguments[2]);
        AtomicLong answers = new AtomicLong();
        for (int id = 0; id < CLIENTS; id++) {
            Client client = arguments[0].equals("h2") ? new BankClient(port, id) : new ShopClient(port);
            Random random = new Random(id);
            new Thread(() -> {
                try {
                    while (true) {
                        client.ask(random);
                        answers.incrementAndGet();
                        if (rate > 0) Thread.sleep(ThreadLocalRandom.current().nextLong(1 + 2000L * CLIENTS / rate));
                    }
                } catch (Throwable failure) {
                    failure.printStackTrace();
                    System.exit(1);
                }
            }).start();
        }
        // Each line of input asks how many answers have been checked.
        while (System.in.read() >= 0) System.out.println(answers.get());
        System.exit(0);
    }
}
