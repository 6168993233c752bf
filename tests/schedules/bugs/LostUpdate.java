// fails: java.lang.AssertionError
/** Two threads increment a plain field. */
public class LostUpdate {
    int count;

    void add() {
        count++;
    }

    synchronized void addSafely() {
        count++;
    }

    public static void main(String[] args) throws Exception {
        LostUpdate counter = new LostUpdate();
        Threads.Body add = args.length > 0 ? counter::addSafely : counter::add;
        Threads.together(add, add);
        assert counter.count == 2 : "an update was lost";
    }
}
