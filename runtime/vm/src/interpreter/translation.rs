//! A translated method: its ops, and the way back from each to the bytecode.

use tenure_classfile::{Instruction, decode};

use super::Position;
use super::op::{Op, Pc};
use crate::Method;

/// What is known of a frame at one op.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stop {
    /// The instruction that the op stands for, or of those that it fuses, the one that can throw.
    pub bci: u16,
    /// Where its reference map starts. The map is right only if the op can stop. That of a call leaves out the
    /// arguments, which belong to the callee.
    pub(super) map: u32,
    /// Where its exception handlers start.
    pub(super) catches: u32,
}

/// An exception handler.
#[derive(Clone, Copy)]
pub(super) struct Catch {
    /// The constant of the class that it catches, or zero for any.
    pub class_index: u16,
    /// The index of its first op.
    pub op: u32,
}

/// The monitor of a `synchronized` method.
#[derive(Clone, Copy)]
pub(super) struct MethodLock {
    /// The slot that holds the object.
    pub slot: u16,
    /// The index of the first op that runs inside the monitor.
    pub from_op: usize,
}

pub(crate) struct Translation {
    pub(super) ops: &'static [Op],
    /// One for each op.
    pub(super) stops: &'static [Stop],
    /// Reference maps, with one bit for each slot of the frame.
    pub(super) maps: &'static [u32],
    /// Lists of handlers in the order in which they are tried, each ended by `None`.
    pub(super) catches: &'static [Option<Catch>],
    /// The size of a frame, without its header.
    pub(super) slots: u16,
    /// The slot at the bottom of the operand stack.
    pub(super) stack_base: u16,
    pub(super) lock: Option<MethodLock>,
}

impl Translation {
    pub(super) fn index_of(&self, pc: Pc) -> Option<usize> {
        let index = pc.address().wrapping_sub(self.ops.as_ptr() as usize) / size_of::<Op>();
        (index < self.ops.len()).then_some(index)
    }

    pub(super) fn pc(&self, index: u32) -> Pc {
        // SAFETY: the translator laid these ops out.
        unsafe { Pc::at(&self.ops[index as usize]) }
    }

    pub(super) fn stop_at(&self, pc: Pc) -> Option<Stop> {
        self.index_of(pc).map(|index| self.stops[index])
    }

    /// Calls `visit` with each slot that holds a reference at `stop`.
    #[inline]
    pub(super) fn for_each_reference(&self, stop: Stop, mut visit: impl FnMut(u16)) {
        let words = &self.maps[stop.map as usize..][..usize::from(self.slots).div_ceil(32)];
        for (index, mut word) in words.iter().copied().enumerate() {
            while word != 0 {
                visit(index as u16 * 32 + word.trailing_zeros() as u16);
                word &= word - 1;
            }
        }
    }

    pub(super) fn catches_at(&self, stop: Stop) -> impl Iterator<Item = Catch> + use<> {
        self.catches[stop.catches as usize..].iter().map_while(|&catch| catch)
    }
}

impl Method {
    /// The slots that a frame of this method takes while it is at `pc`.
    pub(super) fn frame_slots(&self, pc: Pc) -> u16 {
        let translation = self.translation.get().filter(|translation| translation.index_of(pc).is_some());
        translation.map_or(self.argument_slots, |translation| translation.slots)
    }
}

impl Position {
    /// The instruction that this op stands for.
    pub(super) fn instruction(self) -> Instruction<'static> {
        let code = self.frame.method().code().zip(self.stop());
        let decoded = code.and_then(|(code, stop)| decode(code.bytecode, stop.bci).ok());
        decoded.expect("the translator has decoded it before").0
    }
}
