import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.RecursiveTask;
import java.util.stream.IntStream;

/** Recursive tasks in a pool of their own, and a parallel stream in the common one. */
public class ForkJoin extends RecursiveTask<Integer> {
    final int n;

    ForkJoin(int n) {
        this.n = n;
    }

    protected Integer compute() {
        if (n < 2) return n;
        ForkJoin first = new ForkJoin(n - 1);
        first.fork();
        return new ForkJoin(n - 2).compute() + first.join();
    }

    public static void main(String[] args) {
        assert new ForkJoinPool(3).invoke(new ForkJoin(8)) == 21;
        assert IntStream.rangeClosed(1, 100).parallel().sum() == 5050;
    }
}
