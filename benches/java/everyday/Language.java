package everyday;

import java.io.InputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

// What the language itself offers.
public class Language {
    sealed interface Shape {}

    record Circle(int radius) implements Shape {}

    record Box(int width, int height, String name) implements Shape {}

    enum Colour { RED, GREEN, BLUE }

    static final IntUnaryOperator[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x >> 1, x -> -x};
    static final String[] VERBS = {"get", "put", "post", "delete", "head", "options"};

    static class Table {
        static final int[] SQUARES = new int[1000];

        int square(int i) { return SQUARES[i % 1000] += i * i; }

        static {
            for (int i = 0; i < 2_000_000; i++) new Table().square(i);
        }
    }

    public static long dispatch(int round) {
        int x = round;
        for (int i = 0; i < 10_000; i++) x = STEPS[i % STEPS.length].applyAsInt(x);
        return x;
    }

    public static long lambdas(int round) {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            int captured = i;
            Function<Integer, Integer> add = x -> x + captured;
            sum += Optional.of(round).map(add.andThen(x -> x * 2)).filter(x -> x % 3 != 0).orElse(1);
        }
        return sum;
    }

    public static long shortStreams(int round) {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += Arrays.stream(VERBS).filter(verb -> verb.length() > round).map(String::length).toList().size();
        return sum;
    }

    public static long longStreams(int round) {
        return IntStream.range(0, 10_000).boxed().filter(i -> i % 3 != 0)
            .collect(Collectors.groupingBy(i -> i % 100, Collectors.summingLong(i -> i + round))).get(7);
    }

    public static long records(int round) {
        Set<Shape> shapes = new HashSet<>();
        for (int i = 0; i < 1000; i++) shapes.add(i % 2 == 0 ? new Circle(i % 50) : new Box(i % 7, round, VERBS[i % 6]));
        long sum = 0;
        for (Shape shape : shapes) sum += shape instanceof Box box ? box.toString().length() : ((Circle) shape).radius();
        return sum;
    }

    public static long switches(int round) {
        long sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += switch (VERBS[(i + round) % 6]) {
                case "get", "head" -> 1;
                case "put" -> 2;
                default -> 3;
            };
            sum += switch (Colour.values()[i % 3]) {
                case RED -> 5;
                case GREEN -> Colour.valueOf("BLUE").ordinal();
                case BLUE -> 9;
            };
        }
        return sum;
    }

    public static long smallGrids(int round) {
        int[][][] kept = new int[16][][];
        for (int i = 0; i < 1000; i++) (kept[i % 16] = new int[2][2 + round])[1][1] = i;
        return kept[3][1][1];
    }

    public static long matrices(int round) {
        int n = 60;
        double[][] a = new double[n][n], c = new double[n][n];
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = i - j + round;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
        return (long) c[7][9];
    }

    public static long arrayLoops(int round) {
        int[] a = new int[4000], b = new int[4000];
        for (int i = 0; i < a.length; i++) a[i] = i + round;
        for (int i = 0; i < a.length; i++) b[i] = a[i] * 3 + b[i];
        int sum = 0;
        for (int element : b) sum += element;
        return sum;
    }

    // Each round runs the initialiser of a class of its own.
    public static long initializers(int round) throws Exception {
        try (InputStream file = Table.class.getResourceAsStream("Language$Table.class")) {
            byte[] bytes = file.readAllBytes();
            Class<?> table = new Reflection.Loader().define(bytes);
            return Class.forName(table.getName(), true, table.getClassLoader()).getName().length();
        }
    }
}
