//! Jumps, conditional branches and switches. Every branch that can close a loop polls for a safepoint.

use std::marker::PhantomData;

use tenure_classfile::Condition;

use super::arithmetic::three_way;
use super::{must_stop, throw_null};
use crate::Thread;
use crate::interpreter::op::{Handler, Number, Pc, jump, next};
use crate::interpreter::unwind::slow_path;
use crate::interpreter::{FramePointer, Position};

/// What a branch compares slot `b` with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    /// Slot `c`, both holding an `int` or a reference.
    Ints,
    /// The op's low half.
    IntAndConstant,
    /// The length of the array in slot `c`.
    IntAndLength,
    Longs,
    LongAndConstant,
    /// With the result for NaN.
    Floats(i8),
    Doubles(i8),
}

/// How a branch relates to a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
    /// Backward, after adding `d` to the `int` in slot `b`.
    Counting,
}

trait Comparands {
    type Number: Number;

    /// The two values, or `None` for a null array.
    fn load(pc: Pc, frame: FramePointer) -> Option<(Self::Number, Self::Number)>;
}

struct Slots<T>(PhantomData<T>);
struct Constant<T>(PhantomData<T>);
struct Length;
struct Floats<T, const IF_NAN: i32>(PhantomData<T>);

impl<T: Number> Comparands for Slots<T> {
    type Number = T;

    #[inline(always)]
    fn load(pc: Pc, frame: FramePointer) -> Option<(T, T)> {
        Some((frame.get(pc.b), frame.get(pc.c)))
    }
}

impl<T: Number + From<i32>> Comparands for Constant<T> {
    type Number = T;

    #[inline(always)]
    fn load(pc: Pc, frame: FramePointer) -> Option<(T, T)> {
        Some((frame.get(pc.b), pc.low::<i32>().into()))
    }
}

impl Comparands for Length {
    type Number = i32;

    #[inline(always)]
    fn load(pc: Pc, frame: FramePointer) -> Option<(i32, i32)> {
        Some((frame.get(pc.b), frame.object(pc.c)?.array_length() as i32))
    }
}

impl<T: Number, const IF_NAN: i32> Comparands for Floats<T, IF_NAN> {
    type Number = i32;

    #[inline(always)]
    fn load(pc: Pc, frame: FramePointer) -> Option<(i32, i32)> {
        Some((three_way::<T>(frame.get(pc.b), frame.get(pc.c), IF_NAN), 0))
    }
}

fn branch<C: Comparands, const CONDITION: u8, const DIRECTION: u8>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    if DIRECTION == Direction::Counting as u8 {
        frame.set(pc.b, frame.get::<i32>(pc.b).wrapping_add((pc.d as i16).into()));
    }
    let Some((x, y)) = C::load(pc, frame) else { return throw_null(pc, frame, thread) };
    // In the order of `Condition`.
    if ![x == y, x != y, x < y, x >= y, x > y, x <= y][usize::from(CONDITION)] {
        // Left to itself the compiler picks the next op with a conditional move, and the indirect jump then has two
        // targets that it must wait for. A real branch is predicted better.
        std::hint::black_box(());
        next(pc, frame, thread);
    } else if DIRECTION == Direction::Forward as u8 {
        goto::<false>(pc, frame, thread);
    } else {
        goto::<true>(pc, frame, thread);
    }
}

pub fn conditional(comparison: Comparison, condition: Condition, direction: Direction) -> Handler {
    fn pick<C: Comparands>(condition: Condition, direction: Direction) -> Handler {
        macro_rules! table {
            ($($condition:ident)*) => {
                match condition {$(
                    Condition::$condition => match direction {
                        Direction::Forward => branch::<C, { Condition::$condition as u8 }, { Direction::Forward as u8 }>,
                        Direction::Backward => branch::<C, { Condition::$condition as u8 }, { Direction::Backward as u8 }>,
                        Direction::Counting => branch::<C, { Condition::$condition as u8 }, { Direction::Counting as u8 }>,
                    },
                )*}
            };
        }
        table!(Eq Ne Lt Ge Gt Le)
    }
    let pick = match comparison {
        Comparison::Ints => pick::<Slots<i32>>,
        Comparison::IntAndConstant => pick::<Constant<i32>>,
        Comparison::IntAndLength => pick::<Length>,
        Comparison::Longs => pick::<Slots<i64>>,
        Comparison::LongAndConstant => pick::<Constant<i64>>,
        Comparison::Floats(..0) => pick::<Floats<f32, -1>>,
        Comparison::Floats(_) => pick::<Floats<f32, 1>>,
        Comparison::Doubles(..0) => pick::<Floats<f64, -1>>,
        Comparison::Doubles(_) => pick::<Floats<f64, 1>>,
    };
    pick(condition, direction)
}

#[inline(always)]
pub fn goto<const BACKWARD: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    if BACKWARD && must_stop(frame, thread) {
        return poll_and_branch(pc, frame, thread);
    }
    jump(pc.branch_target(), frame, thread);
}

#[cold]
#[inline(never)]
fn poll_and_branch(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| {
        thread.mutator_mut().poll();
        Ok(Position { pc: pc.branch_target(), frame })
    });
}

// A switch is followed by one jump for each case and one for the default. Its high half is the number of cases.

/// The low half is the first key.
pub fn table_switch(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let case = (frame.get::<i32>(pc.b).wrapping_sub(pc.low()) as u32).min(pc.high() as u32);
    take_case(pc, frame, thread, case as usize);
}

/// The low half of each case's jump is its key, and they ascend.
pub fn lookup_switch(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (key, cases) = (frame.get::<i32>(pc.b), pc.high() as usize);
    let (mut first, mut end) = (0, cases);
    while first < end {
        let middle = (first + end) / 2;
        match pc.skip(1 + middle).low::<i32>().cmp(&key) {
            std::cmp::Ordering::Less => first = middle + 1,
            std::cmp::Ordering::Equal => return take_case(pc, frame, thread, middle),
            std::cmp::Ordering::Greater => end = middle,
        }
    }
    take_case(pc, frame, thread, cases);
}

#[inline(always)]
fn take_case(pc: Pc, frame: FramePointer, thread: &mut Thread, case: usize) {
    goto::<true>(pc.skip(1 + case), frame, thread);
}
