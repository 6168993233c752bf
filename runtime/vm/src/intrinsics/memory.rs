//! The accesses of `jdk.internal.misc.Unsafe`, on which var handles, atomics and buffers stand.
//!
//! Each names its memory by an object and an offset, or by null and an address, and its caller vouches for that. An
//! address may still fault, if it is in a mapped file. Then the intrinsic declines, and the call that follows throws.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, fence};

use tenure_gc::{Address, ObjRef};

use super::signature::Operand;
use super::{Intrinsic, Table, intrinsics};
use crate::Thread;
use crate::object::Place;

type Base = Option<ObjRef>;

/// The table, with the rows that every type has, and those that every type with atomic updates has.
macro_rules! accesses {
    (plain { $($name:literal $code:literal $rust:ty,)* } atomic { $($atomic_name:literal $atomic_code:literal $atomic:ty,)* } $($rest:tt)*) => {
        intrinsics! { "jdk/internal/misc/Unsafe" {
            $(
                (concat!("get", $name)) (concat!("(Ljava/lang/Object;J)", $code)) => get::<$rust, false>,
                (concat!("get", $name, "Unaligned")) (concat!("(Ljava/lang/Object;J)", $code)) => get::<$rust, false>,
                (concat!("get", $name, "Opaque")) (concat!("(Ljava/lang/Object;J)", $code)) => get::<$rust, false>,
                (concat!("get", $name, "Acquire")) (concat!("(Ljava/lang/Object;J)", $code)) => get::<$rust, true>,
                (concat!("get", $name, "Volatile")) (concat!("(Ljava/lang/Object;J)", $code)) => get::<$rust, true>,
                (concat!("put", $name)) (concat!("(Ljava/lang/Object;J", $code, ")V")) => put::<$rust>,
                (concat!("put", $name, "Unaligned")) (concat!("(Ljava/lang/Object;J", $code, ")V")) => put::<$rust>,
                (concat!("put", $name, "Opaque")) (concat!("(Ljava/lang/Object;J", $code, ")V")) => put::<$rust>,
                (concat!("put", $name, "Release")) (concat!("(Ljava/lang/Object;J", $code, ")V")) => put_ordered::<$rust, false>,
                (concat!("put", $name, "Volatile")) (concat!("(Ljava/lang/Object;J", $code, ")V")) => put_ordered::<$rust, true>,
            )*
            $(
                (concat!("compareAndSet", $atomic_name)) (concat!("(Ljava/lang/Object;J", $atomic_code, $atomic_code, ")Z")) => compare_and_set::<$atomic>,
                (concat!("weakCompareAndSet", $atomic_name)) (concat!("(Ljava/lang/Object;J", $atomic_code, $atomic_code, ")Z")) => compare_and_set::<$atomic>,
                (concat!("compareAndExchange", $atomic_name)) (concat!("(Ljava/lang/Object;J", $atomic_code, $atomic_code, ")", $atomic_code)) => compare_and_exchange::<$atomic>,
                (concat!("getAndSet", $atomic_name)) (concat!("(Ljava/lang/Object;J", $atomic_code, ")", $atomic_code)) => get_and_set::<$atomic>,
            )*
            $($rest)*
        } }
    };
}

pub(super) static INTRINSICS: Table<Intrinsic> = accesses! {
    plain {
        "Reference" "Ljava/lang/Object;" Base,
        "Int" "I" i32,
        "Long" "J" i64,
        "Byte" "B" i8,
        "Boolean" "Z" bool,
        "Short" "S" i16,
        "Char" "C" u16,
        "Float" "F" f32,
        "Double" "D" f64,
    }
    atomic {
        "Reference" "Ljava/lang/Object;" Base,
        "Int" "I" i32,
        "Long" "J" i64,
    }
    "getAndAddInt" "(Ljava/lang/Object;JI)I" => |thread: &mut Thread, _: ObjRef, base: Base, offset: i64, delta: i32| {
        access(thread, base, offset, |place| atomic::<AtomicI32>(place).fetch_add(delta, SeqCst))
    },
    "getAndAddLong" "(Ljava/lang/Object;JJ)J" => |thread: &mut Thread, _: ObjRef, base: Base, offset: i64, delta: i64| {
        access(thread, base, offset, |place| atomic::<AtomicI64>(place).fetch_add(delta, SeqCst))
    },
    "loadFence" "()V" => barrier::<false>,
    "storeFence" "()V" => barrier::<false>,
    "fullFence" "()V" => barrier::<true>,
    "setMemory0" "(Ljava/lang/Object;JJB)V" => set_memory,
    "copyMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJ)V" => copy_memory,
    "copySwapMemory0" "(Ljava/lang/Object;JLjava/lang/Object;JJJ)V" => copy_swap_memory,
};

