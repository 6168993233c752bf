package everyday;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;

// Collections and arrays.
public class Containers {
    static final String[] KEYS = new Random(1).ints(2000).mapToObj(Integer::toHexString).toArray(String[]::new);

    public static long lists(int round) {
        long sum = 0;
        ArrayDeque<List<Integer>> queue = new ArrayDeque<>();
        for (int i = 0; i < 500; i++) {
            List<Integer> list = new ArrayList<>();
            for (int j = 0; j < 12; j++) list.add(j + round);
            queue.add(new ArrayList<>(list));
            if (queue.size() > 50) for (int element : queue.poll()) sum += element;
        }
        return sum;
    }

    public static long toArray(int round) {
        List<String> list = new ArrayList<>(List.of(KEYS).subList(0, 5 + round));
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += list.toArray(new String[0])[i % 5].length();
        return sum;
    }

    public static long smallMaps(int round) {
        long sum = 0;
        for (int i = 0; i < 200; i++) {
            Map<String, Integer> map = new LinkedHashMap<>();
            for (int j = 0; j < 8; j++) map.merge(KEYS[i + j % 6], round, Integer::sum);
            for (var entry : map.entrySet()) sum += entry.getValue();
        }
        return sum;
    }

    public static long largeMap(int round) {
        Map<Long, Integer> map = new HashMap<>();
        for (int i = 0; i < 50_000; i++) map.put(i * 7919L, i + round);
        long sum = 0;
        for (int i = 0; i < 50_000; i++) sum += map.getOrDefault(i * 15_838L, 1);
        return sum;
    }

    public static long identityMap(int round) {
        Map<Object, Integer> map = new IdentityHashMap<>();
        for (int i = 0; i < 1000; i++) map.put(new Object(), round);
        return map.size();
    }

    public static long trees(int round) {
        TreeMap<Integer, Integer> map = new TreeMap<>();
        for (int i = 0; i < 2000; i++) map.put(i * 7919 % 10_007, i + round);
        return map.headMap(500).values().stream().mapToLong(i -> i).sum();
    }

    public static long heaps(int round) {
        PriorityQueue<Integer> heap = new PriorityQueue<>();
        for (int i = 0; i < 2000; i++) heap.add((i + round) * 7919 % 10_007);
        long sum = 0;
        while (!heap.isEmpty()) sum = sum * 3 + heap.poll();
        return sum;
    }

    public static long bitSets(int round) {
        BitSet composite = new BitSet();
        for (int i = 2; i < 150; i = composite.nextClearBit(i + 1)) for (int j = i * i; j < 20_000 + round; j += i) composite.set(j);
        return composite.cardinality();
    }

    public static long sortNumbers(int round) {
        int[] numbers = new Random(round).ints(5000).toArray();
        Arrays.sort(numbers);
        return numbers[100] + Arrays.binarySearch(numbers, 0);
    }

    public static long sortObjects(int round) {
        List<String> list = new ArrayList<>(List.of(KEYS));
        list.sort(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
        return list.get(round).hashCode();
    }

    static long bulk(int length, int count, int round) {
        long sum = 0;
        int[] numbers = new int[length];
        for (int i = 0; i < count; i++) {
            Arrays.fill(numbers, i + round);
            int[] copy = Arrays.copyOf(numbers, length);
            sum += Arrays.equals(numbers, copy) ? copy[i % length] : 0;
        }
        return sum;
    }

    public static long shortArrays(int round) {
        return bulk(10, 1000, round);
    }

    public static long longArrays(int round) {
        return bulk(10_000, 10, round);
    }

    public static long hashes(int round) {
        long sum = Arrays.hashCode(new byte[5000 + round]);
        for (int i = 0; i < 1000; i++) sum += Objects.hash(KEYS[i], i, round);
        return sum;
    }

    public static long weakReferences(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            WeakReference<String> reference = new WeakReference<>(KEYS[i + round]);
            sum += reference.refersTo(null) ? 0 : reference.get().length();
            reference.clear();
        }
        return sum;
    }
}
