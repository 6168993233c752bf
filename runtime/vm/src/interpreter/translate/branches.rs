//! Branches and switches.
//!
//! A comparison is fused with the branch on its result. A jump back to a loop's test repeats the test, so that a counted
//! loop spends one op on its increment, its test and its poll.

use std::ops::ControlFlow::{self, Break, Continue};

use tenure_classfile::{BlockId, Comparands, Condition, Instruction, Kind, Switch};

use super::Translator;
use super::operands::{LastOp, Source};
use crate::interpreter::op::halves;
use crate::interpreter::translation::Stop;
use crate::interpreter::{Action, Comparison, Direction};

/// The operands and condition of a branch.
#[derive(Clone, Copy)]
struct Test {
    comparison: Comparison,
    condition: Condition,
    left: u16,
    right: u16,
    constant: i32,
}

/// A block that is one test, as the head of a loop often is.
#[derive(Clone, Copy)]
pub(super) struct LoopTest {
    test: Test,
    stop: Stop,
    taken: BlockId,
    not_taken: BlockId,
}

impl Test {
    fn negated(self) -> Self {
        use Condition::*;
        Self { condition: [Ne, Eq, Ge, Lt, Le, Gt][self.condition as usize], ..self }
    }
}

impl Translator<'_> {
    pub(super) fn branch_on(&mut self, condition: Condition, comparands: Comparands, target: u16) {
        if matches!(comparands, Comparands::IntAndZero | Comparands::ReferenceAndNull) {
            self.push(Kind::Int, Source::Constant(0));
        }
        self.branch(Comparison::Ints, condition, target);
    }

    /// Ends the block if a branch on the result follows this comparison.
    pub(super) fn compare_and_branch(&mut self, kind: Kind, if_nan: i8) -> ControlFlow<()> {
        let Some(Instruction::If(condition, Comparands::IntAndZero, target)) = self.fusable() else {
            return Continue(());
        };
        self.advance();
        let comparison = match kind {
            Kind::Float => Comparison::Floats(if_nan),
            Kind::Double => Comparison::Doubles(if_nan),
            _ => Comparison::Longs,
        };
        self.branch(comparison, condition, target);
        Break(())
    }

    /// Ends the block if a comparison with the length follows this `arraylength`.
    pub(super) fn branch_on_length(&mut self) -> ControlFlow<()> {
        let Some(Instruction::If(condition, Comparands::Ints, target)) = self.fusable() else { return Continue(()) };
        self.advance();
        self.branch(Comparison::IntAndLength, condition, target);
        Break(())
    }

    /// Ends the block with a branch on the top two operands.
    fn branch(&mut self, comparison: Comparison, condition: Condition, target: u16) {
        let (comparison, constant) = match (comparison, self.operand(0).source) {
            (Comparison::Ints, Source::Constant(bits)) => (Comparison::IntAndConstant, Some(bits as i32)),
            (Comparison::Longs, Source::Constant(bits)) if i32::try_from(bits as i64).is_ok() => {
                (Comparison::LongAndConstant, Some(bits as i32))
            }
            _ => (comparison, None),
        };
        let (left, right) = (self.slot_of(1), if constant.is_some() { 0 } else { self.slot_of(0) });
        self.discard(2);
        self.settle_from(0);
        self.note_references();
        let test = Test { comparison, condition, left, right, constant: constant.unwrap_or(0) };
        let [taken, not_taken] = [target, self.next_bci].map(|bci| self.flow.target(self.block, bci));
        // Repeating a test that can stay in its loop both ways would give the loop two ways in.
        let leaves_loop = !(self.block..=self.last_latches[self.block.index()]).contains(&taken);
        if leaves_loop && self.steps.len() == self.block_starts[self.block.index()] as usize {
            self.loop_tests[self.block.index()] = Some(LoopTest { test, stop: self.stop, taken, not_taken });
        }
        self.emit_test(test, taken);
        self.jump(not_taken);
    }

    fn is_backward(&self, target: BlockId) -> bool {
        target.index() <= self.block.index()
    }

    fn emit_test(&mut self, test: Test, target: BlockId) {
        let counts = self.steps.last().is_some_and(|op| op.a == test.left)
            && matches!(test.comparison, Comparison::Ints | Comparison::IntAndConstant | Comparison::IntAndLength);
        let (direction, step) = match self.last_op {
            _ if !self.is_backward(target) => (Direction::Forward, 0),
            // The first op stays, since its map is the one for the method's entry.
            LastOp::Increment(step) if counts && self.steps.len() > 1 => {
                self.steps.pop();
                self.stops.pop();
                (Direction::Counting, step)
            }
            _ => (Direction::Backward, 0),
        };
        self.jumps.push((self.steps.len(), target));
        let action = Action::Branch(test.comparison, test.condition, direction);
        self.emit(action, [0, test.left, test.right, step as u16], halves(test.constant, 0));
    }

    /// Emits a jump, unless the target comes next. The operands are in their own slots.
    fn jump(&mut self, target: BlockId) {
        if target.index() != self.block.index() + 1 {
            self.note_references();
            self.jumps.push((self.steps.len(), target));
            self.emit(
                Action::Goto(if self.is_backward(target) { Direction::Backward } else { Direction::Forward }),
                [0; 4],
                0,
            );
        }
    }

    /// Ends the block by going to `target`.
    pub(super) fn goto(&mut self, target: BlockId) {
        let returns = matches!(self.decode(self.flow.block(target).start).0, Instruction::Return(_));
        if returns && self.lock.is_none() && self.layouts.is_none() {
            return self.leave();
        }
        self.settle_from(0);
        match self.loop_tests.get(target.index()).copied().flatten() {
            Some(LoopTest { test, stop, taken, not_taken }) => {
                let own_stop = std::mem::replace(&mut self.stop, stop);
                self.emit_test(test.negated(), not_taken);
                self.stop = own_stop;
                self.jump(taken);
            }
            None => self.jump(target),
        }
    }

    pub(super) fn switch(&mut self, switch: Switch<'static>) {
        let [key] = self.take();
        self.settle_from(0);
        self.note_references();
        let action = Action::Switch { table: switch.is_table() };
        let first_key = switch.cases().next().map_or(0, |(key, _)| key);
        self.emit(action, [0, key, 0, 0], halves(first_key, switch.cases().len() as i32));
        for (key, target) in switch.cases().chain([(0, switch.default())]) {
            self.jumps.push((self.steps.len(), self.flow.target(self.block, target)));
            self.emit(Action::Goto(Direction::Backward), [0; 4], halves(key, 0));
        }
    }
}
