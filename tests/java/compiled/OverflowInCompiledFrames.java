// flags: -Xbatch -Xss256k
// The stack fills with compiled frames that hold locks, inlined frames and objects that were never made.
public class OverflowInCompiledFrames {
    record Pair(int depth, Object lock) {}

    static final Object LOCK = new Object();
    static int entered, left, wrong;

    static int plain(int limit) { return limit == 0 ? 0 : 1 + plain(limit - 1); }

    static int through(Pair pair, int limit) { return guarded(pair.depth + 1, limit); }

    static int guarded(int depth, int limit) {
        Pair pair = new Pair(depth, LOCK);
        synchronized (pair) {
            synchronized (pair.lock) {
                entered++;
                try {
                    return depth == limit ? 0 : through(pair, limit);
                } finally {
                    left++;
                    if (pair.depth != depth) wrong++;
                }
            }
        }
    }

    static int retrying(int limit) {
        try {
            return limit == 0 ? 0 : retrying(limit - 1);
        } catch (StackOverflowError e) {
            return 7;
        }
    }

    public static void main(String[] args) {
        for (int round = 0; round < 3; round++) {
            for (int i = 0; i < 2000; i++) wrong += plain(5) - 5 + guarded(0, 5) + retrying(5);
            try {
                plain(-1);
            } catch (StackOverflowError e) {
                System.out.println(e.getStackTrace().length + " frames of " + e.getStackTrace()[1]);
            }
            try {
                guarded(0, -1);
            } catch (StackOverflowError e) {
                System.out.println("not left " + (entered - left) + ", wrong " + wrong + ", locked " + Thread.holdsLock(LOCK));
            }
            System.out.println(retrying(-1));
        }
    }
}
