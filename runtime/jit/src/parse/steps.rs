//! What each step turns into.

use tenure_classfile::{BinaryOp, FieldType, Kind};
use tenure_vm::Exception;
use tenure_vm::compiled::{Action, Step, Storage};

use super::{Frame, Parsed, Parser};
use crate::ir::{Known, Op, Predicate, Test, Value};

impl Parser<'_, '_> {
    /// Parses the current step, and passes its paths on.
    pub(super) fn step(&mut self, frame: &mut Frame, step: Step) -> Parsed {
        let Step { action, a, b, c, d, wide } = step;
        let result = match action {
            Action::CountCall | Action::Show | Action::CheckFrame | Action::Point(..) | Action::Goto(_) => None,
            Action::Copy(_) => Some(frame.get(b)?),
            Action::CopyTwo => {
                frame.set(a, frame.get(b)?);
                frame.set(c, frame.get(d)?);
                None
            }
            Action::Constant(kind) => Some(self.assembler.constant(kind, wide as i64)),
            Action::OwnMirror => Some(self.assembler.mirror(frame.method().class())),
            Action::Binary(kind, op, is_constant) => {
                let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
                let right_kind = if is_shift { Kind::Int } else { kind };
                let right =
                    if is_constant { self.assembler.constant(right_kind, wide as i64) } else { frame.get(c)? };
                if matches!((op, kind), (BinaryOp::Div | BinaryOp::Rem, Kind::Int | Kind::Long)) {
                    let zero = self.assembler.constant(kind, 0);
                    self.check(frame, !Test::new(Predicate::Equal, right, zero), Exception::Arithmetic);
                }
                Some(self.assembler.binary(op, frame.get(b)?, right))
            }
            Action::Negate(kind) => Some(self.assembler.pure(Op::Negate, kind, &[frame.get(b)?])),
            Action::Convert(_, to) => Some(self.assembler.pure(Op::Convert, to, &[frame.get(b)?])),
            Action::Narrow(to) => Some(self.assembler.pure(Op::Narrow(to), Kind::Int, &[frame.get(b)?])),
            Action::Compare(_) => {
                Some(self.assembler.pure(Op::Compare(wide as i8), Kind::Int, &[frame.get(b)?, frame.get(c)?]))
            }
            Action::Length => {
                self.check_non_null(frame, frame.get(b)?);
                Some(self.length(frame.get(b)?))
            }
            Action::Element { element, write, indexed } => self.element(frame, step, element, write, indexed)?,
            Action::Symbolic(instruction) => self.symbolic(frame, step, instruction)?,
            Action::NewMultiArray(_, dimensions) => self.new_multi_array(frame, b..b + u16::from(dimensions))?,
            Action::Constructed => self.constructed(frame.get(b)?),
            Action::Throw => return self.throw(frame, frame.get(b)?),
            Action::Lock | Action::Unlock => {
                let (object, op) = (frame.get(b)?, if matches!(action, Action::Lock) { Op::Lock } else { Op::Unlock });
                self.check_non_null(frame, object);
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
