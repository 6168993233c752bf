// flags: -Xbatch
import java.util.*;

// What compiled code answers itself about classes that are not constants, and the arrays that it makes itself.
public class QuestionsToClasses {
    private static final class Secret {}

    protected interface Shared {}

    static final Class<?>[] CLASSES = {String.class, Secret.class, Secret[][].class, Shared.class, int.class, void.class, int[].class, Object.class};
    static final Object[] OBJECTS = {"text", new Secret(), null, new int[0], new Secret[1][], 5, String.class};

    static int ask(Class<?> type, Object object, Class<?> other) {
        int answers = type.getModifiers() + Secret.class.getModifiers();
        for (boolean answer : new boolean[] {type.isArray(), type.isInterface(), type.isPrimitive(), type.isInstance(object), type.isAssignableFrom(other)}) {
            answers = answers * 2 + (answer ? 1 : 0);
        }
        try {
            return type.cast(object) == object ? answers : 0;
        } catch (ClassCastException e) {
            return -answers;
        }
    }

    static int named(int i) {
        Thread.State[] states = Thread.State.values();
        Thread.State state = states[i % states.length];
        states[i % states.length] = null;
        return (state.name().equals(OBJECTS[i % 7]) ? 1 : 0) + (state.name().equals(new String("WAITING")) ? 2 : 0) + state.ordinal();
    }

    static int nest(int i) {
        long[][][] grid = new long[i % 4][i % 5][i % 300];
        Object[][][] open = new Object[2][i % 3][];
        if (grid.length > 1 && grid[0].length > 0 && grid[0][0].length > 0) grid[1][0][0] = i;
        int[][] pair = new int[2][i % 4];
        if (pair[0].length > 0) pair[1][0] = i;
        return Arrays.deepHashCode(pair) + Arrays.deepHashCode(grid) + Arrays.deepHashCode(open);
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum = sum * 31 + ask(CLASSES[i % 8], OBJECTS[i % 7], CLASSES[i / 8 % 8]) + nest(i) + named(i);
        System.out.println(sum);
    }
}
