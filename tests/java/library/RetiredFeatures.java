import java.security.AccessControlException;
import java.security.AccessController;
import java.security.PrivilegedAction;

// Thread.stop and the security manager, which newer libraries refuse.
@SuppressWarnings("removal")
public class RetiredFeatures {
    public static void main(String[] args) {
        try {
            Thread.currentThread().stop();
        } catch (ThreadDeath | UnsupportedOperationException outcome) {
            System.out.println(outcome);
        }
        try {
            System.setSecurityManager(new SecurityManager());
            AccessController.doPrivileged((PrivilegedAction<String>) () -> System.getProperty("user.home"));
        } catch (AccessControlException | UnsupportedOperationException refusal) {
            System.out.println(refusal.getClass().getName());
        }
        System.out.println(java.time.ZoneId.of("Europe/Paris").getRules().isFixedOffset());
    }
}
