// flags: --finalization=disabled
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;

// With finalization off, an object that has a finalizer goes like any other.
public class NoFinalization {
    static volatile boolean finalized;

    @Override
    @SuppressWarnings("removal")
    protected void finalize() {
        finalized = true;
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        PhantomReference<Object> gone = new PhantomReference<>(new NoFinalization(), queue);
        do System.gc(); while (queue.remove(50) != gone);
        System.out.println("finalized: " + finalized);
    }
}
