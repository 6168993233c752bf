// stress: 1000
// Each LinkageError comes when the specification says: from loading, from linking, or from the instruction that needs
// the reference. A reference that has failed fails again, even when it could now succeed.
// HotSpot differs twice: it gives AbstractMethodError for conflicting defaults under invokeinterface, against JVMS 6.5,
// and it drops the cause of a repeated BootstrapMethodError.
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.*;

public class LinkageErrors extends Classes {
    static final String ANSWER = "()Ljava/lang/Object;";
    int users;

    // Initialises a class with this code, which must succeed, and then runs the code twice.
    void use(String what, Consumer<MethodVisitor> body) throws Exception {
        String name = "User" + users++;
        add(name).entry(body);
        Class.forName(name, true, this);
        show(what, () -> run(name));
        show("  again", () -> run(name));
    }

    void load(String what, String name) {
        show(what, () -> loadClass(name));
    }

    void loading() {
        add("Final", OBJECT).answer(ACC_PUBLIC | ACC_FINAL, "fixed", "");
        add(V17, ACC_PUBLIC | ACC_FINAL, "Leaf", OBJECT);
        add(V17, 0, "other/Secret", OBJECT).constructor();
        addInterface("Face");
        add("Sealed").permit("Heir");
        add("Egg", "Hen");
        add("Hen", "Egg");
        addInterface("Loop", "Loop");
        add("Orphan", "Missing");
        add("BelowLeaf", "Leaf");
        add("BelowFace", "Face");
        add("ImplementsClass", OBJECT, "Final");
        add("BelowSecret", "other/Secret");
        add("Overrider", "Final").answer(ACC_PUBLIC, "fixed", "");
        add("Heir", "Sealed");
        add("Stranger", "Sealed");
        add(V17 + Runtime.version().feature() - 17 + 1, ACC_PUBLIC, "Future", OBJECT);
        add(44, ACC_PUBLIC, "Ancient", OBJECT);
        add(V17 | V_PREVIEW, ACC_PUBLIC, "Preview", OBJECT);
        add("Twice").field(0, "a", "I").field(0, "a", "I");
        add("NoCode").method(ACC_PUBLIC, "m", "()V", null);
        add("java/lang/Intruder");
        drafts.put("Alias", drafts.get("Heir"));
        for (String name : "Egg Loop Orphan BelowLeaf BelowFace ImplementsClass BelowSecret Overrider Heir Stranger Future Ancient Preview Twice NoCode java.lang.Intruder Alias".split(" ")) {
            load("load " + name, name);
        }
        show("define twice", () -> define("Heir", drafts.get("Heir").toByteArray()));
    }

