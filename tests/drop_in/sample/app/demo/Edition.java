package demo;

class Edition {
    static String name() { return "base"; }
}
