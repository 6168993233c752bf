// flags: -Xmx32m
// stress: 20000
// Threads that intern the same texts get the same objects, while collections move them and the table drops others.
import java.util.*;
import java.util.concurrent.*;

public class ConcurrentInterning {
    public static void main(String[] args) throws Exception {
        Callable<String[]> worker = () -> {
            String[] kept = new String[20_000];
            for (int i = 0; i < kept.length; i++) {
                kept[i] = (i % 2 == 0 ? "plain " : "\u4e16 ").concat(Integer.toString(i)).intern();
                for (int j = 0; j < 3; j++) Integer.toString(i * 3 + j).intern();
            }
            return kept;
        };
        ExecutorService pool = Executors.newFixedThreadPool(4);
        List<Future<String[]>> results = pool.invokeAll(Collections.nCopies(4, worker));
        pool.shutdown();
        System.gc();
        Set<String> distinct = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Future<String[]> result : results) distinct.addAll(Arrays.asList(result.get()));
        System.out.println("distinct objects: " + distinct.size());
        System.out.println("later literals are among them: " + (distinct.contains("plain 42") && distinct.contains("\u4e16 43")));
    }
}
