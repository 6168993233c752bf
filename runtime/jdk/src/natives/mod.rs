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
use tenure_vm::{Class, Handle, Java, KnownClass, KnownField, Method, NativeFn, NativeTable, Thread};

pub(crate) use self::reflect::call::instantiate;
pub(crate) use self::reflect::members::{field_behind, method_behind, reflect_field, reflect_method};
pub(crate) use self::runtime::{monotonic_nanos, processors, read_clock, vm_arguments, wall_clock};
pub(crate) use self::stack_trace::elements as trace_elements;
pub(crate) use self::thread::live_threads;
pub use self::unsafe_access::unsafe_memory;
use crate::management;
use crate::observer::OBSERVER;
use crate::release::{Release, release};

/// A field that holds a reference.
pub(crate) type ObjectField = KnownField<Option<Handle>>;

static TABLES: &[NativeTable] = &[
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

fn classes(release: &Release) -> impl Iterator<Item = <NativeTable as IntoIterator>::Item> {
    let tables = TABLES.iter().chain(release.natives).chain(management::TABLES);
    tables.copied().chain(OBSERVER.get().map(|it| it.natives())).flatten()
}

/// The built-in function behind a native method, if there is one.
pub fn find(method: &Method) -> Option<NativeFn> {
    let class = Some(method.class()).filter(|class| class.loader().is_boot())?;
    let classes = classes(release()).filter(|(name, _)| name.as_bytes() == class.name().as_bytes());
    let mut rows = classes.flat_map(|(_, rows)| *rows);
    let row = rows.find(|(name, descriptor, _)| method.name() == *name && method.descriptor() == *descriptor);
    row.map(|row| row.2).or_else(|| management::refusal(class))
}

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

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use tenure_classfile::{Access, Checks, ClassFile, Image};

    use super::*;

    #[test]
    fn every_row_names_a_native_method_of_the_jdk_once() {
        let others = std::env::var_os("TENURE_TEST_JDKS").unwrap_or_default();
        let others = std::env::split_paths(&others).filter(|home| !home.as_os_str().is_empty());
        others.map(Some).chain([None]).for_each(|home| check_rows(&crate::find_jdk(home.as_deref()).unwrap()));
    }

    fn check_rows(jdk: &crate::Installation) {
        let image = Image::open(jdk.home.join("lib/modules")).unwrap();
        let mut seen = HashSet::new();
        for (class, rows) in classes(jdk.release) {
            let (_, bytes) = image.find_class(Utf8::new(class.as_bytes())).unwrap().expect(class);
            let file = ClassFile::parse(bytes, Checks::Trusted).unwrap();
            for (name, descriptor, _) in *rows {
                let method =
                    file.methods.iter().find(|method| method.name == *name && method.descriptor == *descriptor);
                assert!(
                    method.is_some_and(|method| method.access.contains(Access::NATIVE)),
                    "JDK {} has no native {class}.{name}{descriptor}",
                    jdk.version
                );
                assert!(seen.insert((class, name, descriptor)), "{class}.{name}{descriptor} has two rows");
            }
        }
    }
}
