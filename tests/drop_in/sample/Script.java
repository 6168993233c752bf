public class Script {
    public static void main(String[] arguments) {
        System.out.println("script " + arguments[0]);
    }
}
