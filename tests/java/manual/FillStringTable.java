// flags: -Xmx16m
// stress: 20000
import java.util.ArrayList;

public class FillStringTable {
    public static void main(String[] args) {
        String padding = "x".repeat(1000);
        for (int i = 0; i < 100_000; i++) (padding + i).intern();
        System.out.println("interned and dropped 100 MB of strings");
        ArrayList<String> kept = new ArrayList<>();
        try {
            while (true) kept.add((padding + kept.size()).intern());
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println(e);
        }
    }
}
