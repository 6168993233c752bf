import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

// A hidden class is not the class whose name its file has, and a nest whose host cannot be loaded is no nest.
public class HiddenAndNested extends Classes {
    static class Twin {
        long value = 7;
    }

    static final String TWIN = "HiddenAndNested$Twin", DESCRIPTOR = "L" + TWIN + ";";

    static Object runHiddenTwin(Consumer<MethodVisitor> body) throws Throwable {
        Draft draft = new Draft(V17, ACC_PUBLIC | ACC_SUPER, TWIN, OBJECT).constructor().entry(body);
        draft.answer(ACC_PUBLIC, "own", "its own method");
        try {
            return MethodHandles.lookup().defineHiddenClass(draft.toByteArray(), true).lookupClass().getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static sealed class Sealed permits Permitted {}

    static final class Permitted extends Sealed {}

    static Class<?> parentOfHidden(String name, String parent) throws Throwable {
        Draft draft = new Draft(V17, ACC_FINAL | ACC_SUPER, name, parent);
        return MethodHandles.lookup().defineHiddenClass(draft.toByteArray(), true).lookupClass().getSuperclass();
    }

    public static Twin real() {
        return new Twin();
    }

    public static Object read(Twin twin) {
        return twin.value;
    }

    static Object hostDespite(Throwable trouble) throws Throwable {
        Classes classes = new Classes() {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (!name.equals("Host")) return super.loadClass(name, resolve);
                if (trouble instanceof Error error) throw error;
                throw (RuntimeException) trouble;
            }
        };
        classes.add("Member").visitNestHost("Host");
        return classes.loadClass("Member").getNestHost();
    }

    public static void main(String[] args) throws Throwable {
        String self = "HiddenAndNested", read = "(" + DESCRIPTOR + ")Ljava/lang/Object;";
        show("a hidden class uses itself", () -> runHiddenTwin(code -> {
            create(code, TWIN);
            call(code, INVOKEVIRTUAL, TWIN, "own");
        }));
        show("it passes its namesake on", () -> runHiddenTwin(code -> {
            code.visitMethodInsn(INVOKESTATIC, self, "real", "()" + DESCRIPTOR, false);
            code.visitMethodInsn(INVOKESTATIC, self, "read", read, false);
        }));
        show("it passes for its namesake", () -> runHiddenTwin(code -> {
            create(code, TWIN);
            code.visitMethodInsn(INVOKESTATIC, self, "read", read, false);
        }));
        show("its namesake passes for it", () -> runHiddenTwin(code -> {
            code.visitMethodInsn(INVOKESTATIC, self, "real", "()" + DESCRIPTOR, false);
            call(code, INVOKEVIRTUAL, TWIN, "own");
        }));
        show("it takes its namesake's permit", () -> parentOfHidden(self + "$Permitted", self + "$Sealed"));

        show("the host's loader throws", () -> hostDespite(new IllegalStateException()));
        show("the host's loader overflows", () -> hostDespite(new StackOverflowError()));

        try (FileChannel empty = FileChannel.open(Files.createFile(Path.of("Empty.class")))) {
            var mapped = empty.map(FileChannel.MapMode.READ_ONLY, 0, 0);
            show("an empty mapped file", () -> new HiddenAndNested().defineClass("Empty", mapped, (ProtectionDomain) null));
        }
    }
}
