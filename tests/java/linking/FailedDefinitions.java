// flags: -XX:MaxMetaspaceSize=16m
// stress: 1000
// A definition that fails leaves nothing in Metaspace, however often a living loader tries it.
import java.util.TreeSet;

public class FailedDefinitions extends Classes {
    public static void main(String[] args) throws Exception {
        Classes loader = new Classes();
        loader.add("Base").answer(ACC_PUBLIC | ACC_FINAL, "fixed", "");
        loader.add("Overrider", "Base").answer(ACC_PUBLIC, "fixed", "");
        loader.add("Orphan", "Missing");
        loader.loadClass("Base");
        for (String name : new String[] {"Base", "Overrider", "Orphan"}) {
            byte[] bytes = loader.drafts.get(name).answer(ACC_PUBLIC, "padding", "x".repeat(60_000)).toByteArray();
            TreeSet<String> errors = new TreeSet<>();
            for (int i = 0; i < 400; i++) {
                try {
                    loader.define(name, bytes);
                } catch (Error e) {
                    errors.add(e.getClass().getSimpleName());
                }
            }
            System.out.println(name + ": " + errors);
        }
    }
}
