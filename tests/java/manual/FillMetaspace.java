// flags: -XX:MaxMetaspaceSize=16m
// stress: 1000
import java.lang.management.ManagementFactory;
import java.util.ArrayList;

public class FillMetaspace extends ClassLoader {
    static Class<?> define(byte[] code) {
        return new FillMetaspace().defineClass(null, code, 0, code.length);
    }

    public static void main(String[] args) throws Exception {
        byte[] code = getSystemResourceAsStream("FillMetaspace.class").readAllBytes();
        ArrayList<Class<?>> kept = new ArrayList<>();
        try {
            while (true) kept.add(define(code));
        } catch (OutOfMemoryError e) {
            int count = kept.size();
            kept = null;
            System.out.println(e);
            System.gc();
            System.out.println("all unloaded: " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() >= count));
            System.out.println("room again for " + define(code));
        }
    }
}
