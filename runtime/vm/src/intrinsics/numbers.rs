//! Arithmetic and bit twiddling that is one or two machine instructions, and the functions of `Math` that the C
//! library computes within the one ulp that Java allows.

use super::{Intrinsic, Table, intrinsics};
use crate::Thread;

/// Turns a closure on numbers into an intrinsic that never declines.
macro_rules! total {
    (|$($argument:ident: $rust:ty),*| $result:expr) => { |_: &mut Thread, $($argument: $rust),*| Some($result) };
}

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/Float" {
        "floatToRawIntBits" "(F)I" => total!(|x: f32| x.to_bits() as i32),
        "intBitsToFloat" "(I)F" => total!(|x: i32| f32::from_bits(x as u32)),
    }
    "java/lang/Double" {
        "doubleToRawLongBits" "(D)J" => total!(|x: f64| x.to_bits() as i64),
        "longBitsToDouble" "(J)D" => total!(|x: i64| f64::from_bits(x as u64)),
    }
    "java/lang/Integer" {
        "numberOfLeadingZeros" "(I)I" => total!(|x: i32| x.leading_zeros() as i32),
        "numberOfTrailingZeros" "(I)I" => total!(|x: i32| x.trailing_zeros() as i32),
        "bitCount" "(I)I" => total!(|x: i32| x.count_ones() as i32),
        "reverseBytes" "(I)I" => total!(|x: i32| x.swap_bytes()),
        "rotateLeft" "(II)I" => total!(|x: i32, distance: i32| x.rotate_left(distance as u32)),
        "rotateRight" "(II)I" => total!(|x: i32, distance: i32| x.rotate_right(distance as u32)),
    }
    "java/lang/Long" {
        "numberOfLeadingZeros" "(J)I" => total!(|x: i64| x.leading_zeros() as i32),
        "numberOfTrailingZeros" "(J)I" => total!(|x: i64| x.trailing_zeros() as i32),
        "bitCount" "(J)I" => total!(|x: i64| x.count_ones() as i32),
        "reverseBytes" "(J)J" => total!(|x: i64| x.swap_bytes()),
        "rotateLeft" "(JI)J" => total!(|x: i64, distance: i32| x.rotate_left(distance as u32)),
        "rotateRight" "(JI)J" => total!(|x: i64, distance: i32| x.rotate_right(distance as u32)),
    }
    "java/lang/Math" {
        "abs" "(I)I" => total!(|x: i32| x.wrapping_abs()),
        "abs" "(J)J" => total!(|x: i64| x.wrapping_abs()),
        "abs" "(F)F" => total!(|x: f32| x.abs()),
        "abs" "(D)D" => total!(|x: f64| x.abs()),
        "min" "(JJ)J" => total!(|x: i64, y: i64| x.min(y)),
        "max" "(JJ)J" => total!(|x: i64, y: i64| x.max(y)),
        "sqrt" "(D)D" => total!(|x: f64| x.sqrt()),
        "floor" "(D)D" => total!(|x: f64| x.floor()),
        "ceil" "(D)D" => total!(|x: f64| x.ceil()),
        "rint" "(D)D" => total!(|x: f64| x.round_ties_even()),
        "sin" "(D)D" => total!(|x: f64| x.sin()),
        "cos" "(D)D" => total!(|x: f64| x.cos()),
        "exp" "(D)D" => total!(|x: f64| x.exp()),
        "log" "(D)D" => total!(|x: f64| x.ln()),
        "pow" "(DD)D" => total!(|x: f64, y: f64| power(x, y)),
        "fma" "(DDD)D" => total!(|x: f64, y: f64, z: f64| x.mul_add(y, z)),
        "fma" "(FFF)F" => total!(|x: f32, y: f32, z: f32| x.mul_add(y, z)),
        "multiplyHigh" "(JJ)J" => total!(|x: i64, y: i64| ((i128::from(x) * i128::from(y)) >> 64) as i64),
    }
    "java/lang/StrictMath" {
        "sqrt" "(D)D" => total!(|x: f64| x.sqrt()),
    }
    "java/util/Objects" {
        "checkIndex" "(II)I" => |_: &mut Thread, index: i32, length: i32| (0..length).contains(&index).then_some(index),
    }
};

fn power(base: f64, exponent: f64) -> f64 {
    match exponent {
        2.0 => base * base,
        0.0 => 1.0,
        // C gives 1.
        _ if base.abs() == 1.0 && !exponent.is_finite() => f64::NAN,
        _ => base.powf(exponent),
    }
}
