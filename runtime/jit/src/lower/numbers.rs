//! Arithmetic.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I8, I16, I32};
use cranelift_codegen::ir::{self as clif, InstBuilder};
use smallvec::SmallVec;
use tenure_classfile::{BinaryOp, Element, Kind};
use tenure_vm::compiled::Routine;

use super::{Lowering, type_of};
use crate::ir::{Math, Op, Value};

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

impl Lowering<'_, '_> {
    pub(super) fn number(&mut self, value: Value) -> clif::Value {
        let (instruction, kind) = (&self.graph[value], self.kind(value));
        let arguments: SmallVec<[_; 3]> = instruction.arguments.iter().map(|&argument| self.bits(argument)).collect();
        let (x, from) = (arguments[0], self.kind(instruction.arguments[0]));
        match instruction.op {
            Op::Binary(op) if is_float(kind) => self.float_binary(op, kind, x, arguments[1]),
            Op::Binary(op @ (BinaryOp::Div | BinaryOp::Rem))
                if instruction.arguments.iter().all(|&operand| self.width(operand, 4) < type_of(kind).bits()) =>
            {
                if op == BinaryOp::Div { self.ins().udiv(x, arguments[1]) } else { self.ins().urem(x, arguments[1]) }
            }
            Op::Binary(op) => self.integer_binary(op, x, arguments[1], self.graph.constant(instruction.arguments[1])),
            Op::Negate if is_float(kind) => self.ins().fneg(x),
            Op::Negate => self.ins().ineg(x),
            Op::Convert => self.convert(from, kind, x),
            Op::Narrow(to) => {
                let narrow = self.ins().ireduce(if to == Element::Byte { I8 } else { I16 }, x);
                if to == Element::Char { self.ins().uextend(I32, narrow) } else { self.ins().sextend(I32, narrow) }
            }
            Op::Compare(if_nan) => self.three_way(from, x, arguments[1], if_nan),
            Op::Math(function) => self.math(function, from, kind, &arguments),
            _ => unreachable!("it is arithmetic"),
        }
    }

    /// How many low bits of the integer `value` may be set, from a look `depth` instructions back. With fewer than its
    /// kind has, it is not negative.
    fn width(&self, value: Value, depth: u32) -> u32 {
        let (instruction, all) = (&self.graph[value], type_of(self.kind(value)).bits());
        let of = |index: usize| self.width(instruction.arguments[index], depth - 1);
        let width = match instruction.op {
            Op::Constant(bits) => i64::BITS - bits.leading_zeros(),
            Op::Length => i32::BITS - 1,
            _ if depth == 0 => all,
            Op::Binary(BinaryOp::And) => of(0).min(of(1)),
            Op::Binary(BinaryOp::Ushr) => of(0)
                .saturating_sub(self.graph.constant(instruction.arguments[1]).map_or(0, |count| count as u32 % all)),
            Op::Convert if self.kind(instruction.arguments[0]) == Kind::Long => of(0),
            _ => all,
        };
        width.min(all)
    }

    fn integer_binary(&mut self, op: BinaryOp, x: clif::Value, y: clif::Value, constant: Option<i64>) -> clif::Value {
        match op {
            BinaryOp::Add => self.ins().iadd(x, y),
            BinaryOp::Sub => self.ins().isub(x, y),
            BinaryOp::Mul => self.ins().imul(x, y),
            BinaryOp::Div if constant.is_some_and(|divisor| divisor != -1) => self.ins().sdiv(x, y),
            // Cranelift traps on the least number over -1, which Java wraps.
            BinaryOp::Div => {
                let (negates, negated, minus_y) =
                    (self.ins().icmp_imm_s(IntCC::Equal, y, -1), self.ins().ineg(x), self.ins().ineg(y));
                let (x, y) = (self.ins().select(negates, negated, x), self.ins().select(negates, minus_y, y));
                self.ins().sdiv(x, y)
            }
            BinaryOp::Rem => self.ins().srem(x, y),
            BinaryOp::Shl => self.ins().ishl(x, y),
            BinaryOp::Shr => self.ins().sshr(x, y),
            BinaryOp::Ushr => self.ins().ushr(x, y),
            BinaryOp::And => self.ins().band(x, y),
            BinaryOp::Or => self.ins().bor(x, y),
            BinaryOp::Xor => self.ins().bxor(x, y),
        }
    }

    fn float_binary(&mut self, op: BinaryOp, kind: Kind, x: clif::Value, y: clif::Value) -> clif::Value {
        match op {
            BinaryOp::Add => self.ins().fadd(x, y),
            BinaryOp::Sub => self.ins().fsub(x, y),
            BinaryOp::Mul => self.ins().fmul(x, y),
            BinaryOp::Div => self.ins().fdiv(x, y),
            // A remainder is exact, so that of two `float`s is that of the same `double`s.
            _ => {
                let operands = [x, y].map(|operand| self.convert(kind, Kind::Double, operand));
                let remainder = self.ask_routine(Routine::Remainder, &operands);
                self.convert(Kind::Double, kind, remainder)
            }
        }
    }

    fn convert(&mut self, from: Kind, to: Kind, x: clif::Value) -> clif::Value {
        match (from, to) {
            _ if from == to => x,
            (Kind::Int, Kind::Long) => self.ins().sextend(type_of(to), x),
            (Kind::Long, Kind::Int) => self.ins().ireduce(I32, x),
            (Kind::Float, Kind::Double) => self.ins().fpromote(F64, x),
            (Kind::Double, Kind::Float) => self.ins().fdemote(F32, x),
            _ if is_float(to) => self.ins().fcvt_from_sint(type_of(to), x),
            _ => self.ins().fcvt_to_sint_sat(type_of(to), x),
        }
    }

    fn three_way(&mut self, kind: Kind, x: clif::Value, y: clif::Value, if_nan: i8) -> clif::Value {
        let [above, below] = [(x, y, if_nan > 0), (y, x, if_nan < 0)].map(|(x, y, with_nan)| match is_float(kind) {
            true => {
                self.ins().fcmp(if with_nan { FloatCC::UnorderedOrGreaterThan } else { FloatCC::GreaterThan }, x, y)
            }
            false => self.ins().icmp(IntCC::SignedGreaterThan, x, y),
        });
        let sign = self.ins().isub(above, below);
        self.ins().sextend(I32, sign)
    }

    fn math(&mut self, function: Math, from: Kind, to: Kind, arguments: &[clif::Value]) -> clif::Value {
        let x = arguments[0];
        let result = match function {
            Math::Min => self.ins().smin(x, arguments[1]),
            Math::Max => self.ins().smax(x, arguments[1]),
            Math::Abs if is_float(from) => self.ins().fabs(x),
            Math::Abs => self.ins().iabs(x),
            Math::Sqrt => self.ins().sqrt(x),
            Math::Floor => self.ins().floor(x),
            Math::Ceil => self.ins().ceil(x),
            Math::Rint => self.ins().nearest(x),
            Math::Fma => self.ins().fma(x, arguments[1], arguments[2]),
            Math::MultiplyHigh => self.ins().smulhi(x, arguments[1]),
            Math::LeadingZeros => self.ins().clz(x),
            Math::TrailingZeros => self.ins().ctz(x),
            Math::BitCount => self.ins().popcnt(x),
            Math::ReverseBytes => self.ins().bswap(x),
            Math::RotateLeft => self.ins().rotl(x, arguments[1]),
            Math::RotateRight => self.ins().rotr(x, arguments[1]),
            Math::Reinterpret => return self.reinterpret(type_of(to), x),
        };
        self.convert(from, to, result)
    }
}
