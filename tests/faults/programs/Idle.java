/** Holds a few objects until its input ends. */
public class Idle {
    static final Idle[] held = {new Idle(), new Idle(), new Idle()};

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        System.in.read();
    }
}
