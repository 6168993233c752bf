//! The native methods of `java.base` that the VM supplies, written in Rust.
//!
//! Each subject has a table, and a row there wins over whatever libjava offers for the same method. The rows that
//! only some releases have are in [`release`](crate::release). Exceptions and their messages are HotSpot's, since
//! programs and tests depend on them.

mod assertions;
mod callers;
pub(crate) mod class;
pub(crate) mod invoke;
mod loader;
mod module;
pub(crate) mod reference;
pub(crate) mod reflect;
pub(crate) mod runtime;
pub(crate) mod stack_trace;
pub(crate) mod stack_walker;
pub(crate) mod thread;
pub(crate) mod unsafe_access;

use tenure_classfile::{Utf8, Utf8Buf};
use tenure_vm::known::{CLASS, STRING};
use tenure_vm::{Class, Handle, Java, KnownClass, KnownField, NativeTable, Thread};

pub(crate) use self::reflect::call::instantiate;
pub(crate) use self::reflect::members::{field_behind, method_behind, reflect_field, reflect_method};
pub(crate) use self::runtime::processors;
pub(crate) use self::stack_trace::elements as trace_elements;
pub(crate) use self::thread::live_threads;
pub use self::unsafe_access::unsafe_memory;

/// A field that holds a reference.
pub(crate) type ObjectField = KnownField<Option<Handle>>;

pub(crate) static TABLES: &[NativeTable] = &[
    class::NATIVES,
    unsafe_access::NATIVES,
    thread::NATIVES,
    runtime::NATIVES,
    callers::NATIVES,
    assertions::NATIVES,
    loader::NATIVES,
    module::NATIVES,
    reference::NATIVES,
    stack_trace::NATIVES,
    invoke::NATIVES,
    reflect::members::NATIVES,
    reflect::array::NATIVES,
    reflect::constant_pool::NATIVES,
    stack_walker::NATIVES,
];

/// A method that has nothing to do here, such as `registerNatives`.
pub(crate) fn nothing(_: &mut Thread) -> Java<()> {
    Ok(())
}

/// A question whose answer is the same on every run.
pub(crate) fn always<const ANSWER: bool>(_: &mut Thread) -> Java<bool> {
    Ok(ANSWER)
}

/// Initialises `class` and makes an instance, whose fields the caller fills in place of a constructor.
pub(crate) fn blank(thread: &mut Thread, class: &KnownClass) -> Java<Handle> {
    let class = class.get(thread)?;
    thread.initialize(class)?;
    thread.allocate(class)
}

/// A `Class[]`.
pub(crate) fn class_array(thread: &mut Thread, classes: &[&'static Class]) -> Java<Handle> {
    thread.collect_array(&CLASS, classes, |thread, class| Ok(Some(thread.mirror(class))))
}

/// A `String[]`.
pub(crate) fn string_array<T: AsRef<str>>(thread: &mut Thread, texts: &[T]) -> Java<Handle> {
    thread.collect_array(&STRING, texts, |thread, text| thread.new_string(text.as_ref()).map(Some))
}

fn optional_string(thread: &mut Thread, text: Option<&Utf8>) -> Java<Option<Handle>> {
    text.map(|text| thread.intern_utf8(text)).transpose()
}

/// The name of a class or package with slashes in place of its dots.
fn internal_name(thread: &Thread, name: Handle) -> Utf8Buf {
    let mut bytes = thread.string_utf8(name).into_bytes();
    bytes.iter_mut().filter(|byte| **byte == b'.').for_each(|byte| *byte = b'/');
    bytes.into()
}
