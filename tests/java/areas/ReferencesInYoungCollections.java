// flags: -Xmx64m -Xmn8m
// Young collections alone clear and queue weak and phantom references and run finalizers and cleaners, keep soft
// referents, and follow a referent that moves.
import java.lang.management.*;
import java.lang.ref.*;
import java.util.concurrent.*;

public class ReferencesInYoungCollections {
    static final GarbageCollectorMXBean young = collector("Copy"), full = collector("MarkSweepCompact");
    static final Semaphore finalized = new Semaphore(0), cleaned = new Semaphore(0);
    static volatile Object sink, revived;

    static class Phoenix {
        @Override
        @SuppressWarnings("deprecation")
        protected void finalize() { revived = this; finalized.release(); }
    }

    static GarbageCollectorMXBean collector(String name) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().filter(bean -> bean.getName().equals(name)).findAny().get();
    }

    static void collectYoung() {
        for (long before = young.getCollectionCount(); young.getCollectionCount() == before; ) sink = new byte[8192];
    }

    public static void main(String[] args) throws Exception {
        Cleaner cleaner = Cleaner.create();
        Runnable release = cleaned::release;
        System.gc();
        long fullBefore = full.getCollectionCount();
        ReferenceQueue<Object> queue = new ReferenceQueue<>(), late = new ReferenceQueue<>();
        Object held = new Object();
        Reference<Object> weak = new WeakReference<>(new Object(), queue), phantom = new PhantomReference<>(new Object(), queue);
        Reference<Object> soft = new SoftReference<>(new Object()), moved = new WeakReference<>(held), ofSoft = new WeakReference<>(soft.get());
        sink = new Phoenix();
        Reference<Object> beforeFinalizer = new WeakReference<>(sink), afterFinalizer = new PhantomReference<>(sink, late);
        cleaner.register(new Object(), release);
        sink = null;
        collectYoung();
        Reference<?> first = queue.remove(), second = queue.remove();
        finalized.acquire();
        cleaned.acquire();
        System.out.println("weak and phantom queued: " + (first == weak && second == phantom || first == phantom && second == weak));
        System.out.println("soft kept: " + (soft.get() != null && ofSoft.get() == soft.get()));
        System.out.println("moved referent followed: " + (moved.get() == held));
        System.out.println("weak cleared before the finalizer: " + beforeFinalizer.refersTo(null));
        System.out.println("phantom kept by revival: " + afterFinalizer.refersTo(revived));
        System.out.println("full collections so far: " + (full.getCollectionCount() - fullBefore));
        revived = null;
        // The finalizer's thread may hold the object for a moment longer.
        while (late.remove(20) == null) System.gc();
        System.out.println("finalized only once: " + (finalized.availablePermits() == 0 && revived == null));
    }
}
