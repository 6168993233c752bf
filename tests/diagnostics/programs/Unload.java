import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads a class in a loader of its own, and unloads it. */
public class Unload {
    static void load() throws Exception {
        URL[] path = {Unload.class.getProtectionDomain().getCodeSource().getLocation()};
        new URLClassLoader(path, null).loadClass("Fill$Entry");
    }

    public static void main(String[] arguments) throws Exception {
        load();
        System.out.println("before");
        ManagementFactory.getMemoryMXBean().setVerbose(true);
        System.gc();
        System.out.println("after");
        Thread.getAllStackTraces();
    }
}
