// flags: -Xbatch
// Code that was running when its call site changed does not keep the old target's class loaded.
import java.lang.invoke.*;
import java.lang.ref.*;

public class InvalidCodeLetsGo {
    public static class Guest { public static int answer() { return 2; } }

    static final MethodHandle ZERO = MethodHandles.constant(int.class, 0);
    static final MutableCallSite SITE = new MutableCallSite(ZERO);
    static final MethodHandle TARGET = SITE.dynamicInvoker();
    static boolean isLast;

    static Reference<?> install() throws Exception {
        byte[] bytes = ClassLoader.getSystemResourceAsStream("InvalidCodeLetsGo$Guest.class").readAllBytes();
        var lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
        SITE.setTarget(lookup.findStatic(lookup.lookupClass(), "answer", ZERO.type()));
        return new WeakReference<>(lookup.lookupClass());
    }

    static int askAndThen(Runnable action) throws Throwable {
        int answer = (int) TARGET.invokeExact();
        action.run();
        return answer;
    }

    public static void main(String[] args) throws Throwable {
        Reference<?> guest = install();
        Runnable[] actions = {() -> { if (isLast) SITE.setTarget(ZERO); }, () -> {}, () -> {}};
        for (int i = 0; i < 2000; i++) askAndThen(actions[i % 3]);
        isLast = true;
        System.out.println(askAndThen(actions[0]));
        for (int i = 0; i < 50 && !guest.refersTo(null); i++) {
            Thread.sleep(10 * i);
            System.gc();
        }
        System.out.println("unloaded: " + guest.refersTo(null));
    }
}