#[inline(always)]
fn locate(base: Base, offset: i64) -> Place {
    // SAFETY: the caller of `Unsafe` answers for it.
    unsafe { Place::at(Address(base.map_or(0, |object| object.address().0).wrapping_add(offset as usize))) }
}

/// Runs `work` on the place. There is no result if it is outside the heap, and has faulted.
#[inline(always)]
fn access<R>(thread: &Thread, base: Base, offset: i64, work: impl FnOnce(Place) -> R) -> Option<R> {
    let place = locate(base, offset);
    if base.is_some() { Some(work(place)) } else { thread.fallibly(|| work(place)) }
}

#[inline(always)]
fn atomic<'a, A>(place: Place) -> &'a A {
    // SAFETY: the caller of `Unsafe` answers for the place, and for its alignment.
    unsafe { &*place.address().as_ptr() }
}

/// A type that `Unsafe` reads and writes, aligned or not.
trait Accessed: Operand + Copy + PartialEq {
    #[inline(always)]
    fn load(place: Place) -> Self {
        place.load::<Unaligned<Self>>().0
    }

    /// The write barrier, for a value that has been stored.
    #[inline(always)]
    fn stored(self, _: &Thread, _: Place) {}
}

#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Unaligned<T: Copy>(T);

impl Accessed for i8 {}
impl Accessed for i16 {}
impl Accessed for u16 {}
impl Accessed for i32 {}
impl Accessed for i64 {}
impl Accessed for f32 {}
impl Accessed for f64 {}

impl Accessed for bool {
    fn load(place: Place) -> Self {
        place.load::<u8>() != 0
    }
}

impl Accessed for Base {
    #[inline(always)]
    fn stored(self, thread: &Thread, place: Place) {
        thread.mutator().post_write(place.slot(), self);
    }
}

/// A type with atomic updates.
trait Updated: Accessed {
    fn compare_and_exchange(place: Place, expected: Self, new: Self) -> Self;
    fn swap(place: Place, new: Self) -> Self;
}

macro_rules! updated {
    ($($rust:ty, $atomic:ty, $encode:expr, $decode:expr;)*) => {$(
        impl Updated for $rust {
            #[inline(always)]
            fn compare_and_exchange(place: Place, expected: Self, new: Self) -> Self {
                let outcome = atomic::<$atomic>(place).compare_exchange($encode(expected), $encode(new), SeqCst, SeqCst);
                $decode(outcome.unwrap_or_else(|found| found))
            }

            #[inline(always)]
            fn swap(place: Place, new: Self) -> Self {
                $decode(atomic::<$atomic>(place).swap($encode(new), SeqCst))
            }
        }
    )*};
}

fn decode(bits: u32) -> Base {
    // SAFETY: the bits come from a place that holds a reference.
    unsafe { ObjRef::from_bits(bits) }
}

updated! {
    i32, AtomicI32, i32::from, i32::from;
    i64, AtomicI64, i64::from, i64::from;
    Base, AtomicU32, ObjRef::encode, decode;
}

fn get<T: Accessed, const ORDERED: bool>(thread: &mut Thread, _: ObjRef, base: Base, offset: i64) -> Option<T> {
    let value = access(thread, base, offset, T::load)?;
    if ORDERED {
        fence(Acquire);
    }
    Some(value)
}

