//! Showing a [`Stepper`] each instruction before it runs.
//!
//! A method that the stepper follows is translated with nothing fused: before each instruction every operand is put in its
//! own slot, and an op shows the frame. The other ops and their handlers are the usual ones, and so are other methods.

use std::slice;

use tenure_classfile::{Kind, decode};

use super::handlers::moves;
use super::op::{Op, Pc};
use super::unwind::slow_path;
use super::{FramePointer, Position};
use crate::method_area::Resolution;
use crate::{Class, Field, Frame, Handle, Method, Thread, Value, vm};

/// What looks at a program one instruction at a time. A VM that has one must have no compiler.
pub trait Stepper: Send + Sync {
    /// Whether it wants the instructions of `method`. The answer for a method must never change.
    fn follows(&self, method: &Method) -> bool;

    /// Called before an instruction runs. It may wait, but must run no Java. Returns false once it has seen enough.
    fn step(&self, thread: &mut Thread, frame: &SteppedFrame) -> bool;
}

/// Whether `method` runs one instruction at a time, so that nothing may stand in for it.
pub(super) fn is_stepped(method: &Method) -> bool {
    vm().options.stepper.is_some_and(|stepper| !method.is_native() && stepper.follows(method))
}

/// The innermost frame of a thread, between two instructions.
pub struct SteppedFrame {
    position: Position,
    /// The kind of the value that begins in each slot, up to the top of the operand stack.
    kinds: &'static [Option<Kind>],
}

/// A frame, and where it returns to.
#[derive(Clone, Copy)]
pub struct Call {
    /// The method and its program counter.
    pub frame: Frame,
    /// The bytecode index at which the next frame goes on, unless the VM or a native method made this call.
    pub return_address: Option<u16>,
}

impl SteppedFrame {
    /// The method, and the instruction that is about to run.
    pub fn frame(&self) -> Frame {
        Frame { method: self.position.frame.method(), bci: self.position.stop().map(|stop| stop.bci) }
    }

    /// Each slot of the local variables, with the value that begins there if one does.
    pub fn locals(&self) -> impl Iterator<Item = Option<Value>> {
        (0..self.position.frame.method().code().map_or(0, |code| code.max_locals)).map(|slot| self.value(slot))
    }

    /// The operand stack, from the bottom.
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Value> {
        (self.position.pc.b..self.position.pc.a).filter_map(|slot| self.value(slot))
    }

    fn value(&self, slot: u16) -> Option<Value> {
        self.kinds[usize::from(slot)].map(|kind| self.position.frame.value(slot, kind))
    }
}

impl Thread {
    /// Its interpreted frames, innermost first.
    pub fn calls(&self) -> impl Iterator<Item = Call> + '_ {
        // SAFETY: this is the stack's own thread, which the borrow keeps from running Java.
        let positions = unsafe { self.record().stack.layers() }.map(|layer| layer.position);
        positions.filter(|position| !position.is_compiled()).map(|position| {
            let caller = Some(position.frame.caller()).filter(|caller| !caller.is_entry());
            let after = |caller: Position| decode(caller.frame.method().code()?.bytecode, caller.stop()?.bci).ok();
            let frame = Frame::at(super::Activation::Interpreted(position));
            Call { frame, return_address: caller.and_then(after).map(|(_, next)| next) }
        })
    }

    /// What the constant at `index` of the pool of `class` has resolved to so far. Looking resolves nothing.
    pub fn resolution_of(&self, class: &'static Class, index: u16) -> Option<Resolved> {
        Some(match class.pool.get(index)? {
            Resolution::Class(class) => Resolved::Class(class),
            Resolution::Field(field) => Resolved::Field(field),
            Resolution::Method(method) => Resolved::Method(method),
            Resolution::Object(reference) => Resolved::Object(self.resolved_reference(class, reference)),
            Resolution::Failed(error) => Resolved::Failed(self.resolved_reference(class, error)?),
        })
    }
}

/// The direct reference that has taken the place of a symbolic one.
#[derive(Clone, Copy)]
pub enum Resolved {
    /// A class.
    Class(&'static Class),
    /// A field.
    Field(&'static Field),
    /// A method.
    Method(&'static Method),
    /// A string or another constant object, or null.
    Object(Option<Handle>),
    /// There is none, because of this error.
    Failed(Handle),
}

/// The op that shows a frame whose slots have these `kinds`, and whose operand stack begins at `stack_base`.
pub(super) fn show_op(kinds: &'static [Option<Kind>], stack_base: u16) -> Op {
    Op::new(show, [kinds.len() as u16, stack_base, 0, 0], kinds.as_ptr() as u64)
}

fn show(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, position| {
        // SAFETY: `show_op` took that slice apart, and the method's class keeps it.
        let kinds = unsafe { slice::from_raw_parts(pc.low::<u64>() as *const Option<Kind>, pc.a.into()) };
        if !vm().options.stepper.is_some_and(|stepper| stepper.step(thread, &SteppedFrame { position, kinds })) {
            pc.rewrite(moves::nothing, pc.low());
        }
        Ok(position.after())
    });
}
