// stress: 1000
// In a layer of its own, a module reaches only what it reads and what is exported to it. The layer then unloads.
import java.lang.module.*;
import java.lang.ref.WeakReference;
import java.util.*;

public class ModuleAccess extends Classes {
    static ModuleReference reference(ModuleDescriptor.Builder builder) {
        return new ModuleReference(builder.build(), null) {
            @Override
            public ModuleReader open() { throw new UnsupportedOperationException(); }
        };
    }

    static WeakReference<Object> tryLayer() throws Throwable {
        Map<String, ModuleReference> modules = Map.of(
            "library", reference(ModuleDescriptor.newModule("library").exports("api").exports("friends", Set.of("client")).packages(Set.of("inner"))),
            "client", reference(ModuleDescriptor.newModule("client").requires("library").exports("client")),
            "stranger", reference(ModuleDescriptor.newModule("stranger").exports("stranger")));
        ModuleFinder finder = new ModuleFinder() {
            public Optional<ModuleReference> find(String name) { return Optional.ofNullable(modules.get(name)); }
            public Set<ModuleReference> findAll() { return Set.copyOf(modules.values()); }
        };
        Classes loader = new Classes();
        Configuration graph = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), modules.keySet());
        ModuleLayer.Controller control = ModuleLayer.defineModules(graph, List.of(ModuleLayer.boot()), name -> loader);
        String[] packages = {"api", "friends", "inner"};
        for (String target : packages) loader.add(target + "/Service").answer(ACC_PUBLIC | ACC_STATIC, "get", "reached");
        for (String stage : new String[] {"Before", "After"}) {
            for (String user : new String[] {"client", "stranger", "unnamed"}) {
                for (String target : packages) {
                    loader.add(user + "/" + stage + target).entry(code -> call(code, INVOKESTATIC, target + "/Service", "get"));
                    show(stage + ": " + user + " uses " + target, () -> loader.run(user + "." + stage + target));
                }
            }
            Module library = control.layer().findModule("library").get(), stranger = control.layer().findModule("stranger").get();
            control.addReads(stranger, library).addExports(library, "inner", stranger).addOpens(library, "friends", loader.getUnnamedModule());
        }
        show("an earlier failure", () -> loader.run("stranger.Beforeapi"));
        show("module", () -> loader.loadClass("api.Service").getModule());
        return new WeakReference<>(loader);
    }

    public static void main(String[] args) throws Throwable {
        WeakReference<Object> loader = tryLayer();
        System.gc();
        System.out.println("unloaded: " + loader.refersTo(null));
    }
}
