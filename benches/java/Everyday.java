import java.lang.reflect.Method;

// Times one workload of the package `everyday` once it is warm. Arguments: Class.method, and optionally milliseconds.
// A workload is a `public static long name(int round)` whose result depends on nothing but the round.
// The time is that of 1,000 rounds, at the pace of the fastest slice of the run.
public class Everyday {
    static final int DISTINCT_ROUNDS = 4, FEWEST_SLICES = 10;
    static final long SLICE_NANOS = 10_000_000;

    public static void main(String[] args) throws Exception {
        String[] name = args[0].split("\\.");
        Method workload = Class.forName("everyday." + name[0]).getMethod(name[1], int.class);
        long checksum = pass(workload), best = Long.MAX_VALUE;
        long end = System.nanoTime() + (args.length > 1 ? Long.parseLong(args[1]) : 800) * 1_000_000;
        for (int slice = 0; slice < FEWEST_SLICES || System.nanoTime() < end; slice++) {
            long start = System.nanoTime(), rounds = 0, elapsed;
            do {
                if (pass(workload) != checksum) throw new AssertionError("the result of " + args[0] + " has changed");
                rounds += DISTINCT_ROUNDS;
            } while ((elapsed = System.nanoTime() - start) < SLICE_NANOS);
            best = Math.min(best, elapsed * 1000 / rounds);
        }
        Report.print(checksum, best);
    }

    static long pass(Method workload) throws Exception {
        long checksum = 0;
        for (int round = 0; round < DISTINCT_ROUNDS; round++) checksum = checksum * 31 + (long) workload.invoke(null, round);
        return checksum;
    }
}
