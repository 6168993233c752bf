package everyday;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.regex.Pattern;

// Text, short and long.
public class Strings {
    static final Pattern WORD = Pattern.compile("([a-z]+)-(\\d+)");
    static final String LINE = "The quick brown fox, it is said, jumps over the lazy dog";
    static final String PAGE = (LINE + "\n").repeat(300), WIDE_PAGE = PAGE.replace("fox", "лиса");
    static final String[] WORDS = LINE.split(" ");

    public static long concat(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += (WORDS[i % 12] + "=" + (i + round) + ';' + (long) i * i).hashCode();
        return sum;
    }

    public static long builder(int round) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 2000; i++) text.append(WORDS[i % 12]).append(i + round).append(',');
        return text.toString().length();
    }

    public static long searchShort(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            String word = WORDS[(i + round) % 12];
            sum += LINE.indexOf(word) + LINE.indexOf(word.charAt(0)) + LINE.lastIndexOf(' ') + (word.startsWith("qu") ? 1 : 0);
        }
        return sum;
    }

    public static long searchLong(int round) {
        return PAGE.indexOf("lazy cat", round) + PAGE.indexOf('#', round) + WIDE_PAGE.indexOf("lazy cat", round) + WIDE_PAGE.indexOf('#', round);
    }

    public static long compare(int round) {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            String left = WORDS[(i + round) % 12], right = WORDS[i % 11];
            sum += left.compareTo(right) + (left.equals(right) ? 1 : 0) + (left.equalsIgnoreCase(right) ? 1 : 0);
        }
        return sum;
    }

    public static long hashLong(int round) {
        return PAGE.substring(round + 1).hashCode();
    }

    public static long characters(int round) {
        long sum = 0;
        for (int i = round; i < PAGE.length(); i++) if (Character.isLetter(PAGE.charAt(i))) sum++;
        return sum + new String(PAGE.toCharArray()).length();
    }

    public static long split(int round) {
        long sum = 0;
        for (int i = 0; i < 100; i++) sum += String.join("-", LINE.substring(round).split(" ")).trim().replace("the", "a").length();
        return sum;
    }

    public static long changeCase(int round) {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += LINE.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT).charAt(round);
        return sum;
    }

    public static long patterns(int round) {
        long sum = 0;
        for (int i = 0; i < 300; i++) {
            var matcher = WORD.matcher("see item-" + (i + round) + " below");
            if (matcher.find()) sum += Integer.parseInt(matcher.group(2));
        }
        return sum + LINE.replaceAll("\\s+", "_").length();
    }

    public static long format(int round) {
        long sum = 0;
        for (int i = 0; i < 50; i++) sum += String.format(Locale.ROOT, "%s has %5d at %.2f", WORDS[i % 12], i, i / (round + 3.0)).hashCode();
        return sum;
    }

    static long recode(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
    }

    public static long utf8Short(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += recode(WORDS[(i + round) % 12]);
        return sum;
    }

    public static long utf8Long(int round) {
        return recode(PAGE);
    }

    public static long utf8Wide(int round) {
        return recode(WIDE_PAGE);
    }

    public static long integers(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += Integer.parseInt(Integer.toString(i * 7919 + round)) + Long.toHexString(i).length();
        return sum;
    }

    public static long doubles(int round) {
        double sum = 0;
        for (int i = 0; i < 200; i++) sum += Double.parseDouble(Double.toString((i + round) / 7.0));
        return (long) sum;
    }

    public static long intern(int round) {
        long sum = 0;
        for (int i = 0; i < 500; i++) sum += ("key" + (i + round)).intern().length();
        return sum;
    }
}
