// flags: -Xss256k
// stress: 1000
// Recursion through reflection, method handles, native code or a class loader ends in StackOverflowError, and what
// is first needed with no stack left still works afterwards.
import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.concurrent.Callable;

public class OverflowEverywhere {
    static Method self;
    static MethodHandle handle;
    static int zero;

    public static Object reflect() throws Exception { return self.invoke(null); }
    public static void viaHandle() throws Throwable { handle.invokeExact(); }
    public OverflowEverywhere() throws Exception { OverflowEverywhere.class.getConstructor().newInstance(); }
    static Object walk() { return StackWalker.getInstance().walk(frames -> walk()); }
    static synchronized Object locked(Object lock) { synchronized (lock) { return locked(new Object()); } }

    static class Endless extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException { return Class.forName("Next", false, new Endless()); }
    }

    interface Plain {}
    interface Marker extends Plain {}
    static class Grandparent implements Marker {}
    static class Parent extends Grandparent {}
    static class Child extends Parent {}

    // Tries `action` at every depth on the way back from an overflow, until it has room.
    static Object atTheEdge(Callable<Object> action) throws Exception {
        try {
            return atTheEdge(action);
        } catch (StackOverflowError e) {
            return action.call();
        }
    }

    // The same, with a native frame between each two of Java.
    static Object atTheNativeEdge(Callable<Object> action) throws Exception {
        Object[] result = {null};
        try {
            Class.forName("Next", false, new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) {
                    try {
                        result[0] = atTheNativeEdge(action);
                    } catch (Exception e) {
                        result[0] = e;
                    }
                    return null;
                }
            });
        } catch (StackOverflowError e) {
            return action.call();
        } catch (ClassNotFoundException expected) {
        }
        return result[0];
    }

    static void show(String what, Callable<Object> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Throwable thrown) {
            outcome = thrown;
        }
        while (outcome instanceof InvocationTargetException wrapper) outcome = wrapper.getCause();
        System.out.println(what + ": " + outcome.getClass().getName());
    }

    public static void main(String[] args) throws Exception {
        self = OverflowEverywhere.class.getMethod("reflect");
        handle = MethodHandles.lookup().findStatic(OverflowEverywhere.class, "viaHandle", MethodType.methodType(void.class));
        StackWalker.getInstance().walk(frames -> null);
        show("reflection", () -> reflect());
        show("constructor", () -> new OverflowEverywhere());
        show("method handle", () -> { try { viaHandle(); return null; } catch (Throwable e) { return e; } });
        show("class loader", () -> new Endless().loadClass("First"));
        show("stack walker", () -> walk());
        show("monitors", () -> locked(new Object()));
        System.out.println("lock held: " + Thread.holdsLock(OverflowEverywhere.class));
        Class<?> loaded = Child.class;
        show("first negative size", () -> atTheEdge(() -> new int[zero - 1]));
        show("first division by zero", () -> atTheNativeEdge(() -> 1 / zero));
        show("first bad store", () -> atTheNativeEdge(() -> ((Object[]) new String[1])[0] = loaded));
        show("class without an initialiser", () -> atTheNativeEdge(() -> new Child()));
        show("afterwards", () -> new Child());
    }
}
