//! Work that nearly every program would make the class library do, done once for all runs.
//!
//! It is the same for every program and every session (X1). It initialises no class that reads a system property which
//! a program might set first, or that seeds itself from the clock.

use tenure_vm::{Handle, Java, KnownMethod, Thread, Value};

const FUNCTION: &str = "java/util/function/Function";

/// The classes of `java.util.concurrent` that are slow to initialise, because they make var handles.
const CLASSES: [&str; 9] = [
    "FutureTask",
    "ThreadPoolExecutor",
    "ConcurrentLinkedQueue",
    "LinkedBlockingQueue",
    "atomic.AtomicBoolean",
    "atomic.AtomicReference",
    "atomic.AtomicIntegerArray",
    "locks.LockSupport",
    "locks.ReentrantLock$NonfairSync",
];

/// The shapes of string concatenations, each as a descriptor and a recipe.
const CONCATENATIONS: [(&str, &str); 7] = [
    ("Ljava/lang/Object;", "a\u{1}"),
    ("I", "\u{1}"),
    ("I", "a\u{1}"),
    ("J", "a\u{1}b"),
    ("II", "a\u{1}b\u{1}"),
    ("Ljava/lang/Object;I", "\u{1}a\u{1}"),
    ("Ljava/lang/Object;Ljava/lang/Object;", "a\u{1}b\u{1}c"),
];

/// If any of it fails, as it may in a tiny heap, the runs are only slower.
pub(super) fn warm_up(thread: &mut Thread) {
    thread.scope(|thread| {
        if let Err(throw) = lambdas(thread).and_then(|()| concatenations(thread)).and_then(|()| classes(thread)) {
            thread.discard(throw);
        }
    });
}

fn call(
    thread: &mut Thread,
    [class, name, descriptor]: [&'static str; 3],
    arguments: &[Value],
) -> Java<Option<Handle>> {
    Ok(thread.invoke(&KnownMethod::new(class, name, descriptor), arguments)?.object())
}

/// Links lambdas that capture none, one and two references.
fn lambdas(thread: &mut Thread) -> Java<()> {
    let identity = call(thread, [FUNCTION, "identity", "()Ljava/util/function/Function;"], &[])?.into();
    call(
        thread,
        [FUNCTION, "andThen", "(Ljava/util/function/Function;)Ljava/util/function/Function;"],
        &[identity; 2],
    )?;
    let comparing = ["java/util/Comparator", "comparing", "(Ljava/util/function/Function;)Ljava/util/Comparator;"];
    call(thread, comparing, &[identity]).map(drop)
}

fn concatenations(thread: &mut Thread) -> Java<()> {
    const PARSE: &str = "(Ljava/lang/String;Ljava/lang/ClassLoader;)Ljava/lang/invoke/MethodType;";
    const LINK: &str = "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/invoke/MethodType;\
                        Ljava/lang/String;[Ljava/lang/Object;)Ljava/lang/invoke/CallSite;";
    static LOOKUP: KnownMethod =
        KnownMethod::new("java/lang/invoke/MethodHandles$Lookup", "<init>", "(Ljava/lang/Class;)V");
    let string = tenure_vm::known::STRING.get(thread)?;
    let lookup = thread.construct(&LOOKUP, &[thread.mirror(string).into()])?;
    let constants = thread.new_array_of(&tenure_vm::known::OBJECT, &[])?;
    for (parameters, recipe) in CONCATENATIONS {
        let (descriptor, recipe) =
            (thread.new_string(&format!("({parameters})Ljava/lang/String;"))?, thread.new_string(recipe)?);
        let parse = ["java/lang/invoke/MethodType", "fromMethodDescriptorString", PARSE];
        let shape = call(thread, parse, &[descriptor.into(), Value::NULL])?;
        let link = ["java/lang/invoke/StringConcatFactory", "makeConcatWithConstants", LINK];
        call(thread, link, &[lookup.into(), recipe.into(), shape.into(), recipe.into(), constants.into()])?;
    }
    Ok(())
}

fn classes(thread: &mut Thread) -> Java<()> {
    CLASSES.iter().try_for_each(|name| {
        let name = thread.new_string(&format!("java.util.concurrent.{name}"))?;
        let for_name = ["java/lang/Class", "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;"];
        call(thread, for_name, &[name.into(), true.into(), Value::NULL]).map(drop)
    })
}
