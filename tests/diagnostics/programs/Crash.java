import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** Crashes in C, or damages the heap. */
public class Crash {
    static native void store();

    static native int recurse(int depth);

    static Crash victim = new Crash();
    Object target;

    public static void main(String[] arguments) throws Exception {
        System.gc();
        if (arguments[0].equals("damage")) {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            Unsafe unsafe = (Unsafe) field.get(null);
            // The reference is to the inside of an old object, which a young collection does not follow.
            long offset = unsafe.objectFieldOffset(Crash.class.getDeclaredField("target"));
            victim.target = victim;
            unsafe.putInt(victim, offset, unsafe.getInt(victim, offset) + 1);
            while (true) {
                arguments = new String[999];
            }
        }
        System.load(new java.io.File("libcrash.so").getAbsolutePath());
        if (arguments[0].equals("store")) {
            store();
        }
        recurse(0);
    }
}
