// fails: java.lang.AssertionError
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** Two threads put different keys into one HashMap. */
public class SharedHashMap {
    public static void main(String[] args) throws Exception {
        Map<Integer, Integer> map = args.length > 0 ? Collections.synchronizedMap(new HashMap<>()) : new HashMap<>();
        Threads.together(() -> fill(map, 0), () -> fill(map, 10));
        for (int key = 0; key < 20; key++) assert map.containsKey(key) : "a key was lost";
    }

    static void fill(Map<Integer, Integer> map, int first) {
        for (int key = first; key < first + 10; key++) map.put(key, key);
    }
}
