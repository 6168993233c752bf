// flags: -Xbatch
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Field;
import java.util.function.IntSupplier;

// The fields that javac makes for an inner class are final, and reflection can set them all the same.
public class FinalsThatReflectionSets {
    static final IntSupplier INNER = new FinalsThatReflectionSets(1).capturing(10);
    static final IntSupplier SECOND = new FinalsThatReflectionSets(3).new Second();

    class Second implements IntSupplier {
        public int getAsInt() { return number; }
    }

    final int number;

    FinalsThatReflectionSets(int number) { this.number = number; }

    IntSupplier capturing(int captured) {
        return new IntSupplier() {
            public int getAsInt() { return number + captured; }
        };
    }

    static int read() { return INNER.getAsInt(); }

    static int readSecond() { return SECOND.getAsInt(); }

    static void setAndRead(String name, Object value) throws Exception {
        for (int i = 0; i < 50_000; i++) read();
        Field field = INNER.getClass().getDeclaredField(name);
        field.setAccessible(true);
        field.set(INNER, value);
        System.out.println(read());
    }

    public static void main(String[] args) throws Throwable {
        setAndRead("this$0", new FinalsThatReflectionSets(2));
        setAndRead("val$captured", 20);

        for (int i = 0; i < 50_000; i++) readSecond();
        Field field = Second.class.getDeclaredField("this$0");
        field.setAccessible(true);
        MethodHandles.lookup().unreflectSetter(field).invoke(SECOND, new FinalsThatReflectionSets(4));
        System.out.println(readSecond());
    }
}
