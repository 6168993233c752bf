// flags: -Xbatch -Xmx16m
// The heap fills under compiled frames, some of which need room to be handed to the interpreter.
public class ExhaustionInCompiledFrames {
    record Link(Link next, long[] load) {}

    static class Tally { int count; }

    static final Object LOCK = new Object();
    static Link chain;

    static void grow(int size) { chain = new Link(chain, size == 0 ? null : new long[size]); }

    static String fill(int limit, int size) {
        int count = 0;
        try {
            synchronized (LOCK) {
                for (; count < limit; count++) grow(size);
            }
            return "not full";
        } catch (OutOfMemoryError e) {
            for (; chain != null; chain = chain.next) count--;
            return count == 0 ? "full, and all counted" : "miscounted";
        }
    }

    // The handler may be skipped if there is no room for the tally, but it must never see a wrong one.
    static boolean tallied(int limit, int size) {
        Tally tally = new Tally();
        try {
            synchronized (LOCK) {
                synchronized (tally) {
                    for (; tally.count < limit; tally.count++) grow(size);
                }
            }
        } catch (OutOfMemoryError e) {
            for (; chain != null; chain = chain.next) tally.count--;
            if (tally.count == 0) throw e;
        }
        return false;
    }

    public static void main(String[] args) {
        for (int size : new int[] {0, 5, 100_000}) {
            for (int i = 0; i < 3000; i++, chain = null) {
                fill(3, i % 2);
                tallied(3, i % 2);
            }
            System.out.println(fill(Integer.MAX_VALUE, size));
            try {
                System.out.println(tallied(Integer.MAX_VALUE, size));
            } catch (OutOfMemoryError e) {
                chain = null;
                System.out.println("thrown, locked " + Thread.holdsLock(LOCK));
            }
        }
    }
}
