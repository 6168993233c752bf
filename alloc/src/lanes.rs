//! The free parts of a [`BumpSpace`], shared out so that each processor reuses the memory that its own cache holds.

use std::ops::Range;

use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::bounded;
use crate::{Address, BumpSpace, Bytes};

/// A lane starts on a cache line of its own.
const ALIGNMENT: Bytes = Bytes(64);

/// Equal parts of a space that is filled and emptied in rounds, one for each processor that used the last round.
///
/// A processor whose own lane is used up takes from the others, so lanes change where memory is found and not how much.
/// The lanes open and close while nobody else uses the space. Whatever ensures that also publishes them.
#[derive(Debug)]
pub struct Lanes {
    lanes: Box<[BumpSpace]>,
    /// A bit for each processor that has an open lane,
    owners: AtomicUsize,
    /// and for each that has asked for memory in this round.
    users: AtomicUsize,
}

impl Lanes {
    /// The most lanes. Processors whose numbers differ by a multiple of this share one.
    pub const MOST: usize = bounded(usize::BITS as usize, 2);

    /// Closed lanes for `space`.
    pub fn new(space: &BumpSpace) -> Self {
        let lanes = (0..Self::MOST).map(|_| BumpSpace::new(space.start())).collect();
        Self { lanes, owners: AtomicUsize::new(0), users: AtomicUsize::new(0) }
    }

    /// The number of the processor that the calling thread is on.
    #[inline]
    pub fn current_processor() -> usize {
        // SAFETY: the call has no arguments. The -1 of a failure is as good a number as any.
        unsafe { libc::sched_getcpu() as usize }
    }

    #[inline]
    fn open_lanes(&self) -> &[BumpSpace] {
        &self.lanes[..self.owners.load(Relaxed).count_ones() as usize]
    }

    /// The open lanes, in the order in which `processor` should try them.
    #[inline]
    pub fn for_processor(&self, processor: usize) -> impl Iterator<Item = &BumpSpace> {
        let bit = 1 << (processor % Self::MOST);
        if self.users.load(Relaxed) & bit == 0 {
            self.users.fetch_or(bit, Relaxed);
        }
        let (others, own) = self.open_lanes().split_at((self.owners.load(Relaxed) & (bit - 1)).count_ones() as usize);
        own.iter().chain(others)
    }

    /// What the lanes have taken from the space and not handed out.
    pub fn free(&self) -> Bytes {
        self.open_lanes().iter().map(|lane| lane.capacity().saturating_sub(lane.used())).sum()
    }

    /// Divides up the free part of `space`, if several processors have asked for memory since the last call. Memory that
    /// has never been used is in no cache, and stays with the space. The lanes must be closed.
    pub fn open(&self, space: &BumpSpace) {
        let owners = self.users.load(Relaxed);
        self.users.store(0, Relaxed);
        let count = owners.count_ones() as usize;
        let (first, end) = (space.used(), space.capacity().min(space.untouched() - space.start()));
        let size = (end.saturating_sub(first) / count.max(1)).align_down(ALIGNMENT);
        if count < 2 || size == Bytes::ZERO {
            return;
        }
        let start = |index| space.start() + first + size * index;
        self.open_over((0..count).map(|index| start(index)..start(index + 1)));
        self.owners.store(owners, Relaxed);
        space.reset(first + size * count);
    }

    /// Opens lanes over as many as possible of `gaps`, which the space has handed out and nobody uses. They are in
    /// address order. The lanes must be closed.
    pub fn open_over(&self, gaps: impl Iterator<Item = Range<Address>>) {
        assert!(self.open_lanes().is_empty(), "the lanes are open");
        let mut owners = 0;
        for (lane, gap) in self.lanes.iter().zip(gaps) {
            lane.reset(gap.start - lane.start());
            lane.set_capacity(gap.end - lane.start());
            owners = owners << 1 | 1;
        }
        self.owners.store(owners, Relaxed);
    }

    /// Closes the lanes. What is left of them goes back to `space`, or else to `abandon`.
    pub fn close(&self, space: &BumpSpace, mut abandon: impl FnMut(Range<Address>)) {
        for lane in self.open_lanes().iter().rev() {
            let rest = lane.top()..lane.start() + lane.capacity();
            if !rest.is_empty() && !space.give_back(rest.clone()) {
                abandon(rest);
            }
        }
        self.owners.store(0, Relaxed);
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    const START: Address = Address(4096);
    const PIECE: Bytes = Bytes(64);

    /// An empty space of 12 pieces, which `processors` filled in the last round.
    fn after_a_round(processors: &[usize]) -> (BumpSpace, Lanes) {
        let space = BumpSpace::new(START);
        space.set_capacity(PIECE * 12);
        let lanes = Lanes::new(&space);
        processors.iter().for_each(|&processor| assert_eq!(lanes.for_processor(processor).count(), 0));
        space.claim(PIECE, PIECE * 12);
        space.reset(Bytes::ZERO);
        lanes.open(&space);
        (space, lanes)
    }

    fn piece(lanes: &Lanes, processor: usize) -> Option<usize> {
        let claimed = lanes.for_processor(processor).find_map(|lane| lane.claim(PIECE, PIECE))?;
        Some((claimed.start - START).0 / PIECE.0)
    }

    #[test]
    fn each_processor_starts_in_its_own_lane_and_can_reach_all_of_the_space() {
        let (_, lanes) = after_a_round(&[40, 3, 7]);
        assert_eq!([7, 3, 40, 7].map(|processor| piece(&lanes, processor)), [4, 0, 8, 5].map(Some));
        assert_eq!(lanes.free(), PIECE * 8);
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| piece(&lanes, 7))), [6, 7, 9, 10, 11, 1, 2, 3]);
    }

    #[test]
    fn gaps_are_handed_out_by_any_processor() {
        let (space, lanes) = after_a_round(&[]);
        space.reset(PIECE * 8);
        lanes.open_over([1..3, 6..7].into_iter().map(|gap| START + PIECE * gap.start..START + PIECE * gap.end));
        assert_eq!(Vec::from_iter(std::iter::from_fn(|| piece(&lanes, 9))), [1, 2, 6]);
    }

    #[test]
    fn one_processor_needs_no_lanes() {
        let (space, lanes) = after_a_round(&[5]);
        assert_eq!((piece(&lanes, 5), space.used()), (None, Bytes::ZERO));
    }

    #[test]
    fn closing_accounts_for_every_byte() {
        let (space, lanes) = after_a_round(&[0, 1, 2]);
        assert_eq!([0, 1].map(|processor| piece(&lanes, processor)), [Some(0), Some(4)]);
        let mut abandoned = Vec::new();
        lanes.close(&space, |rest| abandoned.push((rest.start - START, rest.end - START)));
        assert_eq!((abandoned, space.used(), lanes.free()), (vec![(PIECE, PIECE * 4)], PIECE * 5, Bytes::ZERO));
    }
}
