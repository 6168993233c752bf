// fails: java.lang.AssertionError
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** Counts on the order of a hash set whose keys have identity hashes. */
public class HashOrder {
    enum Stage { PARSE, CHECK }

    public static void main(String[] args) {
        Set<Stage> stages = args.length > 0 ? new LinkedHashSet<>() : new HashSet<>();
        stages.add(Stage.PARSE);
        stages.add(Stage.CHECK);
        assert stages.iterator().next() == Stage.PARSE : "the stages are out of order";
    }
}