fn put<T: Accessed>(thread: &mut Thread, _: ObjRef, base: Base, offset: i64, value: T) -> Option<()> {
    access(thread, base, offset, |place| place.store(Unaligned(value)))?;
    value.stored(thread, locate(base, offset));
    Some(())
}

fn put_ordered<T: Accessed, const VOLATILE: bool>(
    thread: &mut Thread,
    this: ObjRef,
    base: Base,
    offset: i64,
    value: T,
) -> Option<()> {
    fence(Release);
    put(thread, this, base, offset, value)?;
    barrier::<VOLATILE>(thread, this)
}

fn compare_and_exchange<T: Updated>(
    thread: &mut Thread,
    _: ObjRef,
    base: Base,
    offset: i64,
    expected: T,
    new: T,
) -> Option<T> {
    let found = access(thread, base, offset, |place| T::compare_and_exchange(place, expected, new))?;
    if found == expected {
        new.stored(thread, locate(base, offset));
    }
    Some(found)
}

fn compare_and_set<T: Updated>(
    thread: &mut Thread,
    this: ObjRef,
    base: Base,
    offset: i64,
    expected: T,
    new: T,
) -> Option<bool> {
    compare_and_exchange(thread, this, base, offset, expected, new).map(|found| found == expected)
}

fn get_and_set<T: Updated>(thread: &mut Thread, _: ObjRef, base: Base, offset: i64, new: T) -> Option<T> {
    let found = access(thread, base, offset, |place| T::swap(place, new))?;
    new.stored(thread, locate(base, offset));
    Some(found)
}

fn barrier<const FULL: bool>(_: &mut Thread, _: ObjRef) -> Option<()> {
    fence(if FULL { SeqCst } else { std::sync::atomic::Ordering::AcqRel });
    Some(())
}

fn bytes_at(base: Base, offset: i64) -> *mut u8 {
    locate(base, offset).address().as_ptr()
}

/// Calls `work` with the start and the length of each piece of `count` bytes, from the end if `backwards`, until one faults.
/// Skipping an instruction takes a signal, and a long range past a file's end has millions.
fn in_pieces(thread: &Thread, count: i64, backwards: bool, work: impl Fn(i64, usize)) -> Option<()> {
    const PIECE: i64 = 1 << 20;
    (0..count).step_by(PIECE as usize).try_for_each(|done| {
        let length = PIECE.min(count - done);
        thread.fallibly(|| work(if backwards { count - done - length } else { done }, length as usize))
    })
}

fn set_memory(thread: &mut Thread, _: ObjRef, base: Base, offset: i64, count: i64, value: i8) -> Option<()> {
    // SAFETY: the caller of `Unsafe` answers for the range.
    in_pieces(thread, count, false, |at, length| unsafe {
        bytes_at(base, offset + at).write_bytes(value as u8, length)
    })
}

fn copy_memory(
    thread: &mut Thread,
    _: ObjRef,
    source: Base,
    from: i64,
    target: Base,
    to: i64,
    count: i64,
) -> Option<()> {
    let (source, target) = (bytes_at(source, from), bytes_at(target, to));
    let overtakes = target.addr().wrapping_sub(source.addr()) < count as usize;
    // SAFETY: the caller of `Unsafe` answers for the ranges.
    let copy = |at, length| unsafe { ptr::copy(source.add(at as usize), target.add(at as usize), length) };
    in_pieces(thread, count, overtakes, copy)
}

#[expect(clippy::too_many_arguments, reason = "they are the Java method's")]
fn copy_swap_memory(
    thread: &mut Thread,
    this: ObjRef,
    source: Base,
    from: i64,
    target: Base,
    to: i64,
    count: i64,
    size: i64,
) -> Option<()> {
    copy_memory(thread, this, source, from, target, to, count)?;
    // SAFETY: the caller of `Unsafe` answers for the range.
    let copy = unsafe { std::slice::from_raw_parts_mut(bytes_at(target, to), count as usize) };
    thread.fallibly(|| copy.chunks_exact_mut(size as usize).for_each(<[u8]>::reverse))
}
