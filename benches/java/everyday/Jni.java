package everyday;

import java.io.File;

// Calls to and from `jni.c`, whose library is beside the classes.
public class Jni {
    static {
        System.load(new File(System.getProperty("java.class.path"), "libeveryday.so").getAbsolutePath());
    }

    int total;

    static native int add(int left, int right);

    static native int sum(int[] numbers);

    static native String echo(String text);

    native void callBack(int count);

    void accept(int number) { total += number; }

    public static long calls(int round) {
        int sum = round;
        for (int i = 0; i < 2000; i++) sum = add(sum, i);
        return sum;
    }

    public static long arrays(int round) {
        int[] numbers = {round, 1, 2, 3, 4, 5, 6, 7};
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += sum(numbers);
        return sum;
    }

    public static long strings(int round) {
        long sum = 0;
        for (int i = 0; i < 300; i++) sum += echo("a line of ordinary length").charAt(round);
        return sum;
    }

    public static long callbacks(int round) {
        Jni receiver = new Jni();
        receiver.callBack(500 + round);
        return receiver.total;
    }
}
