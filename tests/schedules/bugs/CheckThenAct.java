// fails: java.lang.AssertionError
import java.util.concurrent.ConcurrentHashMap;

/** A map that is safe for threads, used in two steps. */
public class CheckThenAct {
    static final ConcurrentHashMap<String, Object> sessions = new ConcurrentHashMap<>();

    static Object session(String user, boolean fixed) {
        if (fixed) return sessions.computeIfAbsent(user, key -> new Object());
        if (!sessions.containsKey(user)) sessions.put(user, new Object());
        return sessions.get(user);
    }

    public static void main(String[] args) throws Exception {
        Object[] seen = new Object[2];
        boolean fixed = args.length > 0;
        Threads.together(() -> seen[0] = session("ann", fixed), () -> seen[1] = session("ann", fixed));
        assert seen[0] == seen[1] : "one user has two sessions";
    }
}
