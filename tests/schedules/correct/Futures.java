import java.util.concurrent.*;

/** Chains of futures on the common pool, with a failure, a delay and a timeout. */
public class Futures {
    public static void main(String[] args) throws Exception {
        CompletableFuture<Integer> six = CompletableFuture.supplyAsync(() -> 2).thenApplyAsync(x -> x * 3);
        CompletableFuture<Integer> seven = CompletableFuture.<Integer>supplyAsync(() -> {
            throw new ArithmeticException();
        }).exceptionally(error -> 7);
        assert six.thenCombineAsync(seven, (x, y) -> x * y).get() == 42;
        Executor later = CompletableFuture.delayedExecutor(30, TimeUnit.SECONDS);
        assert CompletableFuture.supplyAsync(() -> "late", later).join().equals("late");
        assert new CompletableFuture<String>().completeOnTimeout("none", 10, TimeUnit.MINUTES).join().equals("none");
    }
}
