//! What each step turns into.

use tenure_classfile::{BinaryOp, FieldType, Kind};
use tenure_vm::compiled::{Action, Step, Storage};

use super::{Frame, Parsed, Parser};
use crate::ir::{Known, Op, Predicate, Test, Value};

impl Parser<'_, '_> {
    /// Parses the current step, and passes its paths on.
    pub(super) fn step(&mut self, frame: &mut Frame, step: Step) -> Parsed {
        let Step { action, a, b, c, d, wide } = step;
        let assembler = &mut self.assembler;
        let result = match action {
            Action::CountCall | Action::Show | Action::CheckFrame | Action::Point(..) | Action::Goto(_) => None,
            Action::Copy(_) => Some(frame.get(b)?),
            Action::CopyTwo => {
                frame.set(a, frame.get(b)?);
                frame.set(c, frame.get(d)?);
                None
            }
            Action::Constant(kind) => Some(assembler.constant(kind, wide as i64)),
            Action::OwnMirror => Some(assembler.mirror(frame.method().class())),
            Action::Binary(kind, op, is_constant) => {
                let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
                let right_kind = if is_shift { Kind::Int } else { kind };
                let right = if is_constant { assembler.constant(right_kind, wide as i64) } else { frame.get(c)? };
                if matches!((op, kind), (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long)) {
                    let zero = assembler.constant(kind, 0);
                    assembler.guard(!Test::new(Predicate::Equal, right, zero));
                }
                Some(assembler.binary(op, frame.get(b)?, right))
            }
            Action::Negate(kind) => Some(assembler.pure(Op::Negate, kind, &[frame.get(b)?])),
            Action::Convert(_, to) => Some(assembler.pure(Op::Convert, to, &[frame.get(b)?])),
            Action::Narrow(to) => Some(assembler.pure(Op::Narrow(to), Kind::Int, &[frame.get(b)?])),
            Action::Compare(_) => {
                Some(assembler.pure(Op::Compare(wide as i8), Kind::Int, &[frame.get(b)?, frame.get(c)?]))
            }
            Action::Length => Some(self.length(frame.get(b)?)),
            Action::Element { element, write, indexed } => self.element(frame, step, element, write, indexed)?,
            Action::Symbolic(instruction) => self.symbolic(frame, step, instruction)?,
            Action::NewMultiArray(_, dimensions) => self.new_multi_array(frame, b..b + u16::from(dimensions))?,
            Action::Constructed => self.constructed(frame.get(b)?),
            Action::Throw | Action::Lock | Action::Unlock => {
                let object = frame.get(b)?;
                assembler.require_non_null(object);
                let op = match action {
                    Action::Lock => Op::Lock,
                    Action::Unlock => Op::Unlock,
                    _ => Op::Throw,
                };
                let state = self.state_during(frame)?;
                self.assembler.emit_with(op, None, &[object], Known::default(), state);
                None
            }
            Action::Branch(comparison, condition, direction) => {
                return self.branch(frame, comparison, condition, direction);
            }
            Action::Switch { .. } => return self.switch(frame),
            Action::Call(shape) => return self.call(frame, shape),
            Action::TryIntrinsic => return self.try_own_intrinsic(frame),
            Action::Return(is_constant) => return self.leave(frame, step, is_constant),
        };
        if let Some(result) = result {
            frame.set(a, result);
        }
        if self.assembler.is_reachable() { self.go_on(frame, 0) } else { Ok(()) }
    }

    /// `value` cut down to what a variable of this type can hold.
    pub(super) fn narrowed(&mut self, declared: FieldType<'_>, value: Value) -> Value {
        match declared {
            FieldType::Boolean => self.assembler.binary_with(BinaryOp::And, value, 1),
            _ => self.assembler.as_stored(Storage::of(declared), value),
        }
    }

    fn leave(&mut self, frame: &mut Frame, step: Step, is_constant: bool) -> Parsed {
        let result = frame.method().signature().result().map(|declared| {
            let value = if is_constant {
                self.assembler.constant(declared.kind(), step.wide as i64)
            } else {
                frame.get(step.b)?
            };
            Ok(self.narrowed(declared, value))
        });
        let result = result.transpose()?;
        frame.returns.extend(self.assembler.suspend().map(|path| (path, result)));
        Ok(())
    }
}
