//! The two lock bits of a header.
//!
//! | Bits | Meaning |
//! |---|---|
//! | `UNLOCKED` | Nobody holds the lock. |
//! | `THIN` | Some thread holds it, and can release it with one atomic subtraction. |
//! | `INFLATED` | Some thread holds it, and must wake an entrant of the fat monitor when it lets go. |
//!
//! Which thread holds it is known only from the lock stacks. The header's other bits may change at any time.

use std::hint::cold_path;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};

use tenure_alloc::sync::AtomicWord;
use tenure_gc::header::{INFLATED, LOCK_MASK, THIN, UNLOCKED};

/// Replaces the lock bits by what `change` gives for them, unless that is `None`. Returns the bits that it found.
#[inline(always)]
fn update(header: &impl AtomicWord, order: Ordering, change: impl Fn(u64) -> Option<u64>) -> u64 {
    let mut word = header.load(Relaxed);
    while let Some(bits) = change(word & LOCK_MASK) {
        match header.compare_exchange(word, word & !LOCK_MASK | bits, order, Relaxed) {
            Ok(_) => break,
            Err(changed) => {
                cold_path();
                word = changed;
            }
        }
    }
    word & LOCK_MASK
}

/// Whether some thread held the lock a moment ago. The holder itself always gets `true`.
#[inline(always)]
pub(crate) fn is_locked(header: &impl AtomicWord) -> bool {
    header.load(Relaxed) & LOCK_MASK != UNLOCKED
}

/// Takes the lock if it is free.
#[inline(always)]
pub(crate) fn try_lock(header: &impl AtomicWord) -> bool {
    // Acquire: pairs with the Release of both ways to unlock, and shows what the last holder wrote.
    update(header, Acquire, |bits| (bits == UNLOCKED).then_some(THIN)) == UNLOCKED
}

/// Lets go of a lock that the caller holds, unless it is inflated.
#[inline(always)]
pub(crate) fn try_unlock(header: &impl AtomicWord) -> bool {
    // A subtraction needs no load before it, and cannot fail. It turns an inflated lock into a thin one that the
    // caller still holds, so the caller only has to put the mark back.
    const _: () = assert!(THIN - 1 == UNLOCKED && INFLATED - 1 == THIN);
    let was_thin = header.fetch_sub(1, Release) & INFLATED == 0;
    if !was_thin {
        inflate(header);
    }
    was_thin
}

/// Takes the lock if it is free, inflated if `others_queued`, and returns `true`. Otherwise inflates it.
pub(crate) fn lock_or_inflate(header: &impl AtomicWord, others_queued: bool) -> bool {
    update(header, Acquire, |bits| Some(if bits == UNLOCKED && !others_queued { THIN } else { INFLATED })) == UNLOCKED
}

/// Inflates a lock that the caller holds. Only the caller acts on that, so it orders nothing.
#[cold]
pub(crate) fn inflate(header: &impl AtomicWord) {
    update(header, Relaxed, |_| Some(INFLATED));
}

/// Lets go of a lock that the caller holds, inflated or not.
pub(crate) fn unlock(header: &impl AtomicWord) {
    update(header, Release, |_| Some(UNLOCKED));
}
