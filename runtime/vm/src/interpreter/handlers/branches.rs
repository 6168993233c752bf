//! Jumps, conditional branches and switches. Every branch that can close a loop polls for a safepoint.

use std::marker::PhantomData;

use tenure_classfile::Condition;

use super::arithmetic::three_way;
use super::{must_stop, throw_null};
use crate::compiled::{self, LOOP_PERIOD, MAX_FRAME_SIZE};
use crate::interpreter::op::{Handler, Number, Pc, jump, next};
use crate::interpreter::unwind::slow_path;
use crate::interpreter::{Comparison, Direction, FramePointer, Position, is_profiled};
use crate::{Java, Thread, vm};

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

fn branch<C: Comparands, const CONDITION: u8, const DIRECTION: u8, const PROFILED: bool>(
    pc: Pc,
    frame: FramePointer,
    thread: &mut Thread,
) {
    if DIRECTION == Direction::Counting as u8 {
        frame.set(pc.b, frame.get::<i32>(pc.b).wrapping_add((pc.d as i16).into()));
    }
    let Some((x, y)) = C::load(pc, frame) else { return throw_null(pc, frame, thread) };
    // In the order of `Condition`.
    if ![x == y, x != y, x < y, x >= y, x > y, x <= y][usize::from(CONDITION)] {
        // Left to itself the compiler picks the next op with a conditional move, and the indirect jump then has two
        // targets that it must wait for. A real branch is predicted better.
        std::hint::black_box(());
        if PROFILED {
            pc.profile.count_not_taken();
        }
        next(pc, frame, thread);
    } else if DIRECTION == Direction::Forward as u8 {
        goto::<false, PROFILED>(pc, frame, thread);
    } else {
        goto::<true, PROFILED>(pc, frame, thread);
    }
}

pub fn conditional(comparison: Comparison, condition: Condition, direction: Direction, profiled: bool) -> Handler {
    fn by_direction<C: Comparands, const CONDITION: u8, const PROFILED: bool>(direction: Direction) -> Handler {
        match direction {
            Direction::Forward => branch::<C, CONDITION, { Direction::Forward as u8 }, PROFILED>,
            Direction::Backward => branch::<C, CONDITION, { Direction::Backward as u8 }, PROFILED>,
            Direction::Counting => branch::<C, CONDITION, { Direction::Counting as u8 }, PROFILED>,
        }
    }
    fn pick<C: Comparands>(condition: Condition, direction: Direction, profiled: bool) -> Handler {
        macro_rules! table {
            ($($condition:ident)*) => {
                match condition {$(
                    Condition::$condition if profiled => by_direction::<C, { Condition::$condition as u8 }, true>(direction),
                    Condition::$condition => by_direction::<C, { Condition::$condition as u8 }, false>(direction),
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
    pick(condition, direction, profiled)
}

pub fn unconditional(direction: Direction, profiled: bool) -> Handler {
    match (direction, profiled) {
        (Direction::Forward, _) => goto::<false, false>,
        (_, false) => goto::<true, false>,
        (_, true) => goto::<true, true>,
    }
}

#[inline(always)]
fn goto<const BACKWARD: bool, const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let is_due = PROFILED && pc.profile.count_taken().is_multiple_of(LOOP_PERIOD);
    if BACKWARD && must_stop(frame, thread) {
        return poll_and_branch(pc, frame, thread);
    }
    if BACKWARD && is_due {
        return report_loop(pc, frame, thread);
    }
    jump(pc.branch_target(), frame, thread);
}

#[cold]
#[inline(never)]
fn poll_and_branch(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| {
        thread.mutator_mut().poll();
        thread.check_faults()?;
        // Under `-XX:StressGC` every branch comes this way.
        let is_due = is_profiled() && pc.profile.taken().is_multiple_of(LOOP_PERIOD);
        if is_due { offer_loop(thread, pc, frame) } else { Ok(Position { pc: pc.branch_target(), frame }) }
    });
}

#[cold]
#[inline(never)]
fn report_loop(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| offer_loop(thread, pc, frame));
}

/// Takes the branch, in compiled code if there is some for its loop and both stacks have room.
fn offer_loop(thread: &mut Thread, pc: Pc, frame: FramePointer) -> Java<Position> {
    let (method, target) = (frame.method(), pc.branch_target());
    let has_room = frame.address() < thread.mutator().stack_limit() && thread.native_stack_left() > 2 * MAX_FRAME_SIZE;
    let step = method.translation.get().and_then(|translation| translation.index_of(target));
    let step = step.filter(|_| has_room && target.address() <= pc.address());
    match step.zip(vm().compiler()).and_then(|(step, compiler)| compiler.looped(thread, method, step)) {
        // SAFETY: the code takes a frame at that step, and there has been no safepoint since the compiler offered it.
        Some(entry) => unsafe { compiled::enter(thread, frame, entry, frame.address()) },
        None => Ok(Position { pc: target, frame }),
    }
}

pub fn switch(table: bool, profiled: bool) -> Handler {
    match (table, profiled) {
        (true, false) => table_switch::<false>,
        (true, true) => table_switch::<true>,
        (false, false) => lookup_switch::<false>,
        (false, true) => lookup_switch::<true>,
    }
}

/// The low half is the first key.
fn table_switch<const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let case = (frame.get::<i32>(pc.b).wrapping_sub(pc.low()) as u32).min(pc.high() as u32);
    goto::<true, PROFILED>(pc.skip(1 + case as usize), frame, thread);
}

/// The keys of the cases ascend.
fn lookup_switch<const PROFILED: bool>(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let (key, cases) = (frame.get::<i32>(pc.b), pc.high() as usize);
    let (mut first, mut end) = (0, cases);
    while first < end {
        let middle = (first + end) / 2;
        match pc.skip(1 + middle).low::<i32>().cmp(&key) {
            std::cmp::Ordering::Less => first = middle + 1,
            std::cmp::Ordering::Equal => return goto::<true, PROFILED>(pc.skip(1 + middle), frame, thread),
            std::cmp::Ordering::Greater => end = middle,
        }
    }
    goto::<true, PROFILED>(pc.skip(1 + cases), frame, thread);
}
