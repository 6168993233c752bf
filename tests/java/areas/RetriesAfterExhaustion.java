// flags: -Xmx32m
// Threads that ask again and again for what cannot fit must leave the others time to run.
public class RetriesAfterExhaustion {
    static volatile boolean stop;
    static volatile int count, refused;
    static Object kept;

    public static void main(String[] args) throws InterruptedException {
        kept = new byte[18 << 20];
        Runnable retry = () -> {
            while (!stop) {
                try {
                    kept = new byte[18 << 20];
                } catch (OutOfMemoryError e) {
                    refused++;
                }
            }
        };
        for (int i = 0; i < 8; i++) new Thread(retry).start();
        while (refused < 40) Thread.sleep(1);
        for (int round = 0; round < 10; round++) {
            Thread.sleep(1);
            for (int i = 0; i < 5_000; i++) count++;
        }
        stop = true;
        System.out.println(count);
    }
}
