//! Calls and returns.
//!
//! The callee's frame begins at the caller's slot `d`. A call op copies the first `FUSED` arguments there itself, from
//! slots `b` and `c`; the ops before it have put the others in place. The callee returns its result to slot `a`.

use tenure_classfile::{FieldType, Kind};
use tenure_gc::ObjRef;

use super::must_stop;
use super::storage::{Stored, by_storage};
use crate::interpreter::op::{Handler, Pc, jump, next};
use crate::interpreter::quicken::call_slowly;
use crate::interpreter::unwind::{abandon_frame, slow_path};
use crate::interpreter::{FramePointer, Position, is_profiled};
use crate::intrinsics::Intrinsic;
use crate::linking::LinkedCall;
use crate::method_area::Selector;
use crate::object::{RawObject, resolved_reference};
use crate::{Method, Thread};

/// How many of the arguments of these kinds a call op copies itself.
pub fn fused_arguments(kinds: impl Iterator<Item = Kind>) -> usize {
    kinds.take(2).take_while(|kind| kind.slots() == 1).count()
}

/// How a call finds its method, and what the op's `wide` holds for that.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Dispatch {
    /// It has not been resolved.
    Unresolved,
    /// The method.
    Static,
    /// The method, which needs a receiver.
    Direct,
    /// The index in the receiver's vtable.
    Virtual,
    /// The [`Selector`].
    Interface,
    /// The [`LinkedCall`].
    Linked,
    /// The [`Intrinsic`] that stands in for the method.
    Intrinsic,
}

pub fn call(dispatch: Dispatch, fused: usize) -> Handler {
    macro_rules! fusing {
        ($handler:ident $(, $profiled:literal)?) => {
            [$handler::<0 $(, $profiled)?> as Handler, $handler::<1 $(, $profiled)?>, $handler::<2 $(, $profiled)?>][fused]
        };
    }
    match dispatch {
        Dispatch::Unresolved => fusing!(call_unresolved),
        Dispatch::Static => fusing!(call_static),
        Dispatch::Direct => fusing!(call_direct),
        Dispatch::Virtual if is_profiled() => fusing!(call_virtual, true),
        Dispatch::Virtual => fusing!(call_virtual, false),
        Dispatch::Interface if is_profiled() => fusing!(call_interface, true),
        Dispatch::Interface => fusing!(call_interface, false),
        Dispatch::Linked => fusing!(call_linked),
        Dispatch::Intrinsic => fusing!(call_intrinsic),
    }
}

/// Completes the callee's arguments, and returns its frame with the first argument.
#[inline(always)]
fn pass_arguments<const FUSED: usize>(pc: Pc, frame: FramePointer) -> (FramePointer, Option<ObjRef>) {
    let callee = frame.offset(pc.d);
    let (first, second) = (frame.object(pc.b), frame.get::<u32>(pc.c));
    if FUSED > 0 {
        callee.set(0, ObjRef::encode(first));
    }
    if FUSED > 1 {
        callee.set(1, second);
    }
    (callee, first)
}

/// Starts `method` in `callee`, or lets the slow path find out why there is none.
#[inline(always)]
fn enter(pc: Pc, frame: FramePointer, thread: &mut Thread, callee: FramePointer, method: Option<&'static Method>) {
    let Some(method) = method else { return call_slowly(pc, frame, thread) };
    let entry = Pc::entry_of(method);
    callee.begin(method, Position { pc, frame });
    if must_stop(callee, thread) { stop_at_entry(entry, callee, thread) } else { jump(entry, callee, thread) }
}

/// Deals with a new frame that is past the stack's limit, or that has met a safepoint request.
#[cold]
#[inline(never)]
pub fn stop_at_entry(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| check_entry(thread, here, 0));
}

