//! How a young collection records, in an object's old header, where the object has gone.
//!
//! Threads that race for an object each make a copy. The one whose compare-and-swap succeeds has moved the object, and
//! the others take their copies back.

use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::sync::AtomicWord;

use crate::header::{FORWARDED, LOCK_MASK, SELF_FORWARDED};

/// The header that says an object has moved to the reference `target`.
#[inline(always)]
pub const fn moved_to(target: u32) -> u64 {
    (target as u64) << 32 | FORWARDED
}

/// The header that says an object whose header was `header` stays where it is.
#[inline(always)]
pub const fn staying(header: u64) -> u64 {
    header | SELF_FORWARDED
}

/// Where the object at reference `original` ends up, if its `header` says that this is settled.
#[inline(always)]
pub const fn destination(header: u64, original: u32) -> Option<u32> {
    // Both marks make the low bits larger than any lock does, so one comparison rules both out.
    if header & (LOCK_MASK | SELF_FORWARDED) < FORWARDED {
        None
    } else if header & SELF_FORWARDED == 0 {
        Some((header >> 32) as u32)
    } else {
        Some(original)
    }
}

/// Replaces the header `seen` by `settled`. If another thread got there first, returns the header that it wrote.
#[inline(always)]
pub fn settle<const PARALLEL: bool>(header: &impl AtomicWord, seen: u64, settled: u64) -> Result<(), u64> {
    // Relaxed: only the winner reads or scans the copy before the trace ends. The others need just its address.
    if PARALLEL {
        header.compare_exchange(seen, settled, Relaxed, Relaxed).map(drop)
    } else {
        header.store(settled, Relaxed);
        Ok(())
    }
}
