// fails: Deadlock: 2 threads wait for each other
/** Transfers in opposite directions take two monitors in opposite orders. */
public class LockOrder {
    final int number;
    int balance = 100;

    LockOrder(int number) {
        this.number = number;
    }

    static void transfer(LockOrder from, LockOrder to, boolean fixed) {
        boolean swap = fixed && from.number > to.number;
        synchronized (swap ? to : from) {
            synchronized (swap ? from : to) {
                from.balance -= 10;
                to.balance += 10;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        LockOrder first = new LockOrder(1), second = new LockOrder(2);
        boolean fixed = args.length > 0;
        Threads.together(() -> transfer(first, second, fixed), () -> transfer(second, first, fixed));
    }
}
