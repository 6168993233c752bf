import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;

/** Dumps, through the bean, a heap with a value of each type and with arrays larger than any buffer. */
public class Values {
    static class Base {
        byte small = -3;
        long wide = 0x0102030405060708L;
    }

    static class Derived extends Base {
        boolean flag = true;
        char letter = 'Z';
        short half = -258;
        int whole = 16909060;
        float single = 1.5f;
        double precise = -2.25;
        String text = "caf\u00e9 \u6f22";
        short[] halves = new short[700_001];
        long[] wides = new long[300_001];
        Object[] objects = new Object[300_001];
    }

    static Derived held = new Derived();
    static double ratio = 0.125;

    public static void main(String[] arguments) throws IOException {
        held.halves[700_000] = 259;
        held.wides[300_000] = -1L << 40;
        held.objects[300_000] = held.text;
        new Derived();
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        bean.dumpHeap("values.hprof", true);
        try {
            bean.dumpHeap("values.hprof", false);
        } catch (IOException e) {
            System.out.println(e);
        }
        bean.setVMOption("HeapDumpPath", "elsewhere");
        System.out.println(bean.getVMOption("HeapDumpPath"));
    }
}
