// compiled: 20
import java.util.*;

// Searches and comparisons of strings and arrays, against plain loops. Half of one wide character and half of the next
// can look like a third.
public class Searches {
    static final String[] ALPHABETS = {"ab", "ab\u00ff", "a\u6100\u6161", "a\u0101\u0100\u0001"};
    static final Random RANDOM = new Random(2);

    static String text(int most) {
        String alphabet = ALPHABETS[RANDOM.nextInt(ALPHABETS.length)];
        char[] text = new char[RANDOM.nextInt(most)];
        int sameness = RANDOM.nextBoolean() ? 1 : 40;
        for (int i = 0; i < text.length; i++) text[i] = alphabet.charAt(RANDOM.nextInt(sameness) == 0 ? RANDOM.nextInt(alphabet.length()) : 0);
        return new String(text);
    }

    static int scan(String text, String wanted, int from, int step) {
        for (int at = from; at >= 0 && at <= text.length(); at += step) if (text.startsWith(wanted, at)) return at;
        return -1;
    }

    static void check(int found, int expected, String text, String other) {
        if (found != expected) throw new AssertionError(found + " for " + expected + ": " + text + " " + other);
    }

    public static void main(String[] args) {
        int hits = 0;
        for (int round = 0; round < 3000; round++) {
            String text = text(300), wanted = text(6), letter = (wanted + "b").substring(0, 1), other = text(300);
            int from = RANDOM.nextInt(text.length() + 5) - 2, first = Math.max(0, Math.min(from, text.length()));
            check(text.indexOf(wanted, from), scan(text, wanted, first, 1), text, wanted);
            check(text.indexOf(letter.charAt(0), from), scan(text, letter, first, 1), text, letter);
            check(text.lastIndexOf(letter.charAt(0), from), scan(text, letter, Math.min(from, text.length()), -1), text, letter);
            if (text.contains(wanted)) hits++;

            int same = 0, shorter = Math.min(text.length(), other.length());
            while (same < shorter && text.charAt(same) == other.charAt(same)) same++;
            check(text.compareTo(other), same < shorter ? text.charAt(same) - other.charAt(same) : text.length() - other.length(), text, other);
            int mismatch = text.equals(other) ? -1 : same;
            check(Arrays.mismatch(text.toCharArray(), other.toCharArray()), mismatch, text, other);
            check(Arrays.mismatch(text.chars().asLongStream().toArray(), other.chars().asLongStream().toArray()), mismatch, text, other);
        }
        System.out.println(hits);
    }
}
