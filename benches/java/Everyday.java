import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

// One kind of everyday work, warm-up included. Arguments: the kind, or "all" to time each in turn; rounds.
public class Everyday {
    interface Work {
        long round(int round) throws Throwable;
    }

    static final Map<String, Work> KINDS = new LinkedHashMap<>();
    static final Pattern WORD = Pattern.compile("([a-z]+)-(\\d+)");
    static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);
    static final MethodHandle TWICE;
    static final IntUnaryOperator[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x >> 1, x -> -x};

    public static int twice(int x) { return 2 * x; }

    static int fail(int depth, int i) {
        if (depth > 0) return fail(depth - 1, i) + 1;
        if (i % 4 == 0) throw new IllegalStateException("no");
        return i;
    }

    static {
        try {
            TWICE = MethodHandles.lookup().findStatic(Everyday.class, "twice", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        KINDS.put("matrices", round -> {
            int n = 100;
            double[][] a = new double[n][n], c = new double[n][n];
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) a[i][j] = i - j + round;
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
            return (long) c[7][9];
        });
        KINDS.put("sorting", round -> {
            int[] numbers = new Random(round).ints(15_000).toArray();
            Arrays.sort(numbers);
            return numbers[100];
        });
        KINDS.put("functions", round -> {
            double sum = 0;
            for (int i = 1; i < 15_000; i++) sum += Math.sin(i) + Math.log(i + round) + Math.pow(i, 0.3) + Math.exp(-i / 1e4);
            return (long) sum;
        });
        KINDS.put("streams", round -> IntStream.range(0, 30_000).boxed().filter(i -> i % 3 != 0)
            .collect(Collectors.groupingBy(i -> i % 100, Collectors.summingLong(i -> i + round))).get(7));
        KINDS.put("strings", round -> {
            StringBuilder text = new StringBuilder();
            for (int i = 0; i < 10_000; i++) text.append("item").append(i + round).append(',');
            long sum = 0;
            for (String part : text.toString().split(",")) sum += part.toUpperCase().substring(2).getBytes(StandardCharsets.UTF_8).length;
            return sum;
        });
        KINDS.put("patterns", round -> {
            long sum = 0;
            for (int i = 0; i < 6000; i++) {
                var matcher = WORD.matcher("see item-" + (i + round) + " below");
                if (matcher.find()) sum += Integer.parseInt(matcher.group(2));
            }
            return sum;
        });
        KINDS.put("trees", round -> {
            TreeMap<Integer, Integer> map = new TreeMap<>();
            for (int i = 0; i < 12_000; i++) map.put(i * 7919 % 10_007, i + round);
            return map.headMap(500).values().stream().mapToLong(i -> i).sum();
        });
        KINDS.put("lists", round -> {
            long sum = 0;
            ArrayDeque<List<Integer>> queue = new ArrayDeque<>();
            for (int i = 0; i < 10_000; i++) {
                List<Integer> list = new ArrayList<>();
                for (int j = 0; j < 12; j++) list.add(j + round);
                queue.add(new ArrayList<>(list));
                if (queue.size() > 50) for (int element : queue.poll()) sum += element;
            }
            return sum;
        });
        KINDS.put("dispatch", round -> {
            int x = round;
            for (int i = 0; i < 400_000; i++) x = STEPS[i % STEPS.length].applyAsInt(x);
            return x;
        });
        KINDS.put("exceptions", round -> {
            long sum = 0;
            for (int i = 0; i < 4000; i++) {
                try {
                    sum += fail(5, i + round);
                } catch (IllegalStateException e) {
                    sum++;
                }
            }
            return sum;
        });
        KINDS.put("reflection", round -> {
            long sum = 0;
            Method twice = Everyday.class.getMethod("twice", int.class);
            for (int i = 0; i < 150_000; i++) sum += (int) twice.invoke(null, i + round) + (int) TWICE.invokeExact(i);
            return sum;
        });
        KINDS.put("locking", round -> {
            ReentrantLock lock = new ReentrantLock();
            for (int i = 0; i < 100_000; i++) {
                lock.lock();
                LOCAL.get()[0] += i;
                lock.unlock();
            }
            return LOCAL.get()[0];
        });
        KINDS.put("buffers", round -> {
            ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
            long sum = 0;
            for (int pass = 0; pass < 30; pass++) {
                while (buffer.hasRemaining()) buffer.putInt(round + pass);
                for (buffer.flip(); buffer.hasRemaining(); ) sum += buffer.getLong();
                buffer.clear();
            }
            return sum;
        });
        KINDS.put("big-numbers", round -> {
            BigInteger product = BigInteger.valueOf(round + 3).pow(3000);
            return product.multiply(product).mod(BigInteger.TWO.pow(2203).subtract(BigInteger.ONE)).toString().hashCode();
        });
        KINDS.put("digests", round -> {
            byte[] data = new byte[200_000];
            Arrays.fill(data, (byte) round);
            CRC32 checksum = new CRC32();
            checksum.update(data);
            return checksum.getValue() + MessageDigest.getInstance("SHA-256").digest(data)[0];
        });
        KINDS.put("clocks", round -> {
            long count = 0;
            for (int i = 0; i < 15_000; i++) count += System.nanoTime() > 0 && System.currentTimeMillis() > 0 ? 1 : 0;
            return count;
        });
    }

    public static void main(String[] args) throws Throwable {
        for (String kind : args[0].equals("all") ? KINDS.keySet() : List.of(args[0])) {
            long start = System.nanoTime(), checksum = 0;
            for (int round = 0; round < Integer.parseInt(args[1]); round++) checksum += KINDS.get(kind).round(round);
            if (args[0].equals("all")) System.out.println(kind);
            Report.print(checksum, System.nanoTime() - start);
        }
    }
}
