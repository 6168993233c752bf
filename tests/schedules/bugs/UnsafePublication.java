// fails: java.lang.NullPointerException
/** Double-checked locking that publishes the object before it is filled in. */
public class UnsafePublication {
    static volatile UnsafePublication instance;
    String name;

    static UnsafePublication get(boolean fixed) {
        if (instance == null) {
            synchronized (UnsafePublication.class) {
                if (instance == null) {
                    UnsafePublication fresh = new UnsafePublication();
                    if (!fixed) instance = fresh;
                    fresh.name = "settings";
                    instance = fresh;
                }
            }
        }
        return instance;
    }

    public static void main(String[] args) throws Exception {
        Threads.Body use = () -> get(args.length > 0).name.length();
        Threads.together(use, use);
    }
}
