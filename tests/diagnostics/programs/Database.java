import java.sql.*;

/** Leaks inside H2: each request sets a session variable of a new name. With an argument, it uses one name. */
public class Database {
    public static void main(String[] arguments) throws Exception {
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop");
             Statement statement = connection.createStatement()) {
            for (int request = 0; request < 600; request++) {
                statement.execute("set @basket" + (arguments.length > 0 ? 0 : request) + " = repeat('x', 20000) || " + request);
            }
            Orders.obey(order -> {});
        }
    }
}
