//! Constant folding, algebra and value numbering. Cranelift does more algebra; this is what lets tests be decided.

use tenure_classfile::{BinaryOp, Element, Kind};
use tenure_vm::compiled::Storage;

use super::Assembler;
use crate::ir::{Access, Arguments, Id, Known, Math, Op, Test, Value};

/// `x op y` for integers of `kind`, unless that throws.
fn evaluate(op: BinaryOp, kind: Kind, x: i64, y: i64) -> Option<i64> {
    let (distance, unsigned) = if kind == Kind::Int { (y & 31, u64::from(x as u32)) } else { (y & 63, x as u64) };
    Some(match op {
        BinaryOp::Add => x.wrapping_add(y),
        BinaryOp::Sub => x.wrapping_sub(y),
        BinaryOp::Mul => x.wrapping_mul(y),
        BinaryOp::Div | BinaryOp::Rem if y == 0 => return None,
        BinaryOp::Div => x.wrapping_div(y),
        BinaryOp::Rem => x.wrapping_rem(y),
        BinaryOp::Shl => x << distance,
        BinaryOp::Shr => x >> distance,
        BinaryOp::Ushr => (unsigned >> distance) as i64,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
    })
}

fn narrow_range(to: Element) -> (i64, i64) {
    match to {
        Element::Byte => (i8::MIN.into(), i8::MAX.into()),
        Element::Char => (0, u16::MAX.into()),
        _ => (i16::MIN.into(), i16::MAX.into()),
    }
}

impl Assembler<'_, '_> {
    /// Emits a pure instruction whose result is a number.
    pub fn pure(&mut self, op: Op, kind: Kind, arguments: &[Value]) -> Value {
        self.emit(op, Some(kind), arguments, Known::default())
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.pure(Op::Binary(op), self.graph.kind(x), &[x, y])
    }

    /// `x op y` for a constant `y`.
    pub fn binary_with(&mut self, op: BinaryOp, x: Value, y: i64) -> Value {
        let is_shift = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
        let y = self.constant(if is_shift { Kind::Int } else { self.graph.kind(x) }, y);
        self.binary(op, x, y)
    }

    /// `value` as a place of this storage gives it back.
    pub fn as_stored(&mut self, storage: Storage, value: Value) -> Value {
        match storage {
            Storage::Byte => self.pure(Op::Narrow(Element::Byte), Kind::Int, &[value]),
            Storage::Char => self.pure(Op::Narrow(Element::Char), Kind::Int, &[value]),
            Storage::Short => self.pure(Op::Narrow(Element::Short), Kind::Int, &[value]),
            _ => value,
        }
    }

    /// One if `test` holds, and otherwise zero.
    pub fn truth(&mut self, test: Test) -> Value {
        let (one, zero) = (self.int(1), self.int(0));
        self.select(test, one, zero)
    }

    pub fn select(&mut self, test: Test, then: Value, otherwise: Value) -> Value {
        match self.decide(test) {
            _ if then == otherwise => then,
            Ok(holds) => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            Err(test) => {
                let op = Op::Select(test.predicate, test.holds);
                self.number(op, self.graph.kind(then), &[test.x, test.y, then, otherwise], Known::default())
            }
        }
    }

    pub(super) fn compute(&mut self, op: Op, kind: Kind, arguments: &[Value], known: Known) -> Value {
        self.simplify(&op, kind, arguments).unwrap_or_else(|| self.number(op, kind, arguments, known))
    }

    /// The instruction that has computed this already, or else a new one.
    fn number(&mut self, op: Op, kind: Kind, arguments: &[Value], known: Known) -> Value {
        let key = (op.clone(), Some(kind), Arguments::from_slice(arguments));
        self.in_scope(self.computed.get(&key)).unwrap_or_else(|| {
            let value = self.append(op, Some(kind), arguments, known);
            self.computed.entry(key).or_default().push((self.graph[value].block, value));
            value
        })
    }

