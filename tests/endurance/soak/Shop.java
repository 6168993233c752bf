import jakarta.servlet.http.*;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.logging.*;
import java.util.stream.*;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on a free loopback port, which it prints. It keeps a basket for each session, until the input ends. */
public class Shop extends HttpServlet {
    /** The page for a basket. The client works it out too, on another VM. */
    static String page(List<Integer> basket) {
        Map<Integer, Long> counts = basket.stream().collect(Collectors.groupingBy(it -> it, TreeMap::new, Collectors.counting()));
        StringBuilder page = new StringBuilder("<h1>" + basket.size() + " items</h1>");
        counts.forEach((item, count) -> page.append(String.format(Locale.ROOT, "<p>%04x: \u20ac%.2f</p>", item, item * count / 7.0)));
        return page.toString();
    }

    static String sorted(String words) {
        return Stream.of(words.split(" ")).sorted().collect(Collectors.joining(","));
    }

    @Override
    @SuppressWarnings("unchecked")
    protected void doGet(HttpServletRequest in, HttpServletResponse out) throws IOException {
        HttpSession session = in.getSession();
        if (session.isNew()) session.setAttribute("basket", new ArrayList<Integer>());
        List<Integer> basket = (List<Integer>) session.getAttribute("basket");
        try {
            basket.add(Integer.parseInt(in.getParameter("item")));
        } catch (NumberFormatException notAnItem) {
            out.setStatus(400);
        }
        out.setContentType("text/html;charset=UTF-8");
        out.getWriter().print(page(basket));
    }

    @Override
    protected void doPost(HttpServletRequest in, HttpServletResponse out) throws IOException {
        out.setContentType("text/plain;charset=UTF-8");
        out.getWriter().print(sorted(new String(in.getInputStream().readAllBytes(), StandardCharsets.UTF_8)));
    }

    @Override
    protected void doDelete(HttpServletRequest in, HttpServletResponse out) {
        in.getSession().invalidate();
    }

    /** Takes a folder to work in. */
    public static void main(String[] arguments) throws Exception {
        Logger.getLogger("").setLevel(Level.SEVERE);
        Tomcat tomcat = new Tomcat();
        tomcat.setBaseDir(arguments[0]);
        Connector connector = new Connector();
        connector.setPort(0);
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("compression", "on");
        connector.setProperty("connectionTimeout", Integer.toString(Load.PATIENCE_MILLIS));
        tomcat.setConnector(connector);
        Context context = tomcat.addContext("", arguments[0]);
        Tomcat.addServlet(context, "shop", new Shop()).addMapping("/shop");
        tomcat.start();
        System.out.println(connector.getLocalPort());
        System.in.read();
        tomcat.stop();
        tomcat.destroy();
    }
}
