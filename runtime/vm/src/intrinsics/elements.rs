//! The content of an intrinsic's arguments.
//!
//! SAFETY, for all here: the descriptor of an intrinsic gives the type of each argument, the caller names that type, and
//! an intrinsic reaches no safepoint.

use tenure_gc::ObjRef;

use crate::object::RawObject;
use crate::{Handle, KnownField};

pub(super) type ObjectField = KnownField<Option<Handle>>;

#[inline(always)]
pub(super) fn elements<'a, T>(array: ObjRef) -> &'a mut [T] {
    // SAFETY: see above.
    unsafe { array.elements() }
}

/// The `count` elements from `from` on, if it has them.
#[inline(always)]
pub(super) fn part<'a, T>(array: ObjRef, from: i32, count: i32) -> Option<&'a mut [T]> {
    elements(array).get_mut(from as usize..)?.get_mut(..count as usize)
}

/// The elements from `from` up to `to`, if it has them.
#[inline(always)]
pub(super) fn between<'a, T>(array: ObjRef, from: i32, to: i32) -> Option<&'a mut [T]> {
    elements(array).get_mut(from as usize..to as usize)
}

/// The `N` elements from `from` on, if it has them.
#[inline(always)]
pub(super) fn chunk<'a, T, const N: usize>(array: ObjRef, from: i32) -> Option<&'a mut [T; N]> {
    elements(array).get_mut(from as usize..)?.first_chunk_mut()
}

/// What a field of `object` refers to.
#[inline(always)]
pub(super) fn follow(object: ObjRef, field: &ObjectField) -> Option<ObjRef> {
    // SAFETY: see above.
    unsafe { object.load(field.field().offset()) }
}
