//! Threads that are refused memory and ask again and again.
//!
//! Each attempt costs a full collection, so between them they would keep the world stopped for ever. Instead they leave
//! the other threads as much time as the last refusal took.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::Mutator;

/// A thread may be refused this often while it unwinds, and is not held back before it can let go of anything.
const FREE_REFUSALS: u8 = 4;

impl Mutator {
    /// Waits until this thread may ask for a collection.
    pub(super) fn hold_back(&mut self) {
        while self.refusals >= FREE_REFUSALS {
            // Relaxed: the time is only advice.
            let until = Duration::from_nanos(self.heap.calm_until.load(Relaxed));
            let Some(wait) = until.checked_sub(self.heap.created.elapsed()) else { return };
            self.blocking(|| std::thread::sleep(wait));
        }
    }

    /// Notes that the allocation for which this thread `asked` at that time has been refused.
    pub(super) fn note_refusal(&mut self, asked: Instant) {
        self.refusals = self.refusals.saturating_add(1);
        self.heap.calm_until.store((self.heap.created.elapsed() + asked.elapsed()).as_nanos() as u64, Relaxed);
        self.heap.safepoints.favour(&self.member);
    }
}
