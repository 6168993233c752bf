//! From the shape index in an object's header to its class.

use tenure_gc::ShapeId;

use super::{Class, OnceRef};

/// One entry for each value of the header's 22 bits. Pages that no shape reaches are never touched.
static CLASSES: [OnceRef<Class>; ShapeId::LIMIT as usize] = [const { OnceRef::new() }; ShapeId::LIMIT as usize];

/// Records that objects of `shape` are instances of `class`. A mirror with statics has a shape of its own, so several
/// shapes can lead to `java.lang.Class`.
pub(crate) fn bind_shape(shape: ShapeId, class: &'static Class) {
    CLASSES[shape.index() as usize].replace(class);
}

/// The class of the objects of `shape`.
#[inline(always)]
pub(crate) fn class_of_shape(shape: ShapeId) -> &'static Class {
    // SAFETY: a shape is bound before the first object of that shape is allocated.
    unsafe { CLASSES[shape.index() as usize % CLASSES.len()].get().unwrap_unchecked() }
}

/// The class of the objects of `shape`, if that is in use.
pub(super) fn bound_class(shape: ShapeId) -> Option<&'static Class> {
    CLASSES[shape.index() as usize].get()
}

/// Forgets the class of a shape that is being released.
pub(super) fn unbind_shape(shape: ShapeId) {
    CLASSES[shape.index() as usize].clear();
}

pub(crate) fn shape_table_address() -> usize {
    CLASSES.as_ptr() as usize
}
