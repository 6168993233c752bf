import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Holds 1,234 markers, and has let go of 100 more. */
public class Subject {
    static class Marker {
        long number;
    }

    static final List<Object> kept = new ArrayList<>();
    static Object[] chain;

    public static void main(String[] arguments) throws Exception {
        System.setProperty("set.later", "yes");
        URL[] path = {Subject.class.getProtectionDomain().getCodeSource().getLocation()};
        kept.add(new URLClassLoader("plug\nin", path, null).loadClass("Orders"));
        for (int i = 0; i < 3; i++) {
            System.gc();
        }
        for (int i = 0; i < 1334; i++) {
            kept.add(new Marker());
        }
        kept.subList(1235, kept.size()).clear();
        Orders.obey(order -> {
            switch (order) {
                case "collect" -> System.gc();
                case "direct" -> kept.add(ByteBuffer.allocateDirect(40 << 20));
                case "array" -> kept.add(new byte[8 << 20]);
                default -> overflow();
            }
        });
    }

    static void overflow() {
        try {
            while (true) {
                chain = new Object[] {chain, new byte[999]};
            }
        } catch (OutOfMemoryError e) {
            chain = null;
        }
    }
}
