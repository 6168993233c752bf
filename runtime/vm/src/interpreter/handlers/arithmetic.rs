//! Arithmetic, comparisons and conversions.

use std::cmp::Ordering;

use tenure_classfile::{BinaryOp, Element, Kind};

use crate::interpreter::FramePointer;
use crate::interpreter::op::{Handler, Number, Pc, produce};
use crate::interpreter::unwind::slow_path;
use crate::{Exception, Thread};

/// The right-hand operand: the op's own constant if `CONSTANT`, and otherwise slot `c`.
#[inline(always)]
fn right<T: Number, const CONSTANT: bool>(pc: Pc, frame: FramePointer) -> T {
    if CONSTANT { pc.low() } else { frame.get(pc.c) }
}

#[cold]
#[inline(never)]
fn throw_division_by_zero(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| Err(thread.throw(Exception::Arithmetic, "/ by zero")));
}

/// Defines a generic handler for two operands of which the second may be a constant.
macro_rules! binary_handler {
    ($name:ident |$x:ident: $left:ty, $y:ident: $right:ty| $(unless $zero:expr,)? => $result:expr) => {
        fn $name<const CONSTANT: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
            let ($x, $y) = (frame.get::<$left>(pc.b), right::<$right, CONSTANT>(pc, frame));
            $(if $zero {
                return throw_division_by_zero(pc, frame, thread);
            })?
            produce(pc, frame, thread, $result);
        }
    };
}

/// Picks among the handlers of one number type.
macro_rules! binary_table {
    ($op:ident, $constant:ident; $($variant:ident $name:ident [$($definition:tt)*])*) => {
        match $op {
            $(BinaryOp::$variant => {
                binary_handler!($name $($definition)*);
                if $constant { $name::<true> as Handler } else { $name::<false> }
            })*
            #[allow(unreachable_patterns, reason = "only floating-point types lack some operations")]
            _ => unreachable!("no instruction does {:?} on floating-point numbers", $op),
        }
    };
}

macro_rules! integer_table {
    ($op:ident, $constant:ident, $signed:ty, $unsigned:ty) => {
        binary_table! { $op, $constant;
            Add add [|x: $signed, y: $signed| => x.wrapping_add(y)]
            Sub subtract [|x: $signed, y: $signed| => x.wrapping_sub(y)]
            Mul multiply [|x: $signed, y: $signed| => x.wrapping_mul(y)]
            Div divide [|x: $signed, y: $signed| unless y == 0, => x.wrapping_div(y)]
            Rem remainder [|x: $signed, y: $signed| unless y == 0, => x.wrapping_rem(y)]
            Shl shift_left [|x: $signed, y: u32| => x.wrapping_shl(y)]
            Shr shift_right [|x: $signed, y: u32| => x.wrapping_shr(y)]
            Ushr shift_right_unsigned [|x: $unsigned, y: u32| => x.wrapping_shr(y)]
            And and [|x: $signed, y: $signed| => x & y]
            Or or [|x: $signed, y: $signed| => x | y]
            Xor xor [|x: $signed, y: $signed| => x ^ y]
        }
    };
}

macro_rules! float_table {
    ($op:ident, $constant:ident, $float:ty) => {
        binary_table! { $op, $constant;
            Add add_floats [|x: $float, y: $float| => x + y]
            Sub subtract_floats [|x: $float, y: $float| => x - y]
            Mul multiply_floats [|x: $float, y: $float| => x * y]
            Div divide_floats [|x: $float, y: $float| => x / y]
            Rem float_remainder [|x: $float, y: $float| => x % y]
        }
    };
}

/// The handler of `op` on numbers of `kind`, whose right-hand operand is a slot or a `constant`.
pub fn binary(kind: Kind, op: BinaryOp, constant: bool) -> Handler {
    match kind {
        Kind::Int => integer_table!(op, constant, i32, u32),
        Kind::Long => integer_table!(op, constant, i64, u64),
        Kind::Float => float_table!(op, constant, f32),
        Kind::Double => float_table!(op, constant, f64),
        Kind::Reference => unreachable!("no instruction does arithmetic on references"),
    }
}

/// `Math.min` or `Math.max` of two `int`s.
pub fn extreme<const MAX: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (x, y) = (frame.get::<i32>(pc.b), frame.get(pc.c));
    produce(pc, frame, thread, if MAX { x.max(y) } else { x.min(y) });
}

/// The handler that applies a closure to slot `b`.
macro_rules! unary {
    (|$x:ident: $from:ty| $result:expr) => {
        |pc, frame, thread| {
            let $x = frame.get::<$from>(pc.b);
            produce(pc, frame, thread, $result)
        }
    };
}

pub fn negate(kind: Kind) -> Handler {
    match kind {
        Kind::Int => unary!(|x: i32| x.wrapping_neg()),
        Kind::Long => unary!(|x: i64| x.wrapping_neg()),
        Kind::Float => unary!(|x: f32| -x),
        Kind::Double => unary!(|x: f64| -x),
        Kind::Reference => unreachable!("no instruction negates a reference"),
    }
}

/// Rust's `as` rounds, saturates and treats NaN exactly as Java's conversions do.
pub fn convert(from: Kind, to: Kind) -> Handler {
    use Kind::{Double, Float, Int, Long};
    match (from, to) {
        (Int, Long) => unary!(|x: i32| i64::from(x)),
        (Int, Float) => unary!(|x: i32| x as f32),
        (Int, Double) => unary!(|x: i32| f64::from(x)),
        (Long, Int) => unary!(|x: i64| x as i32),
        (Long, Float) => unary!(|x: i64| x as f32),
        (Long, Double) => unary!(|x: i64| x as f64),
        (Float, Int) => unary!(|x: f32| x as i32),
        (Float, Long) => unary!(|x: f32| x as i64),
        (Float, Double) => unary!(|x: f32| f64::from(x)),
        (Double, Int) => unary!(|x: f64| x as i32),
        (Double, Long) => unary!(|x: f64| x as i64),
        (Double, Float) => unary!(|x: f64| x as f32),
        _ => unreachable!("no instruction converts {from:?} to {to:?}"),
    }
}

pub fn narrow(to: Element) -> Handler {
    match to {
        Element::Byte => unary!(|x: i32| i32::from(x as i8)),
        Element::Char => unary!(|x: i32| i32::from(x as u16)),
        _ => unary!(|x: i32| i32::from(x as i16)),
    }
}

/// -1, 0 or 1, or `if_nan`.
#[inline(always)]
pub(super) fn three_way<T: Number>(x: T, y: T, if_nan: i32) -> i32 {
    x.partial_cmp(&y).map_or(if_nan, |order: Ordering| order as i32)
}

/// The op's constant is the result for NaN.
pub fn compare(kind: Kind) -> Handler {
    fn handler<T: Number>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
        produce(pc, frame, thread, three_way::<T>(frame.get(pc.b), frame.get(pc.c), pc.low()));
    }
    match kind {
        Kind::Float => handler::<f32>,
        Kind::Double => handler::<f64>,
        _ => handler::<i64>,
    }
}
