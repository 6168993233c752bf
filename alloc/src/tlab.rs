//! Thread-local allocation buffers: a piece of a [`BumpSpace`] that one thread uses up with no synchronisation.

use std::ops::Range;

use crate::{Address, BumpSpace, Bytes};

/// A buffer with more than one part in this many still free is kept, and what does not fit is placed outside it.
const WASTE_LIMIT: usize = 32;

/// One thread's buffer, with the account of what went through it.
#[derive(Debug, Default)]
pub struct Tlab {
    top: Address,
    end: Address,
    /// The bytes allocated, plus those between `top` and `end`.
    taken: Bytes,
    refills: u64,
    waste: Bytes,
}

impl Tlab {
    /// The next free address.
    #[inline(always)]
    pub fn top(&self) -> Address {
        self.top
    }

    /// Moves the bump pointer to where a cached copy of it has got, or back over the latest allocation.
    #[inline(always)]
    pub fn set_top(&mut self, top: Address) {
        debug_assert!(top <= self.end);
        self.top = top;
    }

    /// The bytes left.
    #[inline(always)]
    pub fn free(&self) -> Bytes {
        self.end - self.top
    }

    /// The bytes allocated so far, inside buffers and beside them.
    pub fn allocated(&self) -> Bytes {
        self.taken - self.free()
    }

    /// The refills made and the bytes abandoned since the last call.
    pub fn take_counts(&mut self) -> (u64, Bytes) {
        (std::mem::take(&mut self.refills), std::mem::take(&mut self.waste))
    }

    /// Takes `size` bytes from the buffer, if it has them.
    #[inline(always)]
    pub fn bump(&mut self, size: Bytes) -> Option<Address> {
        let next = self.top + size;
        (next <= self.end).then(|| std::mem::replace(&mut self.top, next))
    }

    /// Takes `size` bytes from the buffer, from a new one with `refill` bytes to spare, or straight from `space`.
    /// `abandon` is given whatever is left of a buffer that is replaced.
    pub fn allocate(
        &mut self,
        space: &BumpSpace,
        size: Bytes,
        refill: Bytes,
        abandon: impl FnOnce(Range<Address>),
    ) -> Option<Address> {
        if let Some(start) = self.bump(size) {
            return Some(start);
        }
        self.give_back(space);
        if refill == Bytes::ZERO || self.free() > refill / WASTE_LIMIT {
            let start = space.claim(size, size)?.start;
            self.taken += size;
            return Some(start);
        }
        self.retire(space, abandon);
        let buffer = space.claim(size, size + refill)?;
        (self.top, self.end) = (buffer.start + size, buffer.end);
        self.taken += buffer.end - buffer.start;
        self.refills += 1;
        Some(buffer.start)
    }

    /// Gives up the buffer. What `space` cannot take back goes to `abandon`.
    pub fn retire(&mut self, space: &BumpSpace, abandon: impl FnOnce(Range<Address>)) {
        self.give_back(space);
        let rest = self.free();
        if rest != Bytes::ZERO {
            abandon(self.top..self.end);
        }
        self.taken -= rest;
        self.waste += rest;
        (self.top, self.end) = (Address::NULL, Address::NULL);
    }

    fn give_back(&mut self, space: &BumpSpace) {
        if self.top < self.end && space.give_back(self.top..self.end) {
            self.taken -= self.free();
            self.end = self.top;
        }
    }
}

/// Sizes a thread's buffers to its rate of allocation.
///
/// A buffer is an eighth of what the thread has allocated since the space was last emptied, or a sixteenth of what it
/// allocated the time before. A busy thread soon refills rarely, and an idle one never holds more than a small share
/// of what it has used, however many threads there are.
#[derive(Debug, Default)]
pub struct TlabSizer {
    allocated_at_reset: Bytes,
    previous_round: Bytes,
}

impl TlabSizer {
    const SMALLEST: Bytes = Bytes::kib(1);
    const LARGEST: Bytes = Bytes::kib(512);

    /// The size of `tlab`'s next buffer, in a space of `capacity`.
    pub fn next(&self, tlab: &Tlab, capacity: Bytes) -> Bytes {
        let by_rate = ((tlab.allocated() - self.allocated_at_reset) / 8).max(self.previous_round / 16);
        by_rate.min(capacity / 32).clamp(Self::SMALLEST, Self::LARGEST).align_down(Bytes(64))
    }

    /// Starts a new round, and returns the bytes that `tlab` allocated in the one that has ended.
    pub fn reset(&mut self, tlab: &Tlab) -> Bytes {
        self.previous_round = tlab.allocated() - self.allocated_at_reset;
        self.allocated_at_reset = tlab.allocated();
        self.previous_round
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_threads_of_mixed_rates_waste_little_and_refill_rarely() {
        let space = BumpSpace::new(Address(4096));
        space.set_capacity(Bytes::mib(64));
        let mut threads: Vec<(Tlab, TlabSizer)> = (0..1000).map(|_| Default::default()).collect();
        let mut allocate = |thread: usize| {
            let (tlab, sizer) = &mut threads[thread];
            tlab.allocate(&space, Bytes(48), sizer.next(tlab, space.capacity()), drop).is_some()
        };
        // Two threads do nine tenths of the work.
        let mut step = 0;
        while allocate(if step % 10 == 0 { step / 10 % 1000 } else { step % 2 }) {
            step += 1;
        }
        let allocated: Bytes = threads.iter().map(|(tlab, _)| tlab.allocated()).sum();
        assert_eq!(allocated, Bytes(48) * step);
        assert!(allocated > Bytes::mib(61), "only {allocated} of the space was used");
        assert!(threads[0].0.take_counts().0 < 200);
    }

    #[test]
    fn a_large_object_leaves_a_roomy_buffer_alone() {
        let space = BumpSpace::new(Address(4096));
        space.set_capacity(Bytes::mib(1));
        let (mut tlab, refill) = (Tlab::default(), Bytes::kib(4));
        let first = tlab.allocate(&space, Bytes(8), refill, drop).unwrap();
        let neighbour = space.claim(Bytes(8), Bytes(8)).unwrap();
        assert_eq!(tlab.allocate(&space, Bytes::kib(8), refill, drop), Some(neighbour.end));
        assert_eq!(tlab.allocate(&space, Bytes(8), refill, drop), Some(first + Bytes(8)));
        assert_eq!(tlab.take_counts(), (1, Bytes::ZERO));
    }
}
