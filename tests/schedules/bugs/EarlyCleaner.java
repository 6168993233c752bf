// fails: java.lang.IllegalStateException
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

/** Uses a resource after dropping the object whose cleaner closes it. */
public class EarlyCleaner {
    static final Cleaner cleaner = Cleaner.create();

    static final class Resource implements Runnable {
        volatile boolean closed;

        public void run() {
            closed = true;
        }

        void use() {
            if (closed) throw new IllegalStateException("closed while in use");
        }
    }

    final Resource resource = new Resource();

    EarlyCleaner() {
        cleaner.register(this, resource);
    }

    public static void main(String[] args) {
        EarlyCleaner owner = args.length > 0 ? new EarlyCleaner() : null;
        Resource resource = (owner != null ? owner : new EarlyCleaner()).resource;
        for (int i = 0; i < 5; i++) resource.use();
        Reference.reachabilityFence(owner);
    }
}
