// flags: -Xbatch
import java.util.Arrays;

// Only the base case of a deep recursive call is inlined. No step may run twice, and no frame may go missing.
public class BaseCases {
    record Tree(Tree left, Tree right) {}

    static int calls, leaves, divisor = 1;

    static Tree build(int depth) {
        if (depth == 0) {
            leaves++;
            return new Tree(null, null);
        }
        return new Tree(build(depth - 1), build(depth - 1));
    }

    static int count(Tree tree) {
        return tree.left == null ? 1 / divisor : count(tree.left) + count(tree.right);
    }

    static int counted(int n) {
        calls++;
        return n < 2 ? n : counted(n - 1) + counted(n - 2);
    }

    static long shifted(long n, long sum) {
        sum += n--;
        return n < 0 ? sum : shifted(n, sum) + shifted(n - 2, sum);
    }

    static void fail(Tree tree) {
        try {
            count(tree);
        } catch (RuntimeException e) {
            long frames = Arrays.stream(e.getStackTrace()).filter(frame -> frame.getMethodName().equals("count")).count();
            System.out.println(e.getClass().getName() + " under " + frames + " frames");
        }
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += count(build(i % 7)) + counted(i % 9) + shifted(i % 9, i);
        System.out.println(sum + " " + calls + " " + leaves);
        for (int depth = 1; depth < 6; depth++) {
            Tree damaged = null;
            for (int i = 0; i < depth; i++) damaged = new Tree(build(1), damaged);
            fail(damaged);
        }
        divisor = 0;
        for (int depth = 0; depth < 6; depth++) fail(build(depth));
    }
}
