import java.util.HashMap;
import java.util.Map;

// Opens sessions and never closes one. Run it with a small heap, such as -Xmx64m.
public class Leak {
    static final Map<Integer, byte[]> sessions = new HashMap<>();

    public static void main(String[] args) {
        for (int id = 0; ; id++) sessions.put(id, new byte[100_000]);
    }
}
