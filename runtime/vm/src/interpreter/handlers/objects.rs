//! Making objects, testing their types, locking them and throwing them. The object is in slot `b`.

use tenure_classfile::Kind;
use tenure_gc::{Bytes, ShapeId};

use super::non_null;
use crate::interpreter::op::{Handler, Pc, halves, next, produce};
use crate::interpreter::unwind::slow_path;
use crate::interpreter::{FramePointer, is_profiled};
use crate::method_area::class_of_shape;
use crate::object::RawObject;
use crate::{Class, ClassKind, Exception, Handle, Java, Thread};

/// The `wide` of [`new`] for a class that can have instances.
pub fn new_operand(class: &Class) -> Option<u64> {
    Some(halves(class.shape?.index() as i32, class.instance_size() as i32))
}

pub fn new(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    // SAFETY: `new_operand` paired the shape with its size, and the reference goes straight into the frame.
    match unsafe { thread.mutator().try_allocate(ShapeId::from_index(pc.low()), Bytes(pc.high() as u32 as usize)) } {
        Some(object) => produce(pc, frame, thread, object.bits()),
        None => new_slowly(pc, frame, thread),
    }
}

#[cold]
#[inline(never)]
fn new_slowly(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let class = class_of_shape(ShapeId::from_index(pc.low()));
    slow_path(pc, frame, thread, |thread, here| Ok(here.with_result(thread.allocate(class)?.into())));
}

/// Runs `work` on the object off the fast path, and goes on to the next op.
#[inline(always)]
fn with_object(pc: Pc, frame: FramePointer, thread: &mut Thread, work: impl FnOnce(&mut Thread, Handle) -> Java<()>) {
    slow_path(pc, frame, thread, |thread, here| match frame.value(pc.b, Kind::Reference).object() {
        Some(object) => work(thread, thread.handle(object.raw())).map(|()| here.after()),
        None => Err(thread.throw_bare(Exception::NullPointer)),
    });
}

/// All that `Object.<init>` does: from now on the object is finalized if its class asks for that.
pub fn constructed(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    #[cold]
    #[inline(never)]
    fn register(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        with_object(pc, frame, thread, Thread::register_finalizer);
    }
    match non_null!(pc, frame, thread, pc.b).class().finalizable {
        false => next(pc, frame, thread),
        true => register(pc, frame, thread),
    }
}

pub fn require_non_null(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    non_null!(pc, frame, thread, pc.b);
    next(pc, frame, thread);
}

const CLASS: u8 = 0;
const INTERFACE: u8 = 1;
const ARRAY: u8 = 2;

/// Whether the object is an instance of the op's target, which is of the sort `TARGET`. `None` for null.
#[inline(always)]
fn is_instance<const TARGET: u8, const PROFILED: bool>(pc: Pc, frame: FramePointer) -> Option<bool> {
    if PROFILED {
        pc.profile.see(frame.object(pc.b));
    }
    // SAFETY: resolving the op gave it the class.
    let (class, target) = (frame.object(pc.b)?.class(), unsafe { pc.target::<Class>() });
    Some(match TARGET {
        CLASS => class.is_subclass_of(target),
        INTERFACE => class.implements(target),
        _ => class.is_subtype_of(target),
    })
}

fn instance_of<const TARGET: u8, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    produce(pc, frame, thread, i32::from(is_instance::<TARGET, PROFILED>(pc, frame) == Some(true)));
}

fn check_cast<const TARGET: u8, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    match is_instance::<TARGET, PROFILED>(pc, frame) {
        Some(false) => throw_class_cast(pc, frame, thread),
        _ => next(pc, frame, thread),
    }
}

#[cold]
#[inline(never)]
fn throw_class_cast(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    with_object(pc, frame, thread, |thread, object| {
        // SAFETY: as in `is_instance`.
        let (class, target) = (thread.class_of(object), unsafe { pc.target::<Class>() });
        let places = thread.describe_places(class, target);
        Err(thread
            .throw(Exception::ClassCast, format_args!("class {class} cannot be cast to class {target} ({places})")))
    });
}

/// The handlers of `instanceof` and `checkcast` for `target`.
pub fn type_tests(target: &Class) -> (Handler, Handler) {
    fn pick<const PROFILED: bool>(target: &Class) -> (Handler, Handler) {
        match target.kind() {
            ClassKind::Instance => (instance_of::<CLASS, PROFILED>, check_cast::<CLASS, PROFILED>),
            ClassKind::Interface => (instance_of::<INTERFACE, PROFILED>, check_cast::<INTERFACE, PROFILED>),
            _ => (instance_of::<ARRAY, PROFILED>, check_cast::<ARRAY, PROFILED>),
        }
    }
    if is_profiled() { pick::<true>(target) } else { pick::<false>(target) }
}

pub fn monitor_enter(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    #[cold]
    #[inline(never)]
    fn contend(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        with_object(pc, frame, thread, |thread, object| {
            thread.lock(object);
            Ok(())
        });
    }
    let object = non_null!(pc, frame, thread, pc.b);
    if thread.try_lock(object) { next(pc, frame, thread) } else { contend(pc, frame, thread) }
}

pub fn monitor_exit(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    #[cold]
    #[inline(never)]
    fn hand_over(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        with_object(pc, frame, thread, Thread::unlock);
    }
    let object = non_null!(pc, frame, thread, pc.b);
    if thread.try_unlock(object) { next(pc, frame, thread) } else { hand_over(pc, frame, thread) }
}

pub fn throw(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    with_object(pc, frame, thread, |thread, exception| Err(thread.throw_object(exception)));
}
