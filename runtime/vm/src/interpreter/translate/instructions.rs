//! What each instruction turns into.

use std::ops::ControlFlow::{self, Break, Continue};

use tenure_classfile::{BinaryOp, Constant, Element, FieldType, Instruction, InvokeKind, Kind};

use super::Translator;
use super::operands::Source;
use crate::interpreter::Action;
use crate::interpreter::op::halves;

impl Translator<'_> {
    /// Translates one instruction, and perhaps the one after it. Breaks if that has ended the block.
    pub(super) fn instruction(&mut self, instruction: Instruction<'static>) -> ControlFlow<()> {
        use Instruction::*;
        match instruction {
            Nop => {}
            Null => self.push(Kind::Reference, Source::Constant(0)),
            Int(value) => self.push(Kind::Int, Source::Constant(value as u64)),
            Long(value) => self.push(Kind::Long, Source::Constant(value as u64)),
            Float(value) => self.push(Kind::Float, Source::Constant(value.to_bits().into())),
            Double(value) => self.push(Kind::Double, Source::Constant(value.to_bits())),
            Ldc { index, .. } => match self.pool.get(index) {
                Some(Constant::Integer(value)) => return self.instruction(Int(value)),
                Some(Constant::Long(value)) => return self.instruction(Long(value)),
                Some(Constant::Float(value)) => return self.instruction(Float(value)),
                Some(Constant::Double(value)) => return self.instruction(Double(value)),
                Some(Constant::Dynamic(constant)) => {
                    self.resolve::<0>(instruction, FieldType::new(constant.descriptor).kind())
                }
                _ => self.resolve::<0>(instruction, Kind::Reference),
            },
            Load(kind, slot) => self.push(kind, Source::Slot(slot)),
            Store(_, slot) => {
                let value = self.operand(0);
                self.discard(1);
                self.assign(slot, value.kind, value.source);
            }
            Increment(slot, addend) => self.assign(slot, Kind::Int, Source::Sum(slot, addend.into())),
            Pop(slots) => self.stack.truncate(self.first_within(slots)),
            Dup { slots, under } => self.duplicate(slots, under),
            Swap => {
                self.duplicate(1, 1);
                self.discard(1);
            }

            Binary(kind, op) => self.binary(kind, op),
            Negate(kind) => self.unary(kind, Action::Negate(kind)),
            Convert(from, to) => self.unary(to, Action::Convert(from, to)),
            Narrow(to) => self.unary(Kind::Int, Action::Narrow(to)),
            Compare(kind, if_nan) => {
                self.compare_and_branch(kind, if_nan)?;
                let inputs = self.take::<2>();
                self.produce(Kind::Int, Action::Compare(kind), &inputs, if_nan as u64);
            }

            ArrayLoad(element) => self.access_array(element, false),
            ArrayStore(element) => self.access_array(element, true),
            ArrayLength => {
                self.branch_on_length()?;
                let inputs = self.take_rooted::<1>();
                self.produce(Kind::Int, Action::Length, &inputs, 0);
            }
            GetStatic(index) => self.resolve::<0>(instruction, self.field_kind(index)),
            GetField(index) => self.resolve::<1>(instruction, self.field_kind(index)),
            PutStatic(_) => {
                let [value] = self.take_rooted();
                self.emit(Action::Symbolic(instruction), [0, 0, value, 0], 0);
            }
            PutField(_) => {
                let [object, value] = self.take_rooted();
                self.emit(Action::Symbolic(instruction), [0, object, value, 0], 0);
            }
            New(_) => self.resolve::<0>(instruction, Kind::Reference),
            NewArray(_) | NewReferenceArray(_) => self.resolve::<1>(instruction, Kind::Reference),
            NewMultiArray(class, dimensions) => {
                self.settle_from(self.stack.len() - usize::from(dimensions));
                self.discard(dimensions.into());
                self.note_references();
                self.produce(Kind::Reference, Action::NewMultiArray(class, dimensions), &[self.free_slot()], 0);
            }
            InstanceOf(_) => self.resolve::<1>(instruction, Kind::Int),
            CheckCast(_) => {
                let object = self.slot_of(0);
                self.note_references();
                self.emit(Action::Symbolic(instruction), [0, object, 0, 0], 0);
            }
            MonitorEnter => self.consume(Action::Lock),
            MonitorExit => self.consume(Action::Unlock),
            Invoke(kind, index) => self.call(self.pool.member(index).descriptor, kind != InvokeKind::Static),
            InvokeDynamic(index) => self.call(self.pool.dynamic(index).descriptor, false),

            If(..) | Goto(_) | Jsr(_) | Ret(_) | Switch(_) | Return(_) | Throw => {
                self.transfer(instruction);
                return Break(());
            }
        }
        Continue(())
    }

    fn transfer(&mut self, instruction: Instruction<'static>) {
        let (flow, block) = (self.flow, self.block);
        match instruction {
            Instruction::If(condition, comparands, target) => self.branch_on(condition, comparands, target),
            Instruction::Goto(target) => self.goto(flow.target(block, target)),
            // The flow has a copy of the subroutine for each call, so only a stepper reads the return address.
            Instruction::Jsr(target) => {
                self.push(Kind::Int, Source::Constant(self.next_bci.into()));
                self.goto(flow.target(block, target));
            }
            Instruction::Ret(_) => self.goto(flow.successors(block)[0]),
            Instruction::Switch(switch) => self.switch(switch),
            Instruction::Return(_) => self.leave(),
            _ => self.consume(Action::Throw),
        }
    }

    fn field_kind(&self, index: u16) -> Kind {
        FieldType::new(self.pool.member(index).descriptor).kind()
    }

    /// Emits an op that takes `N` operands, and learns what to do with them when it first runs.
    fn resolve<const N: usize>(&mut self, instruction: Instruction<'static>, result: Kind) {
        let inputs = self.take_rooted::<N>();
        self.produce(result, Action::Symbolic(instruction), &inputs, 0);
    }

    /// Emits an op that takes an object and has no result.
    fn consume(&mut self, action: Action) {
        let [object] = self.take_rooted();
        self.emit(action, [0, object, 0, 0], 0);
    }

    fn unary(&mut self, result: Kind, action: Action) {
        let inputs = self.take::<1>();
        self.produce(result, action, &inputs, 0);
    }

    fn binary(&mut self, kind: Kind, op: BinaryOp) {
        use BinaryOp::{Add, And, Div, Mul, Or, Rem, Sub, Xor};
        let (left, right) = (self.operand(1).source, self.operand(0).source);
        let (variable, constant) = match (left, right) {
            (_, Source::Constant(bits)) => (1, Some(bits)),
            (Source::Constant(bits), _) if matches!(op, Add | Mul | And | Or | Xor) => (0, Some(bits)),
            _ => (1, None),
        };
        if let (Kind::Int, Add | Sub, Some(bits), Source::Slot(local)) =
            (kind, op, constant, self.operand(variable).source)
            && local < self.stack_base
        {
            self.discard(2);
            return self
                .push(kind, Source::Sum(local, if op == Add { bits as i32 } else { (bits as i32).wrapping_neg() }));
        }
        let inputs = [self.slot_of(variable), if constant.is_some() { 0 } else { self.slot_of(0) }];
        self.discard(2);
        if matches!(op, Div | Rem) {
            self.note_references();
        }
        self.produce(kind, Action::Binary(kind, op, constant.is_some()), &inputs, constant.unwrap_or(0));
    }

    fn access_array(&mut self, element: Element, write: bool) {
        let depth = usize::from(write);
        let (index, addend) = match self.operand(depth).source {
            Source::Slot(slot) => (Some(slot), 0),
            Source::Constant(bits) => (None, bits as i32),
            Source::Sum(slot, addend) => (Some(slot), addend),
        };
        let (array, value) = (self.slot_of(depth + 1), write.then(|| self.slot_of(0)));
        self.note_references();
        self.discard(depth + 2);
        let (action, index, wide) =
            (Action::Element { element, write, indexed: index.is_some() }, index.unwrap_or(0), halves(addend, 0));
        match value {
            Some(value) => self.emit(action, [value, array, index, 0], wide),
            None => self.produce(element.kind(), action, &[array, index], wide),
        }
    }
}
