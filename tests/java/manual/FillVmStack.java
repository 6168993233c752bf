// flags: -Xint -Xss1m
// stress: 60
public class FillVmStack {
    static int depth;

    static void descend() {
        depth++;
        descend();
    }

    public static void main(String[] args) {
        try {
            descend();
        } catch (StackOverflowError e) {
            System.out.println(e + " after about " + Math.round(depth / 10_000.0) * 10_000 + " calls");
            System.out.println("frames in its trace: " + e.getStackTrace().length);
        }
    }
}
