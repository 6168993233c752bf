import java.util.LinkedList;

/** Spends nearly all its time in pauses, until a signal ends it or, with an argument, until it exits by itself. */
public class Pauses {
    public static void main(String[] args) throws Exception {
        LinkedList<Integer> numbers = new LinkedList<>();
        for (int i = 0; i < 100_000; i++) numbers.add(i);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.gc();
            long sum = 0;
            for (int number : numbers) sum += number;
            System.out.println("\nsum " + sum);
        }));
        new Thread(() -> { while (true) System.gc(); }).start();
        System.out.println("ready");
        if (args.length > 0) System.exit(7);
    }
}
