import java.lang.invoke.*;
import java.nio.ByteOrder;
import java.util.*;

/**
 * What the random programs work on, and their driver: {@code World FIRST END [each]}.
 *
 * <p>A program is first called with tame values until it has been compiled, and then also with wild ones: nulls, short
 * and shared arrays, other classes, and numbers at the edges. Its line is a hash of every result, stack trace and heap.
 */
abstract class World {
    abstract long run(int i, int j, long l, double d, int[] a, int[] b, Node m, Node n, Object o, Shape s);

    /** How many tame calls there are, and as many again follow. */
    int calls() { return 48; }

    static class Node {
        int x, y; long w; double d; float f; byte b; char c; short s; boolean z;
        volatile int v;
        Node next; Object ref; int[] data;

        Node() { next = this; data = ints; }
        Node(int x, Node next) { this.x = x; this.next = next; data = ints; }
        int weight() { return x - y; }
        synchronized int add(int amount) { return y += 100 / (amount | x & 1); }
    }

    static final class Heavy extends Node {
        final long extra;

        Heavy(int x, Node next) { super(x, next); extra = x * 0x100000001L; }
        @Override int weight() { return (int) (extra >> 31) + next.x; }
    }

    interface Shape {
        int area(int scale);
        default int sides() { return 4; }
    }

    record Pair(int first, Object second) implements Shape {
        public int area(int scale) { return first * scale; }
    }

    static class Square implements Shape {
        public int area(int scale) { return scale * scale; }
    }

    static class Meddler extends Square {
        @Override public int area(int scale) { si += scale; ints[1]++; return sn.x++; }
        @Override public int sides() { return 12 / (si & 3); }
    }

    enum Color implements Shape {
        RED, GREEN, BLUE { @Override public int sides() { return 3; } };

        public int area(int scale) { return ordinal() + scale; }
    }

    static class Thrown extends RuntimeException {
        final Object load;

        Thrown(Object load) { this.load = load; }
    }

    static final VarHandle X, W, NEXT, SI;
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle OBJECTS = MethodHandles.arrayElementVarHandle(Object[].class);
    static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final MethodHandle AREA, SAME, REVERSED, TARGET;
    static final MutableCallSite SITE;

