//! Hiding the cache misses of a trace.
//!
//! An object that lies close to the last one is visited at once, which also keeps neighbours together when they are
//! copied. Any other goes through a short queue, which gives its prefetch time to work.

use crate::ObjRef;

const LENGTH: usize = 16;

/// Whether one object is probably in the cache if the other is.
#[inline(always)]
pub(super) fn are_close(one: ObjRef, other: ObjRef) -> bool {
    const WORDS: u32 = 32;
    one.bits().wrapping_sub(other.bits()).wrapping_add(WORDS) <= 2 * WORDS
}

/// The tasks whose prefetches are under way.
pub(super) struct Queue<T> {
    tasks: [Option<T>; LENGTH],
    pushed: usize,
    popped: usize,
}

impl<T: Copy> Queue<T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self { tasks: [None; LENGTH], pushed: 0, popped: 0 }
    }

    /// Adds `task`, and returns whether the queue is now full.
    #[inline(always)]
    pub(super) fn push(&mut self, task: T) -> bool {
        self.tasks[self.pushed % LENGTH] = Some(task);
        self.pushed += 1;
        self.pushed - self.popped == LENGTH
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<T> {
        self.tasks[self.popped % LENGTH].take().inspect(|_| self.popped += 1)
    }
}
