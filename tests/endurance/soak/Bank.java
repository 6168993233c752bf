import org.h2.tools.Server;

/** H2's server on a free loopback port, which it prints, until the input ends. */
public class Bank {
    /** Takes a folder for the database's file. */
    public static void main(String[] arguments) throws Exception {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Server server = Server.createTcpServer("-tcpPort", "0", "-ifNotExists", "-baseDir", arguments[0]).start();
        System.out.println(server.getPort());
        System.in.read();
        server.stop();
    }
}
