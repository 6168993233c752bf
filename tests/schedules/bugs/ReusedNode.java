// fails: java.lang.AssertionError
import java.util.concurrent.atomic.AtomicStampedReference;

/** A lock-free stack whose nodes come back while a pop is under way: the ABA problem. The twin counts versions. */
public class ReusedNode {
    static final class Node {
        volatile Node next;
    }

    final AtomicStampedReference<Node> top = new AtomicStampedReference<>(null, 0);
    final int step;

    ReusedNode(int step) {
        this.step = step;
    }

    void push(Node node) {
        int[] stamp = new int[1];
        Node old;
        do node.next = old = top.get(stamp);
        while (!top.compareAndSet(old, node, stamp[0], stamp[0] + step));
    }

    Node pop() {
        int[] stamp = new int[1];
        Node old;
        do old = top.get(stamp);
        while (old != null && !top.compareAndSet(old, old.next, stamp[0], stamp[0] + step));
        return old;
    }

    public static void main(String[] args) throws Exception {
        ReusedNode stack = new ReusedNode(args.length);
        for (int i = 0; i < 4; i++) stack.push(new Node());
        Threads.together(stack::pop, () -> {
            Node first = stack.pop();
            stack.pop();
            stack.push(first);
        });
        int left = 0;
        while (stack.pop() != null) left++;
        assert left == 2 : "a node that was popped is on the stack";
    }
}
