// fails: to be initialised by
/** Two classes whose initialisers need each other, first used by two threads. */
public class InitializationCycle {
    static class Shape {
        static final Shape UNIT = new Square();
    }

    static class Square extends Shape {
        static int made = 1;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) new Shape();
        Threads.together(() -> new Shape(), () -> new Square());
    }
}
