// What the cases of this folder share.
class Case {
    static final int MB = 1 << 20;
    static volatile Object sink;

    // It joins no strings, which would load classes and fill the heap.
    static void say(String what, Object value) {
        System.out.print(what);
        System.out.print(": ");
        System.out.println(value);
    }
}
