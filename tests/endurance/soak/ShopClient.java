import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.zip.GZIPInputStream;

/** Fills baskets in the {@link Shop}, abandons them, and has words sorted. */
class ShopClient implements Load.Client {
    private final int port;
    private final List<Integer> basket = new ArrayList<>();
    private String cookie;

    ShopClient(int port) {
        this.port = port;
    }

    @Override
    public void ask(Random random) throws IOException {
        int choice = random.nextInt(200);
        if (choice == 0) {
            Load.expect("200 ", request("DELETE", "", null, random), "leaving");
            basket.clear();
            cookie = null;
        } else if (choice < 10) {
            Load.expect("400 " + Shop.page(basket), request("GET", "?item=none", null, random), "a bad item");
        } else if (choice < 60) {
            StringJoiner words = new StringJoiner(" ");
            // Now and then the body is larger than a survivor space.
            for (int count = 1 + random.nextInt(random.nextInt(200) == 0 ? 30_000 : 300); count > 0; count--) {
                words.add(Integer.toString(random.nextInt(), 36));
            }
            Load.expect("200 " + Shop.sorted(words.toString()), request("POST", "", words.toString(), random), "sorting");
        } else {
            int item = random.nextInt(60);
            basket.add(item);
            Load.expect("200 " + Shop.page(basket), request("GET", "?item=" + item, null, random), "item " + item);
        }
    }

    /** The status and the body of the answer. */
    private String request(String method, String query, String body, Random random) throws IOException {
        HttpURLConnection http = (HttpURLConnection) new URL("http", "127.0.0.1", port, "/shop" + query).openConnection(Proxy.NO_PROXY);
        http.setRequestMethod(method);
        http.setReadTimeout(Load.PATIENCE_MILLIS);
        if (cookie != null) http.setRequestProperty("Cookie", cookie);
        if (random.nextInt(4) == 0) http.setRequestProperty("Accept-Encoding", "gzip");
        if (body != null) {
            http.setDoOutput(true);
            http.setRequestProperty("Content-Type", "text/plain");
            try (OutputStream out = http.getOutputStream()) {
                out.write(body.getBytes(StandardCharsets.UTF_8));
            }
        }
        int status = http.getResponseCode();
        if (http.getHeaderField("Set-Cookie") != null) cookie = http.getHeaderField("Set-Cookie").split(";")[0];
        InputStream raw = status == 200 ? http.getInputStream() : http.getErrorStream();
        try (InputStream in = "gzip".equals(http.getContentEncoding()) ? new GZIPInputStream(raw) : raw) {
            return status + " " + new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
