//! The old slots that a thread has lately given young references, and whose cards it has yet to mark.
//!
//! Marking a card is an atomic update of a word that is seldom in the cache. In a batch, those misses overlap.

use tenure_alloc::Address;

use crate::Slot;
use crate::arch::prefetch;
use crate::cards::{Card, Cards};

/// How many slots are marked together.
pub const LOG_CAPACITY: usize = 64;

/// Compiled code appends to it, so its layout is fixed: the length, and then the addresses.
#[repr(C)]
pub(crate) struct StoreLog {
    length: usize,
    slots: [Address; LOG_CAPACITY],
}

impl Default for StoreLog {
    fn default() -> Self {
        Self { length: 0, slots: [Address::NULL; LOG_CAPACITY] }
    }
}

impl StoreLog {
    #[inline]
    pub(super) fn push(&mut self, slot: Slot, cards: Cards, queue: &mut Vec<Card>) {
        if self.length == LOG_CAPACITY {
            self.flush(cards, queue);
        }
        self.slots[self.length] = slot.address();
        self.length += 1;
    }

    /// Marks every slot, and adds the cards that were clean to `queue`.
    pub(super) fn flush(&mut self, cards: Cards, queue: &mut Vec<Card>) {
        let logged = &self.slots[..std::mem::take(&mut self.length)];
        logged.iter().for_each(|&address| prefetch(cards.place(Card::of(address))));
        // Neighbours in the log are often neighbours on a card, and one update marks them all.
        for run in logged.chunk_by(|&first, &second| Card::of(first) == Card::of(second)) {
            // SAFETY: only old slots are logged, and the log is emptied before any of them moves.
            cards.mark_together(run.iter().map(|&address| unsafe { Slot::at(address) }), Card::of(run[0]), queue);
        }
    }
}
