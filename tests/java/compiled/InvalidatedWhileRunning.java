// flags: -Xbatch
// stress: 2000
// Code that is running, in another thread or deep in this one, stops assuming what has ceased to hold.
import java.lang.invoke.*;
import java.util.concurrent.Callable;

public class InvalidatedWhileRunning {
    public static class Base { int answer() { return 0; } }
    public static class Late extends Base { @Override int answer() { return 1; } }
    public static class Leaf {}
    public static class Twig extends Leaf {}
    public static class Deep { int answer() { return 1; } }
    public static class Deeper extends Deep { @Override int answer() { return 1000; } }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle TARGET = SITE.dynamicInvoker();
    static final MethodHandle GUARDED = POINT.guardWithTest(MethodHandles.constant(int.class, 0), MethodHandles.constant(int.class, 1));
    static volatile Base base = new Base();
    static volatile Leaf leaf = new Leaf();
    static volatile long rounds;
    static Deep deep = new Deep();

    interface Loop { void run() throws Throwable; }

    static Object make(String name) throws Exception {
        return Class.forName("InvalidatedWhileRunning$".concat(name)).getConstructor().newInstance();
    }

    static void end(String what, Loop loop, Loop change) throws Throwable {
        rounds = 0;
        Thread thread = new Thread(() -> { try { loop.run(); } catch (Throwable e) { throw new AssertionError(e); } });
        thread.start();
        while (rounds < 200_000) Thread.sleep(1);
        change.run();
        thread.join();
        System.out.println(what + " ended the loop");
    }

    static int descend(int depth, Callable<?> bottom) throws Exception {
        int before = deep.answer();
        if (depth == 0) bottom.call();
        return (depth == 0 ? 0 : descend(depth - 1, bottom)) + before + deep.answer();
    }

    public static void main(String[] args) throws Throwable {
        end("an override", () -> { while (base.answer() == 0) rounds++; }, () -> base = (Base) make("Late"));
        end("a subclass", () -> { while (leaf.getClass() == Leaf.class) rounds++; }, () -> leaf = (Leaf) make("Twig"));
        end("a target", () -> { while ((int) TARGET.invokeExact() == 0) rounds++; }, () -> {
            SITE.setTarget(MethodHandles.constant(int.class, 1));
            MutableCallSite.syncAll(new MutableCallSite[] {SITE});
        });
        end("a switch point", () -> { while ((int) GUARDED.invokeExact() == 0) rounds++; },
            () -> SwitchPoint.invalidateAll(new SwitchPoint[] {POINT}));
        Callable<?>[] idle = {() -> 1, () -> 2, () -> 3};
        for (int i = 0; i < 3000; i++) descend(3, idle[i % 3]);
        System.out.println(descend(499, () -> deep = (Deep) make("Deeper")));
    }
}
