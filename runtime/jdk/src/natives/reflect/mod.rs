//! `java.lang.reflect`.

pub(super) mod array;
pub(crate) mod call;
pub(super) mod constant_pool;
mod convert;
pub(crate) mod members;

use tenure_classfile::Attributes;
use tenure_vm::{Class, Handle, Java, Thread};

/// The content of an attribute of `class` or of one of its members, as a `byte[]` for the class library to parse.
pub(super) fn attribute_bytes(
    thread: &mut Thread,
    class: &Class,
    attributes: Attributes<'_>,
    name: &str,
) -> Java<Option<Handle>> {
    attributes.find(class.constants(), name).map(|bytes| thread.new_primitive_array(bytes)).transpose()
}
