//! Copying between slots, and loading constants.

use tenure_gc::ObjRef;

use crate::Thread;
use crate::interpreter::FramePointer;
use crate::interpreter::op::{Number, Pc, address_of, next, produce};
use crate::object::{RootSlot, resolved_reference};

pub fn nothing(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    next(pc, frame, thread);
}

pub fn copy<T: Number>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    produce(pc, frame, thread, frame.get::<T>(pc.b));
}

/// Copies slot `b` to `a`, and then `d` to `c`.
pub fn copy_two(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    frame.set(pc.a, frame.get::<u32>(pc.b));
    frame.set(pc.c, frame.get::<u32>(pc.d));
    next(pc, frame, thread);
}

pub fn constant<T: Number>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    produce(pc, frame, thread, pc.low::<T>());
}

/// The `wide` that holds a mirror's root and a number, if the number fits.
pub fn mirror_operand(mirror: &'static RootSlot, number: u32) -> Option<u64> {
    u16::try_from(number).ok().map(|number| address_of(mirror) << 16 | u64::from(number))
}

/// Takes apart what [`mirror_operand`] made.
#[inline(always)]
pub(super) fn mirror_and_number(pc: Pc) -> (&'static RootSlot, u32) {
    // SAFETY: the op's class keeps that mirror's class loaded.
    (unsafe { &*((pc.low::<u64>() >> 16) as *const RootSlot) }, pc.low::<u16>().into())
}

/// Loads the mirror of a [`mirror_operand`].
pub fn mirror(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    produce(pc, frame, thread, mirror_and_number(pc).0.get().bits());
}

/// Loads the resolved reference that a [`mirror_operand`] numbers.
pub fn resolved(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (mirror, index) = mirror_and_number(pc);
    produce(pc, frame, thread, ObjRef::encode(resolved_reference(mirror, index)));
}
