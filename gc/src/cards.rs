//! The card table, which remembers the slots of the old generation that may refer to the young one.
//!
//! A card covers 64 slots and has one bit for each. A young collection therefore reads exactly the slots that were
//! written, and never has to find the objects on a card.
//!
//! Invariant C1: between collections, every old slot that holds a young reference has its bit set, or is in a
//! thread's store log.
//! Invariant C2: a card with any bit set is in exactly one queue: that of the thread which set the first.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use tenure_alloc::sync::AtomicWord;
use tenure_alloc::{Address, Bytes, MapError, Purpose, Region};

use crate::Slot;
use crate::object::Boundary;

const SLOTS_PER_CARD: usize = u64::BITS as usize;
/// An address shifted right by this much is the number of its card.
pub const CARD_SHIFT: u32 = (SLOTS_PER_CARD * Slot::SIZE.0).ilog2();

/// Sets `bits` in `card`. Returns whether the card was clean, in which case the caller must queue it (C2).
#[inline]
pub fn mark_card(card: &impl AtomicWord, bits: u64) -> bool {
    // Release: pairs with the Acquire in `take_card`. One collector thread may mark a card while another takes it,
    // and the taker must see the slot's new value.
    card.fetch_or(bits, Release) == 0
}

/// Cleans `card`, which the caller has taken from a queue, and returns the bits that it had.
#[inline]
pub fn take_card(card: &impl AtomicWord) -> u64 {
    card.swap(0, Acquire)
}

/// The number of a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Card(u32);

impl Card {
    #[inline(always)]
    pub(crate) fn of(address: Address) -> Self {
        Self((address.0 >> CARD_SHIFT) as u32)
    }

    #[inline(always)]
    pub(crate) fn start(self) -> Address {
        Address((self.0 as usize) << CARD_SHIFT)
    }
}

#[inline(always)]
fn place_on_card(slot: Slot) -> usize {
    slot.address().0 / Slot::SIZE.0 % SLOTS_PER_CARD
}

pub(crate) struct CardTable {
    words: Region,
    first: Card,
}

impl CardTable {
    pub(crate) fn new(old: Range<Address>) -> Result<Self, MapError> {
        let words = Region::zeroed(Bytes(size_of::<u64>()) * ((old.end - old.start).0 >> CARD_SHIFT))?
            .used_for(Purpose::Collector);
        Ok(Self { words, first: Card::of(old.start) })
    }

    pub(crate) fn view(&self) -> Cards {
        Cards(self.words.start().0.wrapping_sub(self.first.0 as usize * size_of::<u64>()))
    }

    /// Cleans every card and gives the table's memory back. The caller empties the queues, with the world stopped.
    pub(crate) fn clear(&self) {
        // SAFETY: nobody is reading the table, and zero is a clean card.
        unsafe { self.words.discard(self.words.range()) };
    }
}

/// The place that card zero would have. Whoever holds a copy keeps the heap alive, and passes only old slots.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Cards(usize);

impl Cards {
    #[inline(always)]
    pub(crate) fn place(self, card: Card) -> Address {
        Address(self.0.wrapping_add(card.0 as usize * size_of::<u64>()))
    }

    #[inline(always)]
    fn word<'a>(self, card: Card) -> &'a AtomicU64 {
        // SAFETY: the table has a word for every card of the old generation.
        unsafe { AtomicU64::from_ptr(self.place(card).as_ptr()) }
    }

    pub(crate) fn count_marks(self, card: Card) -> usize {
        self.word(card).load(Relaxed).count_ones() as usize
    }

    #[inline(always)]
    pub(crate) fn is_marked(self, slot: Slot) -> bool {
        // Relaxed: bits are cleared only in a pause, so one that is seen to be set stays set until the next.
        self.word(Card::of(slot.address())).load(Relaxed) >> place_on_card(slot) & 1 != 0
    }

    #[inline]
    pub(crate) fn mark(self, slot: Slot, queue: &mut Vec<Card>) {
        self.mark_bits(Card::of(slot.address()), 1 << place_on_card(slot), queue);
    }

    /// Marks `slots`, which are all on `card`.
    #[inline]
    pub(crate) fn mark_together(self, slots: impl Iterator<Item = Slot>, card: Card, queue: &mut Vec<Card>) {
        self.mark_bits(card, slots.fold(0, |bits, slot| bits | 1 << place_on_card(slot)), queue);
    }

    #[inline]
    fn mark_bits(self, card: Card, bits: u64, queue: &mut Vec<Card>) {
        if mark_card(self.word(card), bits) {
            queue.push(card);
        }
    }

    /// Marks those of the `count` slots from `first` on that hold young references.
    pub(crate) fn mark_young(self, mut first: Slot, mut count: usize, boundary: Boundary, queue: &mut Vec<Card>) {
        while count != 0 {
            let place = place_on_card(first);
            let here = count.min(SLOTS_PER_CARD - place);
            let is_young = |index| u64::from(boundary.young(first.skip(index).load()).is_some());
            let bits = (0..here).fold(0, |bits, index| bits | is_young(index) << index);
            if bits != 0 {
                self.mark_bits(Card::of(first.address()), bits << place, queue);
            }
            (first, count) = (first.skip(here), count - here);
        }
    }

    /// Cleans `card` and visits the slots that were marked on it, last first.
    #[inline(always)]
    pub(crate) fn take(self, card: Card, mut visit: impl FnMut(Slot)) {
        let mut bits = take_card(self.word(card));
        while bits != 0 {
            let place = bits.ilog2();
            bits ^= 1 << place;
            // SAFETY: only slots are marked, and old objects stay where they are until the table is cleared.
            visit(unsafe { Slot::at(card.start()) }.skip(place as usize));
        }
    }
}
