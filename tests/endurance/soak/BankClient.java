import java.sql.*;
import java.util.*;

/** Moves money between one branch's accounts in the {@link Bank}, and keeps its own books to check the bank's. */
class BankClient implements Load.Client {
    private static final int ACCOUNTS = 2000;
    private final String url;
    private final int first;
    private final long[] balances = new long[ACCOUNTS];
    private final String[] memos = new String[ACCOUNTS];
    private Connection connection;

    BankClient(int port, int branch) throws SQLException {
        url = "jdbc:h2:tcp://127.0.0.1:" + port + "/bank;DB_CLOSE_DELAY=-1;CACHE_SIZE=2048;LOCK_TIMEOUT=" + Load.PATIENCE_MILLIS;
        first = branch * ACCOUNTS;
        Arrays.fill(memos, "new");
        connect();
        update("create table if not exists account(id int primary key, balance bigint, memo varchar(20))");
        update("create index if not exists by_memo on account(memo)");
        update("insert into account select x, 0, 'new' from system_range(" + first + ", " + (first + ACCOUNTS - 1) + ")");
        connection.commit();
    }

    /** Each connection is a new thread in the server. */
    private void connect() throws SQLException {
        if (connection != null) connection.close();
        connection = DriverManager.getConnection(url);
        connection.setAutoCommit(false);
    }

    @Override
    public void ask(Random random) throws SQLException {
        int choice = random.nextInt(100), from = random.nextInt(ACCOUNTS - 100), to = from + 1 + random.nextInt(99);
        if (choice == 0) {
            connect();
        } else if (choice < 30) {
            String sql = "select sum(balance) || ' ' || max(memo) from account where id between " + (first + from) + " and " + (first + to);
            String books = Arrays.stream(balances, from, to + 1).sum() + " " + Collections.max(Arrays.asList(memos).subList(from, to + 1));
            try (Statement statement = connection.createStatement(); ResultSet rows = statement.executeQuery(sql)) {
                Load.expect(books, rows.next() ? rows.getString(1) : "no row", sql);
            }
        } else {
            transfer(from, to, random.nextInt(1000), Long.toString(random.nextLong() >>> 1, 36), choice >= 36);
        }
    }

    private void transfer(int from, int to, int amount, String memo, boolean commit) throws SQLException {
        String sql = "update account set memo = '" + memo + "', balance = balance + case id when " + (first + from) + " then " + -amount
                + " else " + amount + " end where id in (" + (first + from) + ", " + (first + to) + ")";
        Load.expect(2, update(sql), sql);
        if (!commit) {
            connection.rollback();
            return;
        }
        connection.commit();
        balances[from] -= amount;
        balances[to] += amount;
        memos[from] = memos[to] = memo;
    }

    private int update(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return statement.executeUpdate(sql);
        }
    }
}
