/** Has the name of a subcommand. */
public class stress {
    public static void main(String[] arguments) {
        System.out.println("the class");
    }
}