    void resolving() throws Exception {
        add("Target").constructor().field(ACC_PUBLIC, "own", "Ljava/lang/Object;").field(ACC_PUBLIC | ACC_STATIC, "shared", "Ljava/lang/Object;")
            .field(ACC_PRIVATE | ACC_STATIC, "hidden", "Ljava/lang/Object;").field(ACC_PUBLIC | ACC_STATIC | ACC_FINAL, "fixed", "Ljava/lang/Object;")
            .answer(ACC_PUBLIC, "own", "own").answer(ACC_PUBLIC | ACC_STATIC, "shared", "shared").answer(ACC_PRIVATE | ACC_STATIC, "hidden", "")
            .method(ACC_PUBLIC | ACC_STATIC | ACC_NATIVE, "foreign", ANSWER, null);
        add("other/Guarded").answer(ACC_PROTECTED | ACC_STATIC, "guarded", "").answer(ACC_STATIC, "local", "");
        add(V17, ACC_PUBLIC | ACC_ABSTRACT, "Abstract", OBJECT).constructor().method(ACC_PUBLIC | ACC_ABSTRACT, "todo", ANSWER, null);
        add("Lazy", "Abstract").constructor();
        add("Bare", "Target");
        use("missing class", code -> create(code, "Missing"));
        use("missing array class", code -> code.visitLdcInsn(Type.getType("[[LMissing;")));
        use("null is cast without resolving", code -> { code.visitInsn(ACONST_NULL); code.visitTypeInsn(CHECKCAST, "Missing"); });
        use("missing field", code -> code.visitFieldInsn(GETSTATIC, "Target", "absent", "Ljava/lang/Object;"));
        use("missing method", code -> call(code, INVOKESTATIC, "Target", "absent"));
        use("inherited constructor", code -> create(code, "Bare"));
        use("instance field as static", code -> code.visitFieldInsn(GETSTATIC, "Target", "own", "Ljava/lang/Object;"));
        use("static field as instance", code -> { create(code, "Target"); code.visitFieldInsn(GETFIELD, "Target", "shared", "Ljava/lang/Object;"); });
        use("instance method as static", code -> call(code, INVOKESTATIC, "Target", "own"));
        use("static method as instance", code -> { create(code, "Target"); call(code, INVOKEVIRTUAL, "Target", "shared"); });
        use("class as interface", code -> { create(code, "Target"); call(code, INVOKEINTERFACE, "Target", "own"); });
        use("interface as class", code -> { code.visitInsn(ACONST_NULL); call(code, INVOKEVIRTUAL, "Face", "own"); });
        use("private field", code -> code.visitFieldInsn(GETSTATIC, "Target", "hidden", "Ljava/lang/Object;"));
        use("private method", code -> call(code, INVOKESTATIC, "Target", "hidden"));
        use("protected method", code -> call(code, INVOKESTATIC, "other/Guarded", "guarded"));
        use("method of another package", code -> call(code, INVOKESTATIC, "other/Guarded", "local"));
        use("class of another package", code -> create(code, "other/Secret"));
        use("class that is not exported", code -> code.visitLdcInsn(Type.getObjectType("jdk/internal/misc/VM")));
        use("store to a final field", code -> { code.visitLdcInsn(""); code.visitInsn(DUP); code.visitFieldInsn(PUTSTATIC, "Target", "fixed", "Ljava/lang/Object;"); });
        use("abstract class", code -> create(code, "Abstract"));
        use("abstract method", code -> { create(code, "Lazy"); call(code, INVOKEVIRTUAL, "Abstract", "todo"); });
        use("native method", code -> call(code, INVOKESTATIC, "Target", "foreign"));
        use("handle of a missing method", code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, "Target", "absent", ANSWER, false)));
        use("handle of a private method", code -> code.visitLdcInsn(new Handle(H_INVOKESTATIC, "Target", "hidden", ANSWER, false)));
        use("type with a missing class", code -> code.visitLdcInsn(Type.getMethodType("()LMissing;")));
        use("bad bootstrap method", code -> code.visitInvokeDynamicInsn("x", ANSWER, new Handle(H_INVOKESTATIC, "Target", "shared", ANSWER, false)));

        use("class that comes late", code -> create(code, "Late"));
        add("Late").constructor().method(ACC_PUBLIC, "toString", "()Ljava/lang/String;", code -> { code.visitLdcInsn("late"); code.visitInsn(ARETURN); });
        show("  once it exists", () -> run("User" + (users - 1)));
        use("  from another class", code -> create(code, "Late"));
    }

    void selecting() throws Exception {
        addInterface("Left").answer(ACC_PUBLIC, "pick", "left");
        addInterface("Right").answer(ACC_PUBLIC, "pick", "right");
        addInterface("Refined", "Left").answer(ACC_PUBLIC, "pick", "refined");
        addInterface("Erased", "Left").method(ACC_PUBLIC | ACC_ABSTRACT, "pick", ANSWER, null);
        add("Torn", OBJECT, "Left", "Right").constructor();
        add("Specific", OBJECT, "Left", "Refined").constructor();
        add("Blank", OBJECT, "Erased").constructor();
        add("Shy", OBJECT, "Left").constructor().answer(0, "pick", "shy");
        add("Unrelated").constructor().answer(ACC_PUBLIC, "pick", "unrelated");
        for (String name : "Torn Specific Blank Shy Unrelated".split(" ")) {
            use("interface call on " + name, code -> { create(code, name); call(code, INVOKEINTERFACE, "Left", "pick"); });
            use("virtual call on " + name, code -> { create(code, name); call(code, INVOKEVIRTUAL, name, "pick"); });
        }
        add("a/Top").constructor().answer(0, "local", "top").entry(code -> { create(code, "b/Middle"); call(code, INVOKEVIRTUAL, "a/Top", "local"); });
        add("b/Middle", "a/Top").constructor().answer(ACC_PUBLIC, "local", "middle");
        add("a/Bottom", "b/Middle").constructor().answer(0, "local", "bottom").entry(code -> { create(code, "a/Bottom"); call(code, INVOKEVIRTUAL, "a/Top", "local"); });
        show("no override across packages", () -> run("a.Top"));
        show("override past another package", () -> run("a.Bottom"));
    }

    void nests() {
        add("Host").answer(ACC_PRIVATE | ACC_STATIC, "secret", "secret").visitNestMember("Member");
        for (String[] claim : new String[][] {{"Member", "Host"}, {"Impostor", "Host"}, {"Homeless", "Missing"}}) {
            Draft draft = add(claim[0]);
            draft.visitNestHost(claim[1]);
            draft.entry(code -> call(code, INVOKESTATIC, "Host", "secret"));
            show("nestmate " + claim[0], () -> run(claim[0]));
            show("  its host", () -> loadClass(claim[0]).getNestHost());
        }
        Classes child = new Classes(this);
        child.add("other/Neighbour").entry(code -> call(code, INVOKESTATIC, "other/Guarded", "local"));
        show("same package name in another loader", () -> child.run("other.Neighbour"));
    }

    void initialising() throws Exception {
        add("Faulty").answer(ACC_PUBLIC | ACC_STATIC, "get", "").method(ACC_STATIC, "<clinit>", "()V", code -> { code.visitInsn(ACONST_NULL); code.visitInsn(ATHROW); });
        add("FaultyHeir", "Faulty").answer(ACC_PUBLIC | ACC_STATIC, "own", "");
        use("class literal does not initialise", code -> code.visitLdcInsn(Type.getObjectType("Faulty")));
        use("failing initialiser", code -> call(code, INVOKESTATIC, "Faulty", "get"));
        use("its subclass", code -> call(code, INVOKESTATIC, "FaultyHeir", "own"));
        add("Unverifiable").answer(ACC_PUBLIC | ACC_STATIC, "get", "").method(ACC_STATIC, "bad", "()I", code -> code.visitInsn(RETURN));
        use("class literal does not link", code -> code.visitLdcInsn(Type.getObjectType("Unverifiable")));
        use("unverifiable class", code -> call(code, INVOKESTATIC, "Unverifiable", "get"));
        add(V1_4, ACC_PUBLIC, "OldInitialiser", OBJECT).field(ACC_STATIC, "value", "Ljava/lang/Object;")
            .method(0, "<clinit>", "()V", code -> { code.visitLdcInsn("ran"); code.visitFieldInsn(PUTSTATIC, "OldInitialiser", "value", "Ljava/lang/Object;"); code.visitInsn(RETURN); })
            .entry(code -> code.visitFieldInsn(GETSTATIC, "OldInitialiser", "value", "Ljava/lang/Object;"));
        show("old initialiser that is not static", () -> run("OldInitialiser"));
    }

    void constraints() {
        add("Token").constructor();
        add("Issuer").constructor().field(ACC_PUBLIC | ACC_STATIC, "token", "[LToken;")
            .method(ACC_PUBLIC, "issue", "()LToken;", code -> { create(code, "Token"); code.visitInsn(ARETURN); });
        Consumer<MethodVisitor> read = code -> code.visitFieldInsn(GETSTATIC, "Issuer", "token", "[LToken;");
        Classes first = new Classes(this), second = new Classes(this), third = new Classes(this);
        for (Classes child : new Classes[] {first, second, third}) {
            child.add("Token");
            child.add("Reader").entry(read);
        }
        show("constraint before either loads", () -> first.run("Reader"));
        show("constraint of a second loader", () -> second.run("Reader"));
        show("  the first loads its own", () -> first.loadClass("Token"));
        show("  the second loads another", () -> second.loadClass("Token"));
        show("  the parent loads another", () -> loadClass("Token"));
        show("a loader without the constraint", () -> third.loadClass("Token"));
        show("  takes it on", () -> third.run("Reader"));
        third.add("Forger", "Issuer").method(ACC_PUBLIC, "issue", "()LToken;", code -> { code.visitInsn(ACONST_NULL); code.visitInsn(ARETURN); });
        show("  loads an override", () -> third.loadClass("Forger"));
        show("  links it", () -> Class.forName("Forger", true, third));
    }

    public static void main(String[] args) throws Exception {
        LinkageErrors cases = new LinkageErrors();
        cases.loading();
        cases.resolving();
        cases.selecting();
        cases.nests();
        cases.initialising();
        cases.constraints();
    }
}
