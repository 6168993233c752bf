//! What the VM must be told of a class library, because the JDK's releases differ in it.
//!
//! The VM knows no release. Whoever makes it supplies the [`Conventions`] of the library that is to run.

use crate::{Class, Handle, KnownField, KnownMethod, Thread, vm};

/// A field that holds a reference.
type ObjectField = KnownField<Option<Handle>>;

/// The agreements between the VM and one release of the class library.
#[derive(Clone, Copy)]
pub struct Conventions {
    /// The newest major version of class files.
    pub class_version: u16,
    /// Fields to inject besides the VM's own: the class of the boot loader, and the field's name and descriptor.
    pub injected_fields: &'static [(&'static str, &'static str, &'static str)],
    /// Fills what else the library expects in a new mirror, which the class does not know yet.
    pub complete_mirror: fn(&Thread, Handle, &'static Class),
    /// Where a `java.lang.Thread` has its attributes.
    pub thread: &'static ThreadFields,
    /// How dynamic constants and call sites are linked.
    pub linkage: &'static Linkage,
}

/// The fields of a thread that are not always in `java.lang.Thread` itself.
pub struct ThreadFields {
    /// The field that leads to the object which has the next five, unless the thread has them itself.
    pub holder: Option<ObjectField>,
    /// JVMTI's bits for its state.
    pub status: KnownField<i32>,
    /// Its priority.
    pub priority: KnownField<i32>,
    /// Whether it is a daemon.
    pub daemon: KnownField<bool>,
    /// The size of stack that the program asked for, if that is positive.
    pub stack_size: KnownField<i64>,
    /// The `Runnable` that it was given.
    pub task: ObjectField,
    /// Fields of the thread itself that the library can work out again. They are cleared when the stack or the heap runs
    /// out, which may keep a `finally` block from restoring them, and when the thread ends.
    pub caches: &'static [&'static ObjectField],
    /// The superclass of virtual threads, if there are any.
    pub virtual_class: Option<&'static str>,
}

/// The methods of `MethodHandleNatives` that run bootstrap methods.
pub struct Linkage {
    /// `linkCallSite`.
    pub call_site: KnownMethod,
    /// `linkDynamicConstant`.
    pub constant: KnownMethod,
    /// Whether they take the constant's index in the pool, after the caller.
    pub takes_pool_index: bool,
}

/// The conventions of the class library that runs.
pub(crate) fn conventions() -> &'static Conventions {
    vm().options.conventions
}
