//! What an op has seen, for the compiler.
//!
//! Threads race on a profile, and may lose each other's updates. That only makes it less exact: compiled code checks
//! whatever it assumes.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use tenure_gc::{ObjRef, ShapeId};

/// Two counts, for a branch, a jump or a method's entry. For any other op, two shapes and some flags.
#[derive(Debug, Default)]
pub struct Profile {
    /// A count, or one more than the index of the first shape.
    first: AtomicU32,
    /// Likewise for the second, with the flags above it.
    second: AtomicU32,
}

const SHAPE: u32 = ShapeId::LIMIT * 2 - 1;
const PROVISIONAL: u32 = 1 << 26;
const THROWN: u32 = 1 << 27;
const MANY: u32 = 1 << 28;
const NULL: u32 = 1 << 29;
const DECLINED: u32 = 1 << 30;
const SETTLED: u32 = 1 << 31;

#[inline(always)]
fn increment(counter: &AtomicU32) -> u32 {
    let count = counter.load(Relaxed).wrapping_add(1);
    counter.store(count, Relaxed);
    count
}

impl Profile {
    pub(super) const fn new() -> Self {
        Self { first: AtomicU32::new(0), second: AtomicU32::new(0) }
    }

    /// Counts a branch that is taken, or a call, and returns the new count.
    #[inline(always)]
    pub(super) fn count_taken(&self) -> u32 {
        increment(&self.first)
    }

    #[inline(always)]
    pub(super) fn count_not_taken(&self) {
        increment(&self.second);
    }

    /// Makes the next count a multiple of `period`.
    pub(super) fn make_due(&self, period: u32) {
        self.first.store(self.taken() | (period - 1), Relaxed);
    }

    /// Notes the shape of `object`.
    #[inline(always)]
    pub(super) fn see(&self, object: Option<ObjRef>) {
        let (first, second) = (self.first.load(Relaxed), self.second.load(Relaxed));
        let news = match object.map(|object| object.shape().index() + 1) {
            None if second & NULL == 0 => NULL,
            None => return,
            Some(shape) if shape == first || second & MANY != 0 || shape == second & SHAPE => return,
            Some(shape) if first == 0 => return self.first.store(shape, Relaxed),
            Some(shape) if second & SHAPE == 0 => shape,
            Some(_) => MANY,
        };
        // Racing threads can blend two shapes into a third, which the compiler checks like any other.
        self.second.fetch_or(news, Relaxed);
    }

    #[inline(always)]
    pub(super) fn note_declined(&self) {
        if !self.has_declined() {
            self.second.fetch_or(DECLINED, Relaxed);
        }
    }

    /// On a branch, which hardly ever throws, this only makes a count too high.
    pub(super) fn note_thrown(&self) {
        if !self.has_thrown() {
            self.second.fetch_or(THROWN, Relaxed);
        }
    }

    pub(super) fn note_provisional(&self) {
        // Release: as in `note_settled`.
        self.second.fetch_or(PROVISIONAL, Release);
    }

    pub(super) fn note_settled(&self) {
        // Release: pairs with `is_settled`, and publishes the resolution.
        self.second.fetch_or(SETTLED, Release);
    }

    /// How often the branch or jump was taken, or the method called.
    pub fn taken(&self) -> u32 {
        self.first.load(Relaxed)
    }

    /// How often the branch was not taken.
    pub fn not_taken(&self) -> u32 {
        self.second.load(Relaxed)
    }

    /// The shapes that it has seen, unless there were more than two.
    pub fn shapes(&self) -> Option<impl Iterator<Item = ShapeId> + use<>> {
        let (first, second) = (self.first.load(Relaxed), self.second.load(Relaxed));
        let shapes = [first, second & SHAPE].into_iter().filter_map(|shape| shape.checked_sub(1));
        (second & MANY == 0).then(|| shapes.map(ShapeId::from_index))
    }

    /// Whether it has seen null.
    pub fn has_seen_null(&self) -> bool {
        self.second.load(Relaxed) & NULL != 0
    }

    /// Whether the intrinsic of the method that it calls has declined.
    #[inline(always)]
    pub fn has_declined(&self) -> bool {
        self.second.load(Relaxed) & DECLINED != 0
    }

    /// Whether an exception has come out of it, unless it is a branch.
    pub fn has_thrown(&self) -> bool {
        self.second.load(Relaxed) & THROWN != 0
    }

    /// Whether it would have settled, but that the initialiser of its class was still running.
    pub(super) fn is_provisional(&self) -> bool {
        self.second.load(Acquire) & PROVISIONAL != 0
    }

    /// Whether its constant is resolved, and every check on that has passed for good.
    pub(super) fn is_settled(&self) -> bool {
        self.second.load(Acquire) & SETTLED != 0
    }
}
