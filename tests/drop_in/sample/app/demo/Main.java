package demo;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;

/** Does what its first argument says, so that a test can see what the launcher has set up. */
public class Main {
    public static void main(String[] arguments) throws Exception {
        List<String> rest = Arrays.asList(arguments).subList(1, arguments.length);
        switch (arguments[0]) {
            case "echo" -> System.out.println(rest);
            case "codes" -> System.out.println(Arrays.toString(rest.get(0).chars().toArray()));
            case "property" -> rest.forEach(name -> System.out.println(System.getProperty(name)));
            case "edition" -> System.out.println(Edition.name());
            case "flags" -> System.out.println(ManagementFactory.getRuntimeMXBean().getInputArguments());
            case "home" -> {
                Class<?> found = Class.forName(rest.get(0));
                String loader = found.getClassLoader() == null ? "boot" : found.getClassLoader().getName();
                System.out.println(loader + " " + found.getModule().getName() + " " + found.getPackage().getName());
            }
            case "opens" -> System.out.println(String.class.getDeclaredField("value").trySetAccessible());
            case "asserts" -> System.out.println(Main.class.desiredAssertionStatus() + " "
                    + Edition.class.desiredAssertionStatus() + " " + List.class.desiredAssertionStatus());
            case "boxes" -> System.out.println(Integer.valueOf(1000) == Integer.valueOf(1000));
            case "null" -> {
                try {
                    System.getProperty("absent").length();
                } catch (NullPointerException thrown) {
                    System.out.println(thrown.getMessage());
                }
            }
            case "child" -> {
                String java = System.getProperty("java.home") + "/bin/java";
                System.exit(new ProcessBuilder(java, "-jar", "app.jar", "property", "java.vm.vendor")
                        .inheritIO().start().waitFor());
            }
            default -> end(arguments[0]);
        }
    }

    static void end(String how) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread main = Thread.currentThread();
        switch (how) {
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            case "throw" -> throw new IllegalStateException("as asked");
            case "outlive" -> new Thread(() -> {
                while (main.isAlive()) Thread.yield();
                System.out.println("last");
            }).start();
            default -> {
                System.out.println("ready");
                Thread.sleep(60_000);
            }
        }
    }
}