    fn simplify(&mut self, op: &Op, kind: Kind, arguments: &[Value]) -> Option<Value> {
        let &x = arguments.first()?;
        let from = self.graph.kind(x);
        let constant = self.graph.constant(x).filter(|_| matches!(from, Kind::Int | Kind::Long));
        let bits = match (op, kind) {
            (&Op::Binary(op), Kind::Int | Kind::Long) => return self.simplify_binary(op, kind, x, arguments[1]),
            (Op::Negate, _) => constant?.wrapping_neg(),
            (Op::Convert, Kind::Int) if self.graph[x].op == Op::Convert && from == Kind::Long => {
                return Some(self.graph[x].arguments[0]).filter(|&original| self.graph.kind(original) == Kind::Int);
            }
            (Op::Convert, Kind::Int | Kind::Long) => constant?,
            (Op::Convert, Kind::Float) => (constant? as f32).to_bits().into(),
            (Op::Convert, _) => (constant? as f64).to_bits() as i64,
            (&Op::Narrow(to), _) => {
                let ((least, most), range) = (narrow_range(to), self.range(x));
                if least <= range.0 && range.1 <= most {
                    return Some(x);
                }
                (constant? - least).rem_euclid(most - least + 1) + least
            }
            (Op::Math(Math::Min), _) => constant?.min(self.graph.constant(arguments[1])?),
            (Op::Math(Math::Max), _) => constant?.max(self.graph.constant(arguments[1])?),
            (Op::Math(Math::Reinterpret), _) => self.graph.constant(x)?,
            (Op::Length, _) => match self.graph[x].op {
                Op::NewArray(..) => return Some(self.graph[x].arguments[0]),
                Op::Object(object) => self.context.observer.length(object)?.into(),
                _ => return None,
            },
            (Op::ClassOf, _) => Id(self.exact_class(x)?).address(),
            _ => return None,
        };
        Some(self.constant(kind, bits))
    }

    fn simplify_binary(&mut self, op: BinaryOp, kind: Kind, x: Value, y: Value) -> Option<Value> {
        use BinaryOp::*;
        Some(match (op, self.graph.constant(x), self.graph.constant(y)) {
            (_, Some(x), Some(y)) => return evaluate(op, kind, x, y).map(|bits| self.constant(kind, bits)),
            (Add | Mul | And | Or | Xor, Some(_), None) => self.binary(op, y, x),
            (Add | Sub | Or | Xor | Shl | Shr | Ushr, _, Some(0)) | (Mul | Div, _, Some(1)) | (And, _, Some(-1)) => x,
            (Mul | And, _, Some(0)) => y,
            (Sub, _, Some(y)) => self.binary_with(Add, x, y.wrapping_neg()),
            (Add, _, Some(y)) => match self.graph.split_sum(x) {
                (_, 0) => return None,
                (base, addend) => self.binary_with(Add, base, addend.wrapping_add(y)),
            },
            (And, _, Some(mask @ 1..)) if mask & mask.wrapping_add(1) == 0 => {
                let (least, most) = self.range(x);
                return (least >= 0 && most <= mask).then_some(x);
            }
            (Sub | Xor, ..) if x == y => self.constant(kind, 0),
            _ => return None,
        })
    }

    /// The least and the greatest that an integer can be, by its own instruction.
    pub(super) fn range(&self, value: Value) -> (i64, i64) {
        let instruction = &self.graph[value];
        let is_int = instruction.kind == Some(Kind::Int);
        let all = if is_int { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
        let constant = |at: usize| self.graph.constant(instruction.arguments[at]);
        let range = match instruction.op {
            Op::Constant(bits) => Some((bits, bits)),
            Op::Length => Some((0, all.1)),
            Op::Narrow(to) => Some(narrow_range(to)),
            Op::Load(Access { storage: Storage::Byte, .. }) => Some(narrow_range(Element::Byte)),
            Op::Load(Access { storage: Storage::Char, .. }) => Some(narrow_range(Element::Char)),
            Op::Load(Access { storage: Storage::Short, .. }) => Some(narrow_range(Element::Short)),
            Op::Select(..) => constant(2).zip(constant(3)).map(|(x, y)| (x.min(y), x.max(y))),
            Op::Binary(BinaryOp::And) => constant(1).filter(|&mask| mask >= 0).map(|mask| (0, mask)),
            Op::Binary(BinaryOp::Ushr) if is_int => {
                constant(1).filter(|by| by & 31 != 0).map(|by| (0, i64::from(u32::MAX >> (by & 31))))
            }
            Op::Binary(BinaryOp::Shr) if self.range(instruction.arguments[0]).0 >= 0 => Some((0, all.1)),
            Op::Math(Math::LeadingZeros | Math::TrailingZeros | Math::BitCount) => Some((0, 64)),
            _ => None,
        };
        range.unwrap_or(all)
    }
}
