import java.io.File;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's library finds in a dump about one class: its count, values, and the path to a root. */
public class ReadDump {
    public static void main(String[] arguments) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(arguments[0]));
        JavaClass type = heap.getJavaClassByName(arguments[1]);
        System.out.println("instances " + type.getInstancesCount());
        Instance instance = type.getInstancesIterator().next();
        instance.getFieldValues().forEach(ReadDump::print);
        heap.getJavaClassByName(arguments[1].split("[$]")[0]).getStaticFieldValues().forEach(ReadDump::print);
        for (; !instance.isGCRoot(); instance = instance.getNearestGCRootPointer()) {
            System.out.println("held by " + instance.getNearestGCRootPointer().getJavaClass().getName());
        }
        for (GCRoot root : heap.getGCRoots(instance)) {
            if (root instanceof JavaFrameGCRoot frame) {
                System.out.println("root " + frame.getThreadGCRoot().getStackTrace()[frame.getFrameNumber()]);
            }
        }
    }

    static void print(FieldValue value) {
        String text = value instanceof ObjectFieldValue reference ? describe(reference.getInstance()) : value.getValue();
        System.out.println(value.getField().getName() + " = " + text);
    }

    static String describe(Instance instance) {
        if (instance instanceof PrimitiveArrayInstance array) {
            List<String> values = array.getValues();
            return values.size() + " ending in " + (values.isEmpty() ? "" : values.get(values.size() - 1));
        }
        if (instance instanceof ObjectArrayInstance array) {
            return array.getLength() + " ending in " + describe(array.getValues().get(array.getLength() - 1));
        }
        return instance == null ? "null" : instance.getJavaClass().getName();
    }
}
