import java.lang.management.ManagementFactory;
import java.math.BigInteger;
import java.util.stream.IntStream;

// Counts primes on every core, making garbage as it goes, and then asks the VM what that took.
public class Primes {
    public static void main(String[] args) {
        long primes = IntStream.range(2, 200_000).parallel().filter(n -> BigInteger.valueOf(n).isProbablePrime(20)).count();
        System.out.println(primes + " primes below 200000, on " + System.getProperty("java.vm.name"));
        for (var collector : ManagementFactory.getGarbageCollectorMXBeans())
            System.out.printf("%s: %d collections in %d ms%n", collector.getName(), collector.getCollectionCount(), collector.getCollectionTime());
    }
}
