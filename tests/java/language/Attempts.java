// A case that prints the result of each thing that it tries, or the class of what that throws.
class Attempts {
    interface Action {
        Object run() throws Throwable;
    }

    static void attempt(String what, Action action) {
        Object result;
        try {
            result = action.run();
        } catch (Throwable thrown) {
            result = thrown.getClass().getName();
        }
        System.out.println(what + ": " + result);
    }
}
