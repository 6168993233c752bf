//! The content of an intrinsic's arguments.
//!
//! SAFETY, for all here: the descriptor of an intrinsic gives the type of each argument, the caller names that type, and
//! an intrinsic reaches no safepoint. One that writes has ruled out that it reads the same elements through another slice.

use tenure_gc::ObjRef;

use crate::object::RawObject;
use crate::{Handle, KnownField};

pub(super) type ObjectField = KnownField<Option<Handle>>;

#[inline(always)]
pub(super) fn elements<'a, T>(array: ObjRef) -> &'a [T] {
    // SAFETY: see above.
    unsafe { &*array.raw_elements() }
}

/// The `count` elements from `from` on, if it has them.
#[inline(always)]
pub(super) fn part<'a, T>(array: ObjRef, from: i32, count: i32) -> Option<&'a [T]> {
    elements(array).get(from as usize..)?.get(..count as usize)
}

/// The elements from `from` up to `to`, if it has them.
#[inline(always)]
pub(super) fn between<'a, T>(array: ObjRef, from: i32, to: i32) -> Option<&'a [T]> {
    elements(array).get(from as usize..to as usize)
}

/// The `N` elements from `from` on, if it has them.
#[inline(always)]
pub(super) fn chunk<'a, T, const N: usize>(array: ObjRef, from: i32) -> Option<&'a [T; N]> {
    part(array, from, N as i32)?.first_chunk()
}

/// As [`part`], for writing.
#[inline(always)]
pub(super) fn part_mut<'a, T>(array: ObjRef, from: i32, count: i32) -> Option<&'a mut [T]> {
    // SAFETY: see above.
    unsafe { array.elements() }.get_mut(from as usize..)?.get_mut(..count as usize)
}

/// As [`chunk`], for writing.
#[inline(always)]
pub(super) fn chunk_mut<'a, T, const N: usize>(array: ObjRef, from: i32) -> Option<&'a mut [T; N]> {
    part_mut(array, from, N as i32)?.first_chunk_mut()
}

/// What a field of `object` refers to.
#[inline(always)]
pub(super) fn follow(object: ObjRef, field: &ObjectField) -> Option<ObjRef> {
    // SAFETY: see above.
    unsafe { object.load(field.field().offset()) }
}
