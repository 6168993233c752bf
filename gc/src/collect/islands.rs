//! Large arrays that a young collection leaves where they are in eden.
//!
//! Copying one takes long, and most are buffers that soon die. So an array of plain data is passed over, and
//! allocation goes on in the gaps. One that outlives a few collections is copied like any other object.

use std::ops::Range;

use tenure_alloc::{Address, Bytes, Lanes};

use crate::filler;
use crate::spaces::Space;

/// A smaller array is copied.
const SMALLEST: Bytes = Bytes::kib(256);

/// Islands may take half of eden, which grows up to this size to keep them to that.
const ROOM: Bytes = Bytes::mib(80);
/// An array is passed over at most this many times.
const ROUNDS: u8 = 4;

pub(super) struct Island {
    place: Range<Address>,
    rounds: u8,
}

/// The arrays that one collection left, in address order.
#[derive(Default)]
pub(super) struct Islands(Vec<Island>);

impl Islands {
    pub(super) fn size(&self) -> Bytes {
        self.places().map(|place| place.end - place.start).sum()
    }

    /// The array at `place` as an island, if it may join these after a collection that left `earlier`.
    pub(super) fn admit(&self, place: Range<Address>, earlier: &Self, eden: &Space) -> Option<Island> {
        let size = place.end - place.start;
        let fits =
            || self.0.len() < Lanes::MOST && self.size() + size <= eden.bump.capacity().max(ROOM.min(eden.max)) / 2;
        (size >= SMALLEST && eden.used().contains(&place.start) && fits()).then_some(())?;
        let rounds = earlier.0.iter().find(|island| island.place == place).map_or(0, |island| island.rounds);
        (rounds < ROUNDS).then_some(Island { place, rounds: rounds + 1 })
    }

    pub(super) fn add(&mut self, island: Island) {
        self.0.insert(self.0.partition_point(|other| other.place.start < island.place.start), island);
    }

    pub(super) fn absorb(&mut self, others: Self) {
        others.0.into_iter().for_each(|island| self.add(island));
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Range<Address>> {
        self.0.iter().map(|island| island.place.clone())
    }

    /// The free parts of eden before the last island.
    pub(super) fn gaps(&self, eden: &Space) -> impl Iterator<Item = Range<Address>> {
        let starts = std::iter::once(eden.bump.start()).chain(self.places().map(|place| place.end));
        starts.zip(self.places()).map(|(start, place)| start..place.start).filter(|gap| !gap.is_empty())
    }

    /// How large eden should be, to hold the islands and an object of size `wanted`.
    pub(super) fn eden_for(&self, wanted: Bytes, eden: &Space) -> Bytes {
        let has_gap = self.gaps(eden).any(|gap| gap.end - gap.start >= wanted);
        (self.size() * 2).min(ROOM).max(if has_gap { Bytes::ZERO } else { eden.bump.used() + wanted })
    }

    /// Empties eden of all but the islands.
    ///
    /// # Safety
    /// Nothing else in eden is alive.
    pub(super) unsafe fn clear_around(&self, eden: &Space) {
        // SAFETY: the caller's promise. Under the adaptive policy, eden is below 16 GiB.
        self.gaps(eden).for_each(|gap| unsafe { filler::fill(gap) });
        eden.bump.reset(self.places().last().map_or(Bytes::ZERO, |last| last.end - eden.bump.start()));
    }
}
