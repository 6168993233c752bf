package everyday;

import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

// Reflection, handles and class loading.
public class Reflection {
    @Retention(RetentionPolicy.RUNTIME)
    @interface Weight {
        int value();
    }

    @Weight(7)
    public static class Bean implements IntUnaryOperator {
        public int size = 3;

        public int applyAsInt(int x) { return x + size; }
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final Class<?>[] CLASSES = {String.class, Bean.class, int[].class, List.class, ArrayList.class, int.class};
    static final Object[] OBJECTS = {"text", new Bean(), new int[1], List.of(), 5};
    static final MethodHandle APPLY;
    static final VarHandle SIZE;
    static MethodHandle changeable;

    static {
        try {
            APPLY = MethodHandles.lookup().findVirtual(Bean.class, "applyAsInt", MethodType.methodType(int.class, int.class));
            SIZE = MethodHandles.lookup().findVarHandle(Bean.class, "size", int.class);
            changeable = MethodHandles.insertArguments(APPLY, 0, new Bean());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static long invoke(int round) throws Exception {
        Method method = Bean.class.getMethod("applyAsInt", int.class);
        long sum = 0;
        for (int i = 0; i < 2000; i++) sum += (int) method.invoke(OBJECTS[1], i + round);
        return sum;
    }

    public static long fields(int round) throws Exception {
        Field field = Bean.class.getField("size");
        Bean bean = new Bean();
        for (int i = 0; i < 2000; i++) field.set(bean, (int) field.get(bean) + round);
        return bean.size;
    }

    public static long construct(int round) throws Exception {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += Bean.class.getConstructor().newInstance().size;
        return sum;
    }

    public static long classQueries(int round) {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            Class<?> type = CLASSES[(i + round) % CLASSES.length];
            sum += Modifier.isFinal(type.getModifiers()) ? 1 : type.getSimpleName().length();
            if (type.isArray() || type.isInterface() || type.isPrimitive() || type.getSuperclass() == Object.class) sum++;
        }
        return sum;
    }

    public static long typeTests(int round) {
        long sum = 0;
        for (int i = 0; i < 2000; i++) {
            Class<?> type = CLASSES[(i + round) % CLASSES.length];
            Object object = OBJECTS[i % OBJECTS.length];
            if (type.isInstance(object)) sum++;
            if (type.isAssignableFrom(object.getClass())) sum += 2;
        }
        return sum;
    }

    public static long arrays(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += Array.getLength(Array.newInstance(CLASSES[i % CLASSES.length], round + 1));
        return sum;
    }

    public static long annotations(int round) {
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += Bean.class.getAnnotation(Weight.class).value();
        return sum;
    }

    public static long proxies(int round) {
        var proxy = (IntUnaryOperator) Proxy.newProxyInstance(Bean.class.getClassLoader(), new Class<?>[] {IntUnaryOperator.class},
            (self, method, arguments) -> method.invoke(OBJECTS[1], arguments));
        long sum = 0;
        for (int i = 0; i < 2000; i++) sum += proxy.applyAsInt(i + round);
        return sum;
    }

    public static long constantHandles(int round) throws Throwable {
        Bean bean = new Bean();
        long sum = 0;
        for (int i = 0; i < 5000; i++) sum += (int) APPLY.invokeExact(bean, i) + (int) SIZE.getAndAdd(bean, round);
        return sum;
    }

    public static long variableHandles(int round) throws Throwable {
        long sum = 0;
        for (int i = 0; i < 3000; i++) sum += (int) changeable.invokeExact(i) + (long) changeable.invoke(round);
        return sum;
    }

    public static long forName(int round) throws Exception {
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += Class.forName(CLASSES[(i + round) % 5].getName()).getName().length();
        return sum;
    }

    public static long defineClasses(int round) throws Exception {
        try (InputStream file = Bean.class.getResourceAsStream("Reflection$Bean.class")) {
            byte[] bytes = file.readAllBytes();
            long sum = 0;
            for (int i = 0; i < 5; i++) sum += ((IntUnaryOperator) new Loader().define(bytes).getConstructor().newInstance()).applyAsInt(round);
            return sum;
        }
    }
}
