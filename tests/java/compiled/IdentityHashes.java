// flags: -Xbatch
// stress: 5000
// Compiled code reads the hash that the interpreter has given out, whatever else is in the header, and the other way round.
public class IdentityHashes {
    static int hashes(Object object) { return System.identityHashCode(object) + (object == null ? 0 : object.hashCode()); }

    public static void main(String[] args) {
        Object[] objects = new Object[100];
        int[] first = new int[objects.length];
        for (int i = 1; i < objects.length; i++) first[i] = hashes(objects[i] = i % 2 == 0 ? new Object() : new int[i]);
        int wrong = 0;
        for (int i = 0; i < 50_000; i++) {
            Object old = objects[i % objects.length], fresh = new Object();
            synchronized (old == null ? fresh : old) {
                int given = hashes(fresh);
                if (hashes(old) != first[i % objects.length] || given == 0 || given != 2 * fresh.hashCode()) wrong++;
            }
        }
        System.out.println(wrong);
    }
}
