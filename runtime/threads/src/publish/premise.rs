//! Something that holds until it is refuted, and on which work may rest meanwhile, such as compiled code.

use tenure_alloc::sync::atomic::AtomicU8;
use tenure_alloc::sync::atomic::Ordering::{AcqRel, Release};

const RELIED_ON: u8 = 1;
const REFUTED: u8 = 2;

/// Whoever relies on it either finds it refuted, or is told by everyone who refutes it until one of them has finished.
#[derive(Default)]
pub struct Premise(AtomicU8);

impl Premise {
    /// Whether it holds. If so, the caller must be ready to hear that it has stopped holding.
    pub fn rely(&self) -> bool {
        // AcqRel: pairs with `refute`, whose `tell` then sees how the caller has made ready.
        self.0.fetch_or(RELIED_ON, AcqRel) & REFUTED == 0
    }

    /// Makes it false for good. `tell` withdraws what rests on it, and is skipped if nothing does.
    pub fn refute(&self, tell: impl FnOnce()) {
        // A thread that finds it refuted by another must still wait until the work is gone, so the mark stays till then.
        if self.0.fetch_or(REFUTED, AcqRel) & RELIED_ON != 0 {
            tell();
            // Release: a later `refute` that skips `tell` sees what this one did.
            self.0.fetch_and(!RELIED_ON, Release);
        }
    }
}
