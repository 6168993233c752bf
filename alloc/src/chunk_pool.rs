//! The memory that arenas share: a buddy allocator over mapped segments.
//!
//! A chunk's size is a power of two. A free chunk merges with its buddy, so what small arenas free serves large ones.
//! A request above [`LARGEST_CHUNK`] gets a mapping of its own.
//!
//! Invariant C1: free memory reads as zero.
//! Invariant C2: a granule is committed exactly when part of it is in use. So a free chunk of a granule or more has no
//! resident page, and a smaller one lies in a granule that is already counted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::{Address, Bytes, MapError, Purpose, Region, page_size};

/// The smallest chunk, and the least alignment of any chunk.
pub(crate) const SMALLEST_CHUNK: Bytes = Bytes::kib(1);
const LARGEST_CHUNK: Bytes = Bytes::kib(256);
const SEGMENT: Bytes = Bytes::mib(4);

/// The unit in which memory is counted as committed and given back to the kernel.
fn granule() -> Bytes {
    Bytes::kib(16).max(page_size())
}

/// An arena could not grow.
#[derive(Debug, thiserror::Error)]
pub enum ArenaFull {
    /// The pool would pass its limit.
    #[error("the limit of {0} is reached")]
    Limit(Bytes),
    /// The kernel refused more memory.
    #[error(transparent)]
    Map(#[from] MapError),
}

/// How much memory a pool's arenas take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolUsage {
    /// What was allocated from live arenas.
    pub used: Bytes,
    /// What may be resident. The limit bounds this figure.
    pub committed: Bytes,
    /// Address space.
    pub reserved: Bytes,
}

/// The source of the chunks of many [`Arena`](crate::Arena)s.
#[derive(Debug)]
pub struct ChunkPool {
    limit: Option<Bytes>,
    /// A statistic that orders nothing, hence `Relaxed`.
    pub(crate) used: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    /// The segments and the oversized chunks, by their start.
    mappings: BTreeMap<Address, Region>,
    /// Smallest first, so that the first that fits is the best fit.
    free: BTreeSet<(Bytes, Address)>,
    committed: Bytes,
    reserved: Bytes,
}

impl ChunkPool {
    /// An empty pool that commits at most `limit` bytes.
    pub fn new(limit: Option<Bytes>) -> Self {
        Self { limit, used: AtomicUsize::new(0), state: Mutex::default() }
    }

    /// The most that the pool commits.
    pub fn limit(&self) -> Option<Bytes> {
        self.limit
    }

    /// The current figures.
    pub fn usage(&self) -> PoolUsage {
        let state = self.state.lock();
        PoolUsage { used: Bytes(self.used.load(Relaxed)), committed: state.committed, reserved: state.reserved }
    }

    /// A zeroed chunk of at least `size` bytes.
    pub(crate) fn take(&self, size: Bytes) -> Result<Range<Address>, ArenaFull> {
        let state = &mut *self.state.lock();
        if size > LARGEST_CHUNK {
            let size = size.align_up(page_size());
            let committed = self.within_limit(state.committed, size)?;
            let start = state.map(size)?;
            state.committed = committed;
            return Ok(start..start + size);
        }
        let size = Bytes(size.max(SMALLEST_CHUNK).0.next_power_of_two());
        let best_fit = state.free.range((size, Address::NULL)..).next().copied();
        let already_counted = best_fit.is_some_and(|(found, _)| found < granule());
        let growth = if already_counted { Bytes::ZERO } else { size.max(granule()) };
        let committed = self.within_limit(state.committed, growth)?;
        let (mut found, start) = match best_fit {
            Some(chunk) => chunk,
            None => (SEGMENT, state.map(SEGMENT)?),
        };
        state.free.remove(&(found, start));
        while found > size {
            found = found / 2;
            state.free.insert((found, start + found));
        }
        state.committed = committed;
        // One system call costs less than a fault on each page.
        if growth > Bytes::ZERO {
            state.segment_of(start).1.populate(start..start + growth);
        }
        Ok(start..start + size)
    }

    fn within_limit(&self, committed: Bytes, growth: Bytes) -> Result<Bytes, ArenaFull> {
        let committed = Bytes(committed.0.saturating_add(growth.0));
        self.limit.filter(|&limit| committed > limit).map_or(Ok(committed), |limit| Err(ArenaFull::Limit(limit)))
    }

    /// Frees `chunk`.
    ///
    /// # Safety
    /// `chunk` came from [`Self::take`] on this pool, and nothing uses it any more.
    pub(crate) unsafe fn give_back(&self, chunk: Range<Address>) {
        let state = &mut *self.state.lock();
        let size = chunk.end - chunk.start;
        if size > LARGEST_CHUNK {
            state.committed -= size;
            return state.unmap(chunk.start);
        }
        let base = state.segment_of(chunk.start).0;
        let (mut merged, mut offset) = (size, chunk.start - base);
        while merged < SEGMENT && state.free.remove(&(merged, base + Bytes(offset.0 ^ merged.0))) {
            merged = merged * 2;
            offset = offset.align_down(merged);
        }
        if merged < granule() {
            // SAFETY: the caller gives the chunk up. This restores C1.
            unsafe { chunk.start.zero(size) };
        } else {
            let freed = size.max(granule());
            let start = base + (chunk.start - base).align_down(freed);
            // SAFETY: these granules lie inside the merged chunk, all of which is free. This restores C1 and C2.
            unsafe { state.mappings[&base].discard(start..start + freed) };
            state.committed -= freed;
        }
        // One empty segment stays, so that an arena that comes and goes does not map and unmap each time.
        if merged == SEGMENT && state.free.last().is_some_and(|&(largest, _)| largest == SEGMENT) {
            state.unmap(base);
        } else {
            state.free.insert((merged, base + offset));
        }
    }
}

impl State {
    fn segment_of(&self, chunk: Address) -> (Address, &Region) {
        let (&base, segment) = self.mappings.range(..=chunk).next_back().expect("a chunk lies in a segment");
        (base, segment)
    }

    fn map(&mut self, size: Bytes) -> Result<Address, MapError> {
        let region = Region::zeroed(size)?.used_for(Purpose::Metadata);
        let start = region.start();
        self.reserved += region.size();
        self.mappings.insert(start, region);
        Ok(start)
    }

    fn unmap(&mut self, start: Address) {
        self.reserved -= self.mappings.remove(&start).expect("only what was mapped is unmapped").size();
    }
}
