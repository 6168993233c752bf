// compiled: 20
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;

// Patterns, and the methods of the newer library that the VM does itself.
public class NewerLanguage {
    sealed interface Shape {}
    record Circle(int radius) implements Shape {}
    record Pair(Shape first, Shape second) implements Shape {}
    enum Dot implements Shape { SMALL, LARGE }
    private static final class Hidden {}

    static int size(Shape shape) {
        return switch (shape) {
            case Circle(int radius) when radius > 5 -> 100;
            case Circle(int radius) -> radius;
            case Pair(Shape first, Shape second) -> size(first) + size(second);
            case Dot.SMALL -> 1;
            case Dot.LARGE -> 2;
        };
    }

    public static int halve(int even) {
        if (even % 2 != 0) throw new ArithmeticException("odd");
        return even / 2;
    }

    static long strings() {
        String text = "one two three, caf\u00e9 au lait, and a tail that is longer than a vector";
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        long sum = 0;
        for (int from = 0; from <= text.length(); from++) {
            for (int to = from; to <= text.length(); to++) {
                sum = sum * 31 + text.indexOf('t', from, to) + text.indexOf(0x174, from, to) + text.indexOf('\u00e9', from - 3);
                sum = sum * 31 + new String(bytes, from, to - from, StandardCharsets.UTF_8).hashCode();
            }
        }
        return sum;
    }

    public static void main(String[] args) throws Exception {
        int sum = 0;
        for (int i = 0; i < 200; i++) sum += size(new Pair(new Circle(i % 8), Dot.values()[i % 2]));
        System.out.println(sum + " " + strings());
        for (Class<?> type : List.of(int.class, void.class, int[].class, Hidden.class, Hidden[][].class, Shape.class, Shape[].class,
                Dot.class, Map.Entry.class, NewerLanguage.class)) {
            System.out.println(type.getName() + ": " + Modifier.toString(type.getModifiers()) + " " + type.accessFlags().stream().sorted().toList()
                + " " + type.isPrimitive() + " " + type.isArray() + " " + type.isInterface() + " " + (type.getProtectionDomain().getCodeSource() != null));
        }
        var method = NewerLanguage.class.getMethod("halve", int.class);
        for (Object argument : new Object[] {8, (short) 6, 3, "text"}) {
            try {
                System.out.println(method.invoke(null, argument));
            } catch (InvocationTargetException | IllegalArgumentException failure) {
                System.out.println(failure + " at " + (failure.getCause() instanceof ArithmeticException cause ? cause.getStackTrace()[0].getMethodName() : ""));
            }
        }
        System.out.println(StrictMath.sin(1) + " " + StrictMath.log(3) + " " + Float.float16ToFloat(Float.floatToFloat16(0.1f)));
    }
}
