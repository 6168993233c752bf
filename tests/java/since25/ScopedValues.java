// flags: -Xss256k
// compiled: 50
// Bindings nest, belong to one thread, and are right again after the stack has overflowed among them.
public class ScopedValues {
    static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();
    static int wrong;

    static void descend(int depth) {
        try {
            ScopedValue.where(DEPTH, depth + 1).run(() -> descend(DEPTH.get()));
        } catch (StackOverflowError overflow) {
            if (DEPTH.get() != depth) wrong++;
        }
        if (DEPTH.get() != depth) wrong++;
    }

    public static void main(String[] args) throws Exception {
        System.out.println(DEPTH.isBound());
        ScopedValue.where(DEPTH, 1).call(() -> {
            ScopedValue.where(DEPTH, 2).run(() -> System.out.println(DEPTH.get()));
            System.out.println(DEPTH.get());
            Thread.startVirtualThread(() -> System.out.println(DEPTH.isBound())).join();
            for (int round = 0; round < 20; round++) descend(1);
            return null;
        });
        System.out.println(DEPTH.isBound() + ", wrong " + wrong);
    }
}
