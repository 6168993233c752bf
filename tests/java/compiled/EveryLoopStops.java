// flags: -Xbatch
// A pause does not wait for a loop to end, whatever its shape.
public class EveryLoopStops {
    static long sink;

    static void empty(int limit) { if (limit > 100) for (;;) {} }

    static void wrapping(int limit) { for (int i = 0; i <= limit; i++) sink += i; }

    static void wrappingAtAConstant(int limit) { if (limit > 100) for (int i = Integer.MAX_VALUE - 9; i < Integer.MAX_VALUE; i += 2) sink++; }

    static void standing(int limit) { for (int i = 0, step = limit > 100 ? 0 : 1; i < 10; i += step) sink++; }

    static void nested(int limit) {
        if (limit < 100) return;
        for (int a = 0; a < 900; a++) for (int b = 0; b < 900; b++) for (int c = 0; c < 900; c++) for (int d = 0; d < 900; d++) sink = sink * 31 + d;
    }

    static void recursive(int limit) {
        if (limit > 100) limit = 90;
        if (limit > 0) {
            recursive(limit - 1);
            recursive(limit - 1);
        }
    }

    static void catching(int limit) {
        for (int i = 0; i <= limit; i++) try { sink /= i & 0xfff; } catch (ArithmeticException e) { sink++; }
    }

    public static void main(String[] args) throws Exception {
        java.util.List<java.util.function.IntConsumer> loops = java.util.List.of(EveryLoopStops::empty, EveryLoopStops::wrapping,
            EveryLoopStops::wrappingAtAConstant, EveryLoopStops::standing, EveryLoopStops::nested, EveryLoopStops::recursive, EveryLoopStops::catching);
        for (var loop : loops) for (int i = 0; i < 2000; i++) loop.accept(2);
        for (var loop : loops) {
            Thread thread = new Thread(() -> loop.accept(Integer.MAX_VALUE));
            thread.setDaemon(true);
            thread.start();
        }
        for (int i = 0; i < 5; i++) {
            Thread.sleep(100);
            System.gc();
        }
        System.out.println("collected");
    }
}
