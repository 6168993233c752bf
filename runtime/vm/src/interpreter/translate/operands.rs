//! The translator's model of a frame: where each operand really is, and which slots hold references.
//!
//! Invariant T1: an operand that is not in its own slot is a constant, or comes from a local or from the slot of an
//! operand beneath it. So those that come from a local are copied before that local changes.

use tenure_classfile::{BinaryOp, Kind};

use super::Translator;
use crate::interpreter::{Action, Step};

/// Where an operand's value is to be had.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Slot(u16),
    /// The bits of a number, or of null.
    Constant(u64),
    /// An `int` local plus a constant.
    Sum(u16, i32),
}

#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub kind: Kind,
    /// Its own slot, as the specification lays out the stack.
    pub home: u16,
    pub source: Source,
}

/// What can still be done with the op that was emitted last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LastOp {
    /// It writes an operand's own slot, and could as well write another.
    Producer,
    /// It copies one slot, and could copy a second.
    Copy,
    /// It adds this to a local, which a branch could do instead.
    Increment(i16),
    Other,
}

impl Translator<'_> {
    /// Takes on the state in which the current block is entered.
    pub(super) fn enter_block(&mut self) {
        let flow = self.flow;
        self.reference_locals.fill(0);
        let references = (0..).zip(flow.locals(self.block)).filter(|(_, kind)| **kind == Some(Kind::Reference));
        for slot in references.map(|(slot, _)| slot).chain(self.lock.map(|lock| lock.slot)) {
            self.set_local_kind(slot, Kind::Reference);
        }
        if let Some(layouts) = &mut self.layouts {
            layouts.enter_block(flow.locals(self.block));
        }
        self.stack.clear();
        for &kind in flow.stack(self.block) {
            self.push_in_place(kind);
        }
        self.last_op = LastOp::Other;
    }

    pub(super) fn set_local_kind(&mut self, slot: u16, kind: Kind) {
        for slot in slot..slot + kind.slots() {
            let (word, bit) = (&mut self.reference_locals[usize::from(slot / 32)], 1 << (slot % 32));
            *word = if kind == Kind::Reference { *word | bit } else { *word & !bit };
        }
    }

    /// Gives the ops that follow the map of the references that the frame holds now.
    pub(super) fn note_references(&mut self) {
        let start = self.maps.len();
        self.maps.extend_from_slice(&self.reference_locals);
        for operand in &self.stack {
            if operand.kind == Kind::Reference && operand.source == Source::Slot(operand.home) {
                self.maps[start + usize::from(operand.home / 32)] |= 1 << (operand.home % 32);
            }
        }
        let (earlier, fresh) = self.maps.split_at(start);
        match earlier.chunks(fresh.len()).rev().take(4).position(|map| map == fresh) {
            Some(age) => {
                self.stop.map = (start - (age + 1) * fresh.len()) as u32;
                self.maps.truncate(start);
            }
            None => self.stop.map = start as u32,
        }
    }

    /// The first slot above the operands.
    pub(super) fn free_slot(&self) -> u16 {
        self.stack.last().map_or(self.stack_base, |top| top.home + top.kind.slots())
    }

    pub(super) fn push(&mut self, kind: Kind, source: Source) {
        self.stack.push(Operand { kind, home: self.free_slot(), source });
    }

    fn push_in_place(&mut self, kind: Kind) -> u16 {
        let home = self.free_slot();
        self.push(kind, Source::Slot(home));
        home
    }

    /// The operand `depth` places beneath the top.
    pub(super) fn operand(&self, depth: usize) -> Operand {
        self.stack[self.stack.len() - 1 - depth]
    }

    pub(super) fn discard(&mut self, count: usize) {
        self.stack.truncate(self.stack.len() - count);
    }

    /// A slot that holds the operand `depth` places beneath the top.
    pub(super) fn slot_of(&mut self, depth: usize) -> u16 {
        match self.operand(depth).source {
            Source::Slot(slot) => slot,
            _ => self.settle(self.stack.len() - 1 - depth),
        }
    }

    /// Pops `N` operands, and returns slots that hold them, the deepest first.
    pub(super) fn take<const N: usize>(&mut self) -> [u16; N] {
        let slots = std::array::from_fn(|index| self.slot_of(N - 1 - index));
        self.discard(N);
        slots
    }

    /// [`take`](Self::take) for an op that can stop, and needs its operands afterwards.
    pub(super) fn take_rooted<const N: usize>(&mut self) -> [u16; N] {
        let slots = std::array::from_fn(|index| self.slot_of(N - 1 - index));
        self.note_references();
        self.discard(N);
        slots
    }

    /// Puts the operand at `index` in its own slot, and returns that.
    fn settle(&mut self, index: usize) -> u16 {
        let Operand { kind, home, source } = self.stack[index];
        self.copy(kind, home, source);
        self.stack[index].source = Source::Slot(home);
        home
    }

    /// Puts each operand from `first` on in its own slot.
    pub(super) fn settle_from(&mut self, first: usize) {
        for index in first..self.stack.len() {
            self.settle(index);
        }
    }

    /// Emits what puts `source` in the slot `to`.
    pub(super) fn copy(&mut self, kind: Kind, to: u16, source: Source) {
        match (source, kind.slots()) {
            (Source::Slot(from), _) if from == to => {}
            (Source::Slot(from), 1) if self.last_op == LastOp::Copy => {
                let first = self.steps.last_mut().expect("there is a last op");
                *first = Step { action: Action::CopyTwo, c: to, d: from, ..*first };
                self.last_op = LastOp::Other;
            }
            (Source::Slot(from), 1) => {
                self.emit(Action::Copy(1), [to, from, 0, 0], 0);
                self.last_op = LastOp::Copy;
            }
            (Source::Slot(from), _) => self.emit(Action::Copy(2), [to, from, 0, 0], 0),
            (Source::Constant(bits), _) => self.emit(Action::Constant(kind), [to, 0, 0, 0], bits),
            (Source::Sum(from, addend), _) => {
                self.emit(Action::Binary(Kind::Int, BinaryOp::Add, true), [to, from, 0, 0], addend as u64);
                if let Some(addend) = i16::try_from(addend).ok().filter(|_| from == to) {
                    self.last_op = LastOp::Increment(addend);
                }
            }
        }
    }

    /// Emits an op that reads the slots `inputs`, and pushes its result.
    pub(super) fn produce(&mut self, kind: Kind, action: Action, inputs: &[u16], wide: u64) {
        let mut slots = [self.push_in_place(kind), 0, 0, 0];
        slots[1..=inputs.len()].copy_from_slice(inputs);
        self.emit(action, slots, wide);
        self.last_op = LastOp::Producer;
    }

    /// Makes the last op write `to` instead, if what it writes is `source`.
    pub(super) fn redirect(&mut self, source: Source, to: u16) -> bool {
        let producer =
            self.steps.last_mut().filter(|op| self.last_op == LastOp::Producer && source == Source::Slot(op.a));
        let Some(producer) = producer else { return false };
        producer.a = to;
        self.last_op = LastOp::Other;
        self.stack
            .iter_mut()
            .filter(|operand| operand.source == source)
            .for_each(|operand| operand.source = Source::Slot(to));
        true
    }

    /// Makes the local at `slot` hold `source`.
    pub(super) fn assign(&mut self, slot: u16, kind: Kind, source: Source) {
        for index in 0..self.stack.len() {
            let Operand { kind: read, source: Source::Slot(from) | Source::Sum(from, _), .. } = self.stack[index]
            else {
                continue;
            };
            if from < slot + kind.slots() && slot < from + read.slots() {
                self.settle(index);
            }
        }
        if !self.redirect(source, slot) {
            self.copy(kind, slot, source);
        }
        self.set_local_kind(slot, kind);
        if let Some(layouts) = &mut self.layouts {
            layouts.store(slot, kind);
        }
    }

    /// The index of the lowest of the operands that fill the top `slots` slots.
    pub(super) fn first_within(&self, slots: u16) -> usize {
        let floor = self.free_slot() - slots;
        self.stack.partition_point(|operand| operand.home < floor)
    }

    /// Copies the top `slots` slots, and puts the copy beneath `under` more.
    pub(super) fn duplicate(&mut self, slots: u16, under: u16) {
        let (copied, crossed) = (self.first_within(slots), self.first_within(slots + under));
        let copies = self.stack[copied..].to_vec();
        if under == 0 {
            return copies.into_iter().for_each(|operand| self.push(operand.kind, operand.source));
        }
        self.settle_from(crossed);
        let moved = self.stack.split_off(crossed);
        for operand in moved.iter().rev() {
            self.copy(operand.kind, operand.home + slots, Source::Slot(operand.home));
        }
        for operand in copies {
            let home = self.push_in_place(operand.kind);
            self.copy(operand.kind, home, Source::Slot(operand.home + slots));
        }
        for operand in moved {
            self.push_in_place(operand.kind);
        }
    }
}