    static {
        try {
            var lookup = MethodHandles.lookup();
            var unary = MethodType.methodType(int.class, int.class);
            X = lookup.findVarHandle(Node.class, "x", int.class);
            W = lookup.findVarHandle(Node.class, "w", long.class);
            NEXT = lookup.findVarHandle(Node.class, "next", Node.class);
            SI = lookup.findStaticVarHandle(World.class, "si", int.class);
            AREA = lookup.findVirtual(Shape.class, "area", unary);
            SAME = MethodHandles.identity(int.class);
            REVERSED = lookup.findStatic(Integer.class, "reverseBytes", unary);
            SITE = new MutableCallSite(SAME);
            TARGET = SITE.dynamicInvoker();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int area(Shape shape, int scale) {
        try { return (int) AREA.invokeExact(shape, scale); } catch (Throwable e) { return trace(e); }
    }

    static int site(int value) {
        try { return (int) TARGET.invokeExact(value); } catch (Throwable e) { return trace(e); }
    }

    /** Now and then invalidates the code that has called {@link #site}, while it runs. */
    static int flip(int value) {
        if (wild && ++flips % 13 == 0 && flips < 40) SITE.setTarget(SITE.getTarget() == SAME ? REVERSED : SAME);
        return site(value);
    }

    static int trace(Throwable thrown) {
        int hash = thrown.getClass().getName().hashCode();
        // A few are enough, and they are dear.
        if (traces++ > 3) return hash;
        for (var frame : thrown.getStackTrace()) {
            if (frame.getClassName().startsWith("P")) hash = hash * 31 + frame.getLineNumber();
        }
        return hash;
    }

    static boolean wild;
    static int si, flips, traces;
    static long sl;
    static Node sn;
    static Object so;
    static String text;
    static int[] ints;
    static byte[] bytes;
    static char[] chars;
    static short[] shorts;
    static long[] longs;
    static double[] doubles;
    static boolean[] flags;
    static Object[] objects;
    static int[][] grid;

    private static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    private static final int[] EDGES = {-1, -2, -8, 0, 8, 15, 16, 17, 32, 255, 65536, MIN, MIN + 1, MAX, MAX - 1, MAX - 5};
    private static final double[] ODD = {Double.NaN, -0.0, 0.0, 1 / 0.0, -1 / 0.0, 4.9e-324, 3e9, -1e19, 2.5, -0.5};
    private static long state;

    private static int below(int limit) {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) (state >>> 33) % limit;
    }

    private static boolean odd() { return wild && below(9) == 0; }

    private static int anInt() { return odd() ? EDGES[below(EDGES.length)] : 1 + below(7); }

    private static int length() { return odd() ? below(24) : 16; }

    private static int[] anArray() {
        int[] array = new int[length()];
        for (int i = 0; i < array.length; i++) array[i] = 1 + (i * 5 + si & 7);
        return odd() ? below(3) == 0 ? null : ints : array;
    }

    private static Node aNode() {
        Node node = odd() ? new Heavy(anInt(), sn) : new Node(anInt(), sn);
        node.y = anInt();
        if (node.next == null || odd()) node.next = node;
        return odd() ? below(3) == 0 ? null : sn : node;
    }

    private static Shape aShape(int kinds) {
        return switch (below(odd() ? 7 : kinds)) {
            case 0 -> new Square();
            case 1 -> new Pair(anInt(), sn);
            case 2 -> Color.GREEN;
            case 3 -> Color.BLUE;
            case 4 -> null;
            default -> new Meddler();
        };
    }

    private long call(int kinds) {
        traces = 0;
        si = anInt();
        sl = si;
        ints = new int[length()];
        sn = null;
        sn = aNode();
        so = null;
        text = odd() ? "wide \u20ac text \u00e9 of 23 units" : odd() ? "" : "sixteen letters!";
        bytes = Arrays.copyOf(new byte[] {1, -2, 3, -128, 127, 5, 6, 7}, length());
        chars = text.toCharArray();
        shorts = new short[length()];
        longs = new long[length()];
        doubles = new double[length()];
        flags = new boolean[length()];
        objects = odd() ? new Node[16] : odd() ? new Shape[16] : new Object[16];
        int[] a = anArray(), b = odd() ? a : anArray();
        grid = new int[][] {a, b, anArray(), ints};
        Node m = aNode(), n = odd() ? m : aNode();
        Object o = odd() ? new Object[] {null, m, a, text, aShape(4), 7, objects}[below(7)] : aNode();
        long result;
        try {
            long l = odd() ? (long) anInt() << 32 | EDGES[below(EDGES.length)] : odd() ? Long.MIN_VALUE : anInt();
            double d = odd() ? ODD[below(ODD.length)] : anInt() * 0.75;
            result = run(anInt(), anInt(), l, d, a, b, m, n, o, aShape(kinds));
        } catch (RuntimeException e) {
            traces = 0;
            result = trace(e);
        }
        count = 0;
        var roots = new Object[] {sn, so, m, n, o, grid, objects, bytes, chars, shorts, longs, doubles, flags};
        return ((result * 31 + si) * 31 + sl) * 31 + hash(roots);
    }

    private static final Object[] seen = new Object[64];
    private static int count;

    /** Hashes a graph with its sharing, and with the locks that are still held. */
    private static long hash(Object object) {
        if (object == null || object instanceof Number || object instanceof String) return Objects.hashCode(object);
        if (object instanceof byte[] array) return Arrays.hashCode(array);
        if (object instanceof char[] array) return Arrays.hashCode(array);
        if (object instanceof short[] array) return Arrays.hashCode(array);
        if (object instanceof long[] array) return Arrays.hashCode(array);
        if (object instanceof double[] array) return Arrays.hashCode(array);
        if (object instanceof boolean[] array) return Arrays.hashCode(array);
        for (int i = 0; i < count; i++) if (seen[i] == object) return i;
        if (count == seen.length) return -1;
        seen[count++] = object;
        long hash = Thread.holdsLock(object) ? 1 : 2;
        if (object instanceof int[] array) return hash + Arrays.hashCode(array);
        if (object instanceof Pair pair) return hash + pair.first + 31 * hash(pair.second);
        if (object instanceof Object[] array) for (Object element : array) hash = hash * 31 + hash(element);
        if (object instanceof Node it) {
            hash += it.x * 3L + it.y * 5L + it.w * 7 + it.b * 11 + it.c * 13 + it.s * 17 + it.v * 19L + (it.z ? 23 : 0);
            hash = (hash * 31 + Double.hashCode(it.d)) * 31 + Float.hashCode(it.f);
            hash = ((hash * 31 + hash(it.next)) * 31 + hash(it.ref)) * 31 + hash(it.data);
        }
        return hash;
    }

    public static void main(String[] arguments) throws Exception {
        for (long seed = Long.parseLong(arguments[0]); seed < Long.parseLong(arguments[1]); seed++) {
            var program = (World) Class.forName("P" + seed).getDeclaredConstructor().newInstance();
            long hash = 0;
            state = seed;
            flips = 0;
            SITE.setTarget(SAME);
            for (int call = 0, kinds = 1 + below(4); call < 2 * program.calls(); call++) {
                wild = call >= program.calls();
                long result = program.call(kinds);
                if (arguments.length > 2) System.out.println("call " + call + ": " + result);
                hash = hash * 31 + result;
            }
            System.out.println("P" + seed + " " + hash);
        }
    }
}
