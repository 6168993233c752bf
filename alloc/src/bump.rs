//! A range of memory that many threads take pieces from, front to back, without a lock.

use std::ops::Range;

use crossbeam_utils::CachePadded;

use crate::sync::atomic::AtomicUsize;
use crate::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use crate::{Address, Bytes};

/// Hands out `start..end`. It only does the arithmetic: the memory is its owner's to map.
#[derive(Debug)]
pub struct BumpSpace {
    start: Address,
    top: CachePadded<AtomicUsize>,
    end: AtomicUsize,
    /// The highest address that `top` has come down from.
    high_water: AtomicUsize,
}

impl BumpSpace {
    /// An empty space at `start`, with no capacity yet.
    pub fn new(start: Address) -> Self {
        let at_start = || AtomicUsize::new(start.0);
        Self { start, top: CachePadded::new(at_start()), end: at_start(), high_water: at_start() }
    }

    /// The first address.
    #[inline]
    pub fn start(&self) -> Address {
        self.start
    }

    /// The first address that has not been handed out.
    #[inline]
    pub fn top(&self) -> Address {
        Address(self.top.load(Relaxed))
    }

    /// The bytes handed out.
    #[inline]
    pub fn used(&self) -> Bytes {
        self.top() - self.start
    }

    /// The bytes that may be handed out in all.
    #[inline]
    pub fn capacity(&self) -> Bytes {
        Address(self.end.load(Relaxed)) - self.start
    }

    /// Sets the capacity. Others may be claiming while it grows, but not while it shrinks.
    pub fn set_capacity(&self, capacity: Bytes) {
        // Release: pairs with the Acquire in `claim`, so the memory is mapped before anyone is given it.
        self.end.store((self.start + capacity).0, Release);
    }

    /// Takes `preferred` bytes, or all that is left if that is at least `least`.
    #[inline]
    pub fn claim(&self, least: Bytes, preferred: Bytes) -> Option<Range<Address>> {
        let mut top = self.top.load(Relaxed);
        loop {
            let free = Bytes(self.end.load(Acquire).saturating_sub(top));
            if free < least {
                return None;
            }
            let next = Address(top) + preferred.min(free);
            // Acquire: pairs with the Release in `give_back`, so a former owner's writes come before the new one's.
            match self.top.compare_exchange(top, next.0, Acquire, Relaxed) {
                Ok(_) => return Some(Address(top)..next),
                Err(seen) => top = seen,
            }
        }
    }

    /// Returns the end of a claim, which works only if nothing was claimed after it.
    pub fn give_back(&self, unused: Range<Address>) -> bool {
        if self.top() != unused.end {
            return false;
        }
        self.high_water.fetch_max(unused.end.0, Relaxed);
        self.top.compare_exchange(unused.end.0, unused.start.0, Release, Relaxed).is_ok()
    }

    /// Declares that exactly the first `used` bytes are in use. Nobody else may be using the space.
    pub fn reset(&self, used: Bytes) {
        self.high_water.store(self.untouched().max(self.top()).0, Relaxed);
        self.top.store((self.start + used).0, Relaxed);
    }

    /// Memory claimed at or above this address has had no earlier owner.
    #[inline]
    pub fn untouched(&self) -> Address {
        Address(self.high_water.load(Relaxed))
    }

    /// Declares that the memory from `address` on is as good as new. Nobody else may be using the space.
    pub fn forget_above(&self, address: Address) {
        self.high_water.store(self.untouched().min(address).0, Relaxed);
    }
}
