/** Loaded by a loader of its own, with which its library is unloaded. */
public class Plugin {
    static {
        System.loadLibrary("plugin");
    }

    public static native int answer();
}
