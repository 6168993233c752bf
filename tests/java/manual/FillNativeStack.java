// flags: -Xss1m
// stress: 1000
// Class.forName is native, and calls back into the loader.
public class FillNativeStack extends ClassLoader {
    @Override
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        return Class.forName(name, false, new FillNativeStack());
    }

    public static void main(String[] args) throws ClassNotFoundException {
        try {
            new FillNativeStack().loadClass("Anything");
        } catch (StackOverflowError e) {
            boolean throughNative = java.util.Arrays.stream(e.getStackTrace()).anyMatch(StackTraceElement::isNativeMethod);
            System.out.println(e + ", through native frames: " + throughNative);
        }
    }
}