/// Polls in a frame that has not begun to run, or throws if its first `slots` do not fit on the stack.
pub fn check_entry(thread: &mut Thread, entry: Position, slots: u16) -> crate::Java<Position> {
    thread.record().stack.save(entry);
    if entry.frame.offset(slots).address() >= thread.mutator().stack_limit() {
        abandon_frame(thread, entry.frame);
        return Err(thread.throw_stack_overflow());
    }
    if thread.has_faulted() {
        abandon_frame(thread, entry.frame);
        thread.check_faults()?;
    }
    thread.mutator_mut().poll();
    Ok(entry)
}

fn call_unresolved<const FUSED: usize>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    pass_arguments::<FUSED>(pc, frame);
    call_slowly(pc, frame, thread);
}

fn call_static<const FUSED: usize>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (callee, _) = pass_arguments::<FUSED>(pc, frame);
    // SAFETY: see `Dispatch`.
    enter(pc, frame, thread, callee, Some(unsafe { pc.target() }));
}

fn call_direct<const FUSED: usize>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (callee, receiver) = pass_arguments::<FUSED>(pc, frame);
    // SAFETY: see `Dispatch`.
    enter(pc, frame, thread, callee, receiver.map(|_| unsafe { pc.target() }));
}

fn call_virtual<const FUSED: usize, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (callee, receiver) = pass_arguments::<FUSED>(pc, frame);
    if PROFILED {
        pc.profile.see(receiver);
    }
    let method = receiver.and_then(|receiver| receiver.class().vtable.get(pc.low::<u32>() as usize).copied());
    enter(pc, frame, thread, callee, method);
}

fn call_interface<const FUSED: usize, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (callee, receiver) = pass_arguments::<FUSED>(pc, frame);
    if PROFILED {
        pc.profile.see(receiver);
    }
    // SAFETY: see `Dispatch`.
    let selector = unsafe { pc.target::<Selector>() };
    enter(pc, frame, thread, callee, receiver.and_then(|receiver| receiver.class().selections.get(selector)));
}

fn call_linked<const FUSED: usize>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (callee, _) = pass_arguments::<FUSED>(pc, frame);
    // SAFETY: see `Dispatch`.
    enter(pc, frame, thread, callee, pass_appendix(unsafe { pc.target() }, callee));
}

/// Gives the callee of a linked site its last argument, and returns its method.
#[inline(always)]
pub fn pass_appendix(site: &LinkedCall, callee: FramePointer) -> Option<&'static Method> {
    let (method, appendix) = (site.target?, resolved_reference(site.caller.mirror_slot(), site.appendix));
    if appendix.is_some() {
        callee.set(method.argument_slots - 1, ObjRef::encode(appendix));
    }
    Some(method)
}

fn call_intrinsic<const FUSED: usize>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (arguments, _) = pass_arguments::<FUSED>(pc, frame);
    // SAFETY: see `Dispatch`.
    match unsafe { pc.target::<Intrinsic>() }(thread, arguments, frame.offset(pc.a)) {
        true => next(pc, frame, thread),
        false => {
            pc.profile.note_declined();
            call_slowly(pc, frame, thread);
        }
    }
}

/// The handler that returns nothing, or a value of this type: slot `b`, or the op's own if it is a `constant`.
pub fn return_of(result: Option<FieldType<'_>>, constant: bool) -> Handler {
    match result {
        None => return_nothing,
        Some(result) if constant => by_storage!(result, T => return_value::<T, true>),
        Some(result) => by_storage!(result, T => return_value::<T, false>),
    }
}

#[inline(always)]
pub(super) fn return_nothing(_: Pc, frame: FramePointer, thread: &mut Thread) {
    let caller = frame.caller();
    next(caller.pc, caller.frame, thread);
}

fn return_value<T: Stored, const CONSTANT: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (value, caller) = (T::narrow(if CONSTANT { pc.low() } else { frame.get(pc.b) }), frame.caller());
    caller.frame.set(caller.pc.a, value.widen());
    next(caller.pc, caller.frame, thread);
}
