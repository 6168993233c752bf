//! Making, reading and writing arrays.
//!
//! The array is in slot `b`. The index is the op's low half, plus slot `c` if the handler is `INDEXED`. A store takes its
//! value from slot `a`.

use tenure_classfile::{Element, Instruction};

use super::non_null;
use super::storage::Stored;
use crate::interpreter::FramePointer;
use crate::interpreter::op::{Handler, Pc, next, produce};
use crate::interpreter::unwind::slow_path;
use crate::object::{RawObject, try_allocate_array};
use crate::{Class, Exception, Primitive, Thread};

#[inline(always)]
fn index<const INDEXED: bool>(pc: Pc, frame: FramePointer) -> i32 {
    if INDEXED { frame.get::<i32>(pc.c).wrapping_add(pc.low()) } else { pc.low() }
}

/// The array and the place of its element. If there is none, the enclosing handler throws.
macro_rules! element {
    ($stored:ty, $pc:ident, $frame:ident, $thread:ident) => {{
        let array = non_null!($pc, $frame, $thread, $pc.b);
        // SAFETY: the verifier has shown that the array has elements of the instruction's type.
        match unsafe { array.element::<$stored>(index::<INDEXED>($pc, $frame)) } {
            Some(place) => (array, place),
            None => return throw_out_of_bounds::<INDEXED>($pc, $frame, $thread),
        }
    }};
}

#[cold]
#[inline(never)]
fn throw_out_of_bounds<const INDEXED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let length = non_null!(pc, frame, thread, pc.b).array_length() as usize;
    slow_path(pc, frame, thread, |thread, _| Err(thread.throw_out_of_bounds(index::<INDEXED>(pc, frame), length)));
}

fn load_element<T: Stored, const INDEXED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (_, place) = element!(T, pc, frame, thread);
    produce(pc, frame, thread, place.load::<T>().widen());
}

fn store_element<T: Stored, const INDEXED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (_, place) = element!(T, pc, frame, thread);
    place.store(T::narrow(frame.get(pc.a)));
    next(pc, frame, thread);
}

/// `bastore` serves `boolean[]` too, which keeps only the lowest bit.
fn store_byte<const INDEXED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (array, place) = element!(u8, pc, frame, thread);
    let value = frame.get::<i32>(pc.a) as u8;
    let is_boolean = || array.class().component().and_then(Class::primitive) == Some(Primitive::Boolean);
    place.store(if value > 1 && is_boolean() { value & 1 } else { value });
    next(pc, frame, thread);
}

fn store_reference<const INDEXED: bool, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (array, place) = element!(u32, pc, frame, thread);
    let value = frame.object(pc.a);
    if PROFILED {
        pc.profile.see(Some(array));
    }
    if value.zip(array.class().component()).is_some_and(|(value, component)| !value.class().is_subtype_of(component)) {
        return throw_array_store(pc, frame, thread);
    }
    thread.mutator().write(place.slot(), value);
    next(pc, frame, thread);
}

#[cold]
#[inline(never)]
fn throw_array_store(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let class = non_null!(pc, frame, thread, pc.a).class();
    slow_path(pc, frame, thread, |thread, _| Err(thread.throw(Exception::ArrayStore, class)));
}

pub fn access(element: Element, write: bool, indexed: bool, profiled: bool) -> Handler {
    fn pick<const INDEXED: bool>(element: Element, write: bool, profiled: bool) -> Handler {
        match (element, write) {
            (Element::Byte, false) => load_element::<i8, INDEXED>,
            (Element::Char, false) => load_element::<u16, INDEXED>,
            (Element::Short, false) => load_element::<i16, INDEXED>,
            (Element::Int | Element::Float | Element::Reference, false) => load_element::<i32, INDEXED>,
            (Element::Long | Element::Double, false) => load_element::<i64, INDEXED>,
            (Element::Byte, true) => store_byte::<INDEXED>,
            (Element::Char | Element::Short, true) => store_element::<u16, INDEXED>,
            (Element::Int | Element::Float, true) => store_element::<i32, INDEXED>,
            (Element::Long | Element::Double, true) => store_element::<i64, INDEXED>,
            (Element::Reference, true) if profiled => store_reference::<INDEXED, true>,
            (Element::Reference, true) => store_reference::<INDEXED, false>,
        }
    }
    if indexed { pick::<true>(element, write, profiled) } else { pick::<false>(element, write, profiled) }
}

pub fn length(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let array = non_null!(pc, frame, thread, pc.b);
    produce(pc, frame, thread, array.array_length());
}

/// The op's target is the array class, and the length is in slot `b`.
pub fn new_array(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    // SAFETY: resolving the op gave it the class.
    match try_allocate_array(thread.mutator(), unsafe { pc.target() }, frame.get(pc.b)) {
        Some(array) => produce(pc, frame, thread, array.bits()),
        None => new_array_slowly(pc, frame, thread),
    }
}

#[cold]
#[inline(never)]
fn new_array_slowly(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        // SAFETY: as in `new_array`.
        Ok(here.with_result(thread.new_array(unsafe { pc.target() }, frame.get(pc.b))?.into()))
    });
}

/// The lengths are in the slots from `b` on.
pub fn new_multi_array(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        let Instruction::NewMultiArray(index, dimensions) = here.instruction() else { unreachable!() };
        let class = thread.resolve_class(frame.method().class(), index)?;
        pc.profile.note_settled();
        let lengths: Vec<i32> = (pc.b..).take(dimensions.into()).map(|slot| frame.get(slot)).collect();
        Ok(here.with_result(thread.new_multi_array(class, &lengths)?.into()))
    });
}
