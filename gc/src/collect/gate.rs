//! Lets threads slide chunks at once, where a chunk may land on earlier ones.
//!
//! Chunks are handed out in order, and a chunk waits only for earlier ones. So the earliest unfinished chunk never
//! waits, and the threads cannot deadlock.

use std::ops::Range;

use tenure_alloc::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use tenure_alloc::sync::atomic::{AtomicBool, AtomicUsize};

use super::work::wait_until;

/// Hands out numbered chunks, and tracks which have been vacated.
pub struct Gate {
    next: AtomicUsize,
    vacated: Box<[AtomicBool]>,
}

impl Gate {
    /// A gate for `count` chunks.
    pub fn new(count: usize) -> Self {
        Self { next: AtomicUsize::new(0), vacated: (0..count).map(|_| AtomicBool::new(false)).collect() }
    }

    /// The next chunk that nobody has, if any.
    pub fn claim(&self) -> Option<usize> {
        Some(self.next.fetch_add(1, Relaxed)).filter(|&chunk| chunk < self.vacated.len())
    }

    /// Runs `slide` for `chunk` once those of `landing` that come before it are vacated, and then vacates it.
    #[inline(always)]
    pub fn pass(&self, chunk: usize, landing: Range<usize>, slide: impl FnOnce()) {
        for earlier in landing.start..landing.end.min(chunk) {
            // Acquire: pairs with the Release below, so the earlier chunk is read before this one overwrites it.
            wait_until(|| self.vacated[earlier].load(Acquire));
        }
        slide();
        self.vacated[chunk].store(true, Release);
    }
}
