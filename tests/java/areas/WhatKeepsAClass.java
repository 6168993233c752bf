// stress: 1000
// Each way of reaching a class keeps it usable, and when that goes so does the class, with what was generated for it.
import java.lang.invoke.*;
import java.lang.management.ManagementFactory;
import java.lang.ref.*;
import java.lang.reflect.*;
import java.util.function.*;

public class WhatKeepsAClass {
    public interface Service { Object serve(); }
    public static class Guest implements Service, Supplier<Object> {
        static Object kept = "kept";
        public Object serve() { return (Supplier<Object>) () -> kept; }
        public Object get() { return new Throwable(); }
        public static Object lookup() { return MethodHandles.lookup(); }
        public static Object collect() { System.gc(); return kept; }
    }
    public static class Secret {
        public static Object lookup() { return MethodHandles.lookup(); }
    }
    interface Holder { Object from(Class<?> guest) throws Throwable; }
    interface Use { Object of(Object pin) throws Throwable; }

    static Object pin;

    static byte[] bytes(String name) throws Exception {
        try (var in = ClassLoader.getSystemResourceAsStream("WhatKeepsAClass$" + name + ".class")) { return in.readAllBytes(); }
    }

    static class Loader extends ClassLoader {
        Loader(ClassLoader parent) { super(parent); }
        Class<?> define(byte[] code) { return defineClass(null, code, 0, code.length); }
    }

    static Class<?> guest() throws Exception {
        return new Loader(ClassLoader.getSystemClassLoader()).define(bytes("Guest"));
    }

    // Phantom, because a class that a finalizer can still reach must stay.
    static boolean gone(Reference<?> reference) throws Exception {
        for (int i = 0; i < 3 && !reference.refersTo(null); i++) System.gc();
        // Other classes take the memory of any that went too early.
        for (int i = 0; i < 20; i++) guest();
        return reference.refersTo(null);
    }

    static Reference<?> hold(Holder origin, Holder holder) throws Throwable {
        Class<?> subject = (Class<?>) origin.from(null);
        pin = holder.from(subject);
        return new PhantomReference<>(subject, null);
    }

    static void check(String what, Holder origin, Holder holder, Use use) throws Throwable {
        Reference<?> reference = hold(origin, holder);
        System.out.print(what + ": " + (gone(reference) ? "gone" : "stays") + ", " + use.of(pin));
        pin = null;
        System.out.println(", then " + (gone(reference) ? "gone" : "stays"));
    }

    static void check(String what, Holder holder, Use use) throws Throwable {
        check(what, none -> guest(), holder, use);
    }

    static Class<?> hidden(Object lookup, MethodHandles.Lookup.ClassOption... options) throws Exception {
        return ((MethodHandles.Lookup) lookup).defineHiddenClass(bytes("Secret"), true, options).lookupClass();
    }

    public static void main(String[] args) throws Throwable {
        check("empty array", c -> Array.newInstance(c, 0, 0), pin -> pin.getClass().getName());
        check("lambda", c -> ((Service) c.getConstructor().newInstance()).serve(), pin -> ((Supplier<?>) pin).get());
        check("stack trace", c -> ((Supplier<?>) c.getConstructor().newInstance()).get(), pin -> ((Throwable) pin).getStackTrace()[0].getMethodName());
        check("generated accessor", c -> {
            Method method = c.getMethod("lookup");
            for (int i = 0; i < 40; i++) method.invoke(null);
            return method;
        }, pin -> ((Method) pin).invoke(null));
        check("proxy", c -> Proxy.newProxyInstance(c.getClassLoader(), new Class<?>[] {Service.class}, (p, m, a) -> "served"), pin -> ((Service) pin).serve());
        check("child loader", c -> new Loader(c.getClassLoader()), pin -> ((Loader) pin).loadClass("WhatKeepsAClass$Guest").getName());
        check("initiating loader", c -> {
            Class<?>[] once = {c};
            ClassLoader borrower = new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) { return once[0]; }
            };
            Class.forName(c.getName(), false, borrower);
            once[0] = null;
            return borrower;
        }, pin -> Class.forName("WhatKeepsAClass$Guest", true, (ClassLoader) pin).getName());
        check("class value", c -> {
            ClassValue<Object> value = new ClassValue<>() { protected Object computeValue(Class<?> type) { return type; } };
            value.get(c);
            return value;
        }, pin -> "unused");
        check("running frame", c -> c.getMethod("collect").invoke(null), pin -> pin);
        check("hidden class", none -> hidden(MethodHandles.lookup()), c -> c.getConstructor().newInstance(), pin -> pin.getClass().isHidden());
        check("array of a hidden class", none -> hidden(MethodHandles.lookup()), c -> Array.newInstance(c, 1), pin -> pin.getClass().componentType().isHidden());
        check("strong hidden class", none -> hidden(MethodHandles.lookup(), MethodHandles.Lookup.ClassOption.STRONG), c -> null, pin -> "unused");
        check("hidden host of a nest", none -> hidden(MethodHandles.lookup()), c -> hidden(c.getMethod("lookup").invoke(null), MethodHandles.Lookup.ClassOption.NESTMATE),
            pin -> ((Class<?>) pin).getNestHost().getName().split("/")[0]);
        var counts = ManagementFactory.getClassLoadingMXBean();
        System.out.println("most are unloaded: " + (counts.getUnloadedClassCount() > 400));
    }
}
