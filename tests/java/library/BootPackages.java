import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;

// The boot loader's packages are those that it has read classes from, and not those of its proxies.
public class BootPackages {
    public static void main(String[] args) {
        Object proxy = Proxy.newProxyInstance(null, new Class<?>[] {Runnable.class}, (self, method, values) -> null);
        List<String> names = Arrays.stream(Package.getPackages()).map(Package::getName).toList();
        System.out.println(names.contains("java.lang.reflect") + " " + names.contains("java.sql"));
        System.out.println(names.contains(proxy.getClass().getPackageName()));
        System.out.println(Object.class.getPackage().isSealed());
    }
}
