//! Ops, and going from one to the next.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::{mem, ptr};

use super::{FramePointer, Position, Profile};
use crate::Thread;

/// Runs one op, and goes on with [`next`] or [`jump`], or saves a position and returns.
pub(super) type Handler = fn(Pc, FramePointer, &mut Thread);

/// Whether a handler calls the next one itself. Stable Rust does not promise to make that call a jump, but does so when
/// it optimises without debug assertions or unwinding. Otherwise each returns to the loop.
const THREADED: bool = !env!("TENURE_DISPATCH").is_empty() && cfg!(panic = "abort");

/// One pre-decoded instruction. By convention `a` is the slot that it writes, and `b` and `c` those that it reads.
#[repr(C)]
pub(crate) struct Op {
    handler: AtomicPtr<()>,
    pub(crate) a: u16,
    pub(super) b: u16,
    pub(super) c: u16,
    pub(crate) d: u16,
    /// A constant, an address, or two 32-bit halves.
    wide: UnsafeCell<u64>,
    pub(super) profile: Profile,
}

// SAFETY: once an op is shared, `wide` is written only by `rewrite` and `claim`. They write it before the handler that
// reads it is published, and threads that race write the same value.
unsafe impl Sync for Op {}

impl Op {
    pub(super) const fn new(handler: Handler, [a, b, c, d]: [u16; 4], wide: u64) -> Self {
        Self {
            handler: AtomicPtr::new(handler as *mut ()),
            a,
            b,
            c,
            d,
            wide: UnsafeCell::new(wide),
            profile: Profile::new(),
        }
    }

    /// An op with no operands.
    pub(super) const fn bare(handler: Handler) -> Self {
        Self::new(handler, [0; 4], 0)
    }

    #[inline(always)]
    pub(super) fn handler(&self) -> Handler {
        // SAFETY: only a `Handler` is ever stored. Acquire pairs with `rewrite`, which publishes `wide`.
        unsafe { mem::transmute::<*mut (), Handler>(self.handler.load(Acquire)) }
    }

    /// The low bytes of `wide`, as a number.
    #[inline(always)]
    pub(super) fn low<T: Number>(&self) -> T {
        // SAFETY: a number has at most 8 bytes, and any bits are one.
        unsafe { self.wide.get().cast::<T>().read() }
    }

    /// The high half of `wide`.
    #[inline(always)]
    pub(super) fn high(&self) -> i32 {
        // SAFETY: it is within `wide`.
        unsafe { self.wide.get().cast::<i32>().add(1).read() }
    }

    /// The metadata whose address is `wide`.
    ///
    /// # Safety
    /// The op was given the address of a `T` that its class keeps loaded.
    #[inline(always)]
    pub(super) unsafe fn target<T>(&self) -> &'static T {
        // SAFETY: the caller's promise.
        unsafe { &*(self.low::<u64>() as *const T) }
    }

    fn atomic_wide(&self) -> &AtomicU64 {
        // SAFETY: `wide` is aligned, and lives as long as the op.
        unsafe { AtomicU64::from_ptr(self.wide.get()) }
    }

    /// Changes what the op does. The present handler must not read `wide`, unless that stays as it is.
    pub(super) fn rewrite(&self, handler: Handler, wide: u64) {
        self.atomic_wide().store(wide, Relaxed);
        self.handler.store(handler as *mut (), Release);
        self.profile.note_settled();
    }

    /// Sets `wide` if it is zero, and returns what it then is.
    pub(super) fn claim(&self, wide: u64) -> u64 {
        self.atomic_wide().compare_exchange(0, wide, AcqRel, Acquire).map_or_else(|winner| winner, |_| wide)
    }
}

/// The `wide` of two halves.
pub(super) fn halves(low: i32, high: i32) -> u64 {
    u64::from(low as u32) | u64::from(high as u32) << 32
}

/// The `wide` that holds the address of `target`.
pub(super) fn address_of<T>(target: &'static T) -> u64 {
    ptr::from_ref(target) as u64
}

/// A type of at most 8 bytes of which any bits are a value.
pub(crate) trait Number: Copy + PartialOrd {}

macro_rules! numbers {
    ($($number:ty),*) => { $(impl Number for $number {})* };
}
numbers!(u16, i32, u32, i64, u64, f32, f64);

/// The program counter: the address of an op within a sequence.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Pc(*const Op);

impl Pc {
    /// # Safety
    /// `op` belongs to a sequence that the translator or a stub table laid out, in which every step that a handler
    /// takes lands on an op, and every slot that an op names is in its frame and holds what the op takes it to.
    #[inline(always)]
    pub(super) const unsafe fn at(op: *const Op) -> Self {
        Self(op)
    }

    /// The first op of a call of `method`.
    #[inline(always)]
    pub(super) fn entry_of(method: &crate::Method) -> Self {
        // SAFETY: a method has an entry from its making on.
        Self(unsafe { method.entry.get().unwrap_unchecked() })
    }

    pub(super) fn address(self) -> usize {
        self.0 as usize
    }

    /// The op `count` places on.
    #[inline(always)]
    pub(super) fn skip(self, count: usize) -> Self {
        Self(self.0.wrapping_add(count))
    }

    /// Where this op branches to. The distance in bytes is its high half.
    #[inline(always)]
    pub(super) fn branch_target(self) -> Self {
        Self(self.0.wrapping_byte_offset(self.high() as isize))
    }
}

impl Deref for Pc {
    type Target = Op;

    #[inline(always)]
    fn deref(&self) -> &Op {
        // SAFETY: the promise made to `at`.
        unsafe { &*self.0 }
    }
}

/// Goes on at `pc`. It must be the last thing that a handler does.
#[inline(always)]
pub(super) fn jump(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    if THREADED { pc.handler()(pc, frame, thread) } else { thread.record().stack.save(Position { pc, frame }) }
}

/// Goes on after `pc`.
#[inline(always)]
pub(super) fn next(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    jump(pc.skip(1), frame, thread);
}

/// Writes the result of the op at `pc`, and goes on after it.
#[inline(always)]
pub(super) fn produce<T: Number>(pc: Pc, frame: FramePointer, thread: &mut Thread, result: T) {
    frame.set(pc.a, result);
    next(pc, frame, thread);
}
