//! Reading and writing fields.
//!
//! An instance field is at the op's offset in the object in slot `b`. A static one is named by a
//! [`mirror_operand`](super::moves::mirror_operand). A store takes its value from slot `c`.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::fence;

use tenure_classfile::{Access, FieldType};

use super::moves::{mirror_and_number, mirror_operand};
use super::storage::{Stored, by_storage};
use super::throw_null;
use crate::interpreter::FramePointer;
use crate::interpreter::op::{Handler, Pc, next, produce};
use crate::object::{Place, RawObject};
use crate::{Field, Thread};

/// The field, or `None` if its object is null.
#[inline(always)]
fn locate<const STATIC: bool>(pc: Pc, frame: FramePointer) -> Option<Place> {
    let (object, offset) = if STATIC {
        let (mirror, offset) = mirror_and_number(pc);
        (mirror.get(), offset)
    } else {
        (frame.object(pc.b)?, pc.low())
    };
    // SAFETY: the verifier has shown that the object has the field, and the handler was picked by the field's type.
    Some(unsafe { object.place(offset) })
}

fn get_field<T: Stored, const STATIC: bool, const VOLATILE: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let Some(place) = locate::<STATIC>(pc, frame) else { return throw_null(pc, frame, thread) };
    produce(pc, frame, thread, place.load_ordered::<T>(VOLATILE).widen());
}

fn put_field<T: Stored, const STATIC: bool, const VOLATILE: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let Some(place) = locate::<STATIC>(pc, frame) else { return throw_null(pc, frame, thread) };
    place.store_ordered(T::narrow(frame.get(pc.c)), VOLATILE);
    next(pc, frame, thread);
}

fn put_reference<const STATIC: bool, const VOLATILE: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let Some(place) = locate::<STATIC>(pc, frame) else { return throw_null(pc, frame, thread) };
    thread.mutator().write(place.slot(), frame.object(pc.c));
    if VOLATILE {
        fence(SeqCst);
    }
    next(pc, frame, thread);
}

/// The handler and `wide` that read or write `field`, unless it is a static whose offset is too large for an op.
pub fn access(field: &'static Field, write: bool) -> Option<(Handler, u64)> {
    fn pick<const STATIC: bool, const VOLATILE: bool>(field_type: FieldType<'_>, write: bool) -> Handler {
        match field_type {
            FieldType::Reference(_) if write => put_reference::<STATIC, VOLATILE>,
            _ if write => by_storage!(field_type, T => put_field::<T, STATIC, VOLATILE>),
            _ => by_storage!(field_type, T => get_field::<T, STATIC, VOLATILE>),
        }
    }
    let pick = match (field.is_static(), field.access().contains(Access::VOLATILE)) {
        (false, false) => pick::<false, false>,
        (false, true) => pick::<false, true>,
        (true, false) => pick::<true, false>,
        (true, true) => pick::<true, true>,
    };
    let wide = match field.is_static() {
        true => mirror_operand(field.class().mirror_slot(), field.offset())?,
        false => field.offset().into(),
    };
    Some((pick(field.field_type(), write), wide))
}
