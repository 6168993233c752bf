//! What `java.lang.ScopedValue` keeps with the VM: each thread's cache, and the bindings that are on its stack.

use tenure_vm::{Frame, Handle, Java, KnownField, NativeTable, Thread, natives};

use crate::natives::{ObjectField, nothing};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Thread" {
        "scopedValueCache" "()[Ljava/lang/Object;" => cache,
        "setScopedValueCache" "([Ljava/lang/Object;)V" => set_cache,
        "findScopedValueBindings" "()Ljava/lang/Object;" => find_bindings,
        "ensureMaterializedForStackWalk" "(Ljava/lang/Object;)V" => nothing,
    }
};

const THREAD: &str = "java/lang/Thread";
pub(super) static CACHE: ObjectField = KnownField::new(THREAD, "scopedValueCache");
pub(super) static BINDINGS: ObjectField = KnownField::new(THREAD, "scopedValueBindings");

/// The field to inject for the cache.
pub(super) const FIELD: (&str, &str, &str) = (THREAD, "scopedValueCache", "[Ljava/lang/Object;");

fn cache(thread: &mut Thread) -> Java<Option<Handle>> {
    Ok(thread.object().and_then(|object| thread.get(object, &CACHE)))
}

fn set_cache(thread: &mut Thread, cache: Option<Handle>) -> Java<()> {
    thread.object().inspect(|&object| thread.set(object, &CACHE, cache));
    Ok(())
}

/// The first parameter of the innermost `runWith`, which keeps that reachable until it returns.
fn find_bindings(thread: &mut Thread) -> Java<Option<Handle>> {
    let binds = |frame: Frame| {
        let class = frame.method.class();
        frame.method.name() == "runWith"
            && (class.is_boot_class(THREAD) || class.is_boot_class("java/lang/ScopedValue$Carrier"))
    };
    let depth = thread.frames().position(binds);
    Ok(depth.and_then(|depth| thread.local_references(depth, [1])).and_then(|[bindings]| bindings))
}
