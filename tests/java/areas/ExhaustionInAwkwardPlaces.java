// flags: -Xmx16m -Xss256k -XX:MaxMetaspaceSize=16m
// stress: 20000
// With the heap or Metaspace full, first-time work fails with an error of the VM, and succeeds once there is room.

public class ExhaustionInAwkwardPlaces {
    static Object[] ballast;
    static int zero;
    interface Fresh { default int value() { return 1; } }
    static class First implements Fresh {}
    static class Second implements Fresh {}
    static class Filler {}

    static int recurse() { return recurse() + 1; }
    static Object act(int which) throws Exception {
        switch (which) {
            case 0: return new First().value();
            case 1: return "a literal that is new";
            case 2: return new Fresh[1][1].length;
            case 3: try { return 1 / zero; } catch (ArithmeticException e) { return "caught"; }
            case 4: try { return recurse(); } catch (StackOverflowError e) { return "overflowed"; }
            case 5: return Filler.class.getDeclaredConstructors().length;
            default: return new Second().value();
        }
    }

    static void fillHeap() {
        for (int size = 1 << 16; size > 0; size /= 4) {
            try {
                while (true) { Object[] link = new Object[size]; link[0] = ballast; ballast = link; }
            } catch (OutOfMemoryError full) {
            }
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    public static void main(String[] args) throws Exception {
        byte[] code = ClassLoader.getSystemResourceAsStream("ExhaustionInAwkwardPlaces.class").readAllBytes();
        fillHeap();
        for (int which = 0; which < 6; which++) {
            try { act(which); } catch (OutOfMemoryError expected) { }
        }
        ballast = null;
        for (int which = 0; which < 6; which++) System.out.println(act(which));
        try {
            while (true) ballast = new Object[] {ballast, new Loader().define(code)};
        } catch (OutOfMemoryError e) {
            try { act(6); } catch (OutOfMemoryError expected) { }
            ballast = null;
            System.out.println(e.getMessage());
        }
        System.out.println(act(6));
    }
}
