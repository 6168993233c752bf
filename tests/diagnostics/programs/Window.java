/** Keeps the last N KiB of what it allocates, for long enough that collections show a pattern. */
public class Window {
    public static void main(String[] arguments) throws Exception {
        Object[][] ring = new Object[Integer.parseInt(arguments[0]) / 64][];
        for (int i = 0; i < 6000; i++) {
            Object[] chunk = ring[i % ring.length] = new Object[64];
            for (int j = 0; j < chunk.length; j++) {
                chunk[j] = new byte[1008];
            }
        }
        ring = null;
        Orders.obey(order -> {});
    }
}
