import java.util.ArrayDeque;
import java.util.Queue;

/** Two threads make orders under one lock. With an argument they work until the input ends, and otherwise until the heap is full. */
public class Shop {
    static class Order {
        final long[] lines = new long[60];
    }

    static class Till {}

    static final Till till = new Till();
    static final Queue<Order> history = new ArrayDeque<>();

    static void serve(int most) throws Exception {
        for (int i = 0; ; i++) {
            synchronized (till) {
                Order order = new Order();
                if (i % 2 == 0 && history.add(order) && history.size() > most) {
                    history.remove();
                }
                if (i % 400 == 0) {
                    Thread.sleep(1);
                }
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int most = arguments.length > 0 ? 3000 : Integer.MAX_VALUE;
        Orders.start(arguments.length > 0 ? arguments[0] : "clerk", () -> serve(most));
        if (arguments.length == 0) {
            serve(most);
        }
        Orders.start("cashier", () -> serve(most));
        Orders.obey(order -> {});
    }
}
