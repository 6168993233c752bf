// flags: -XX:MaxDirectMemorySize=8m
// stress: 60
import java.nio.ByteBuffer;
import java.util.ArrayList;

public class FillDirectMemory {
    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) ByteBuffer.allocateDirect(1 << 20);
        System.out.println("allocated and dropped 100 MB");
        ArrayList<ByteBuffer> kept = new ArrayList<>();
        try {
            while (true) kept.add(ByteBuffer.allocateDirect(1 << 20));
        } catch (OutOfMemoryError e) {
            System.out.println(e);
        }
    }
}
