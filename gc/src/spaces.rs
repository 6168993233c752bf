//! The heap's one reservation and the spaces in it, in address order: old, eden, two survivor spaces.
//!
//! Invariant S1: what is committed for the old generation, eden and one survivor space is within
//! [`Settings::max_usable`]. Under the adaptive policy the reservation is larger than that, so that the old generation
//! can take over what the young one gives up.
//!
//! Only the old generation's growth happens outside a pause.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use tenure_alloc::sync::Mutex;
use tenure_alloc::{Address, BumpSpace, Bytes, Lanes, MapError, Purpose, Region};

use crate::config::{HEAP_ALIGNMENT, LARGEST_HEAP, SPACE_ALIGNMENT};
use crate::layout::ShapeTable;
use crate::object::Boundary;
use crate::{ObjRef, Settings, SpaceMap, SpaceUsage, Usage, filler};

/// The addresses that a 32-bit reference can reach, less the lowest.
const WINDOW: Range<Address> = Address(Bytes::mib(64).0)..Address(Bytes::gib(32).0);
/// A smaller heap gains too little from huge pages to pay for their memory.
const HUGE_PAGES_FROM: Bytes = Bytes::mib(32);

pub(crate) struct Space {
    pub(crate) bump: BumpSpace,
    pub(crate) max: Bytes,
    committed: AtomicUsize,
    /// How far [`Spaces::fault_ahead`] has got.
    faulted: AtomicUsize,
}

impl Space {
    pub(crate) fn reserved(&self) -> Range<Address> {
        self.bump.start()..self.bump.start() + self.max
    }

    pub(crate) fn used(&self) -> Range<Address> {
        self.bump.start()..self.bump.top()
    }

    /// Takes `size` bytes, if they are within the capacity.
    pub(crate) fn claim(&self, size: Bytes) -> Option<Address> {
        self.bump.claim(size, size).map(|claimed| claimed.start)
    }

    pub(crate) fn committed(&self) -> Bytes {
        Bytes(self.committed.load(Relaxed))
    }

    /// The objects and fillers in the space, in address order.
    ///
    /// # Safety
    /// The world is stopped, and they tile the used part: every buffer is retired, and nothing is half collected.
    pub(crate) unsafe fn objects(&self, shapes: &ShapeTable) -> impl Iterator<Item = ObjRef> {
        let end = self.bump.top();
        // SAFETY: the caller's promise.
        let at = move |address| (address < end).then(|| unsafe { ObjRef::from_address(address) });
        std::iter::successors(at(self.bump.start()), move |&last| at(last.address() + shapes.of(last).size_of(last)))
    }

    fn usage(&self) -> SpaceUsage {
        // A pause may resize the space between these readings, and they must still be in order.
        let (committed, capacity, used) = (self.committed(), self.bump.capacity(), self.bump.used());
        let capacity = capacity.max(used);
        SpaceUsage { used, capacity, committed: committed.max(capacity), max: self.max }
    }
}

pub(crate) struct Spaces {
    region: Region,
    pub(crate) old: Space,
    pub(crate) eden: Space,
    /// Each processor's part of a small eden, or else the gaps between the arrays that a collection left in it.
    pub(crate) eden_lanes: Lanes,
    survivors: [Space; 2],
    swapped: AtomicBool,
    /// Whether the last full collection had to leave objects in the young generation.
    overfull: AtomicBool,
    /// Anything larger is born old.
    pub(crate) largest_young_object: Bytes,
    usable: Bytes,
    pre_touch: bool,
    growing: Mutex<()>,
}

impl Spaces {
    pub(crate) fn new(settings: &Settings) -> Result<Self, MapError> {
        let (eden_max, survivor_max) = settings.split_young(settings.max_new_size);
        let (least_eden, least_survivor) = settings.split_young(settings.least_young_when_full());
        let old_max = (settings.max_usable() - least_eden - least_survivor).min(LARGEST_HEAP - settings.max_new_size);
        let sizes = [old_max, eden_max, survivor_max, survivor_max];
        let total = sizes.iter().map(|size| size.align_up(HEAP_ALIGNMENT)).sum();
        let region = Region::reserve_within(total, HEAP_ALIGNMENT, WINDOW)?.used_for(Purpose::Heap);
        let mut next = region.start();
        let [old, eden, first, second] = sizes.map(|max| {
            let start = next;
            next += max.align_up(HEAP_ALIGNMENT);
            Space { bump: BumpSpace::new(start), max, committed: AtomicUsize::new(0), faulted: AtomicUsize::new(0) }
        });
        if settings.max_heap >= HUGE_PAGES_FROM {
            // A short program fills eden first, and barely touches the other spaces.
            region.prefer_huge_pages(eden.reserved());
            for space in [&old, &first, &second] {
                region.prefer_huge_pages(space.bump.start() + HEAP_ALIGNMENT..space.reserved().end);
            }
        }
        let spaces = Self {
            largest_young_object: settings.largest_young_object(),
            usable: settings.max_usable(),
            pre_touch: settings.always_pre_touch,
            survivors: [first, second],
            swapped: AtomicBool::new(false),
            overfull: AtomicBool::new(false),
            growing: Mutex::new(()),
            eden_lanes: Lanes::new(&eden.bump),
            region,
            old,
            eden,
        };
        let (eden, survivor) = settings.split_young(settings.new_size);
        for (space, size) in spaces.young().into_iter().zip([eden, survivor, survivor]) {
            spaces.resize(space, size, true)?;
        }
        spaces.resize(&spaces.old, (settings.initial_heap - settings.new_size).min(spaces.old_limit()), true)?;
        Ok(spaces)
    }

    pub(crate) fn reserved(&self) -> Range<Address> {
        self.region.range()
    }

    #[inline(always)]
    pub(crate) fn boundary(&self) -> Boundary {
        Boundary(self.eden.bump.start())
    }

    /// Every space, in address order.
    pub(crate) fn all(&self) -> [&Space; 4] {
        [&self.old, &self.eden, &self.survivors[0], &self.survivors[1]]
    }

    /// The young spaces, in address order.
    pub(crate) fn young(&self) -> [&Space; 3] {
        [&self.eden, &self.survivors[0], &self.survivors[1]]
    }

    /// The survivor space that is in use.
    pub(crate) fn survivor(&self) -> &Space {
        &self.survivors[usize::from(self.swapped.load(Relaxed))]
    }

    /// The survivor space that the next young collection copies to.
    pub(crate) fn spare(&self) -> &Space {
        &self.survivors[usize::from(!self.swapped.load(Relaxed))]
    }

    pub(crate) fn swap_survivors(&self) {
        self.swapped.store(!self.swapped.load(Relaxed), Relaxed);
    }

    pub(crate) fn young_used(&self) -> Bytes {
        self.young().iter().map(|space| space.bump.used()).sum()
    }

    pub(crate) fn is_overfull(&self) -> bool {
        self.overfull.load(Relaxed)
    }

    /// Notes, after a full collection, whether it emptied the young generation.
    pub(crate) fn note_overfull(&self) {
        self.overfull.store(self.young_used() != Bytes::ZERO, Relaxed);
    }

    fn eden_usage(&self) -> SpaceUsage {
        let usage = self.eden.usage();
        SpaceUsage { used: usage.used.saturating_sub(self.eden_lanes.free()), ..usage }
    }

    pub(crate) fn usage(&self) -> Usage {
        Usage { eden: self.eden_usage(), survivor: self.survivor().usage(), old: self.old.usage() }
    }

    pub(crate) fn map(&self) -> SpaceMap {
        let spaces = [&self.eden, &self.survivors[0], &self.survivors[1], &self.old];
        let survivor = 1 + usize::from(self.swapped.load(Relaxed));
        let mut spaces = spaces.map(|space| (space.bump.start(), space.usage()));
        spaces[0].1 = self.eden_usage();
        SpaceMap { spaces, survivor }
    }

    /// How large the old generation can grow beside the young one as it is (S1).
    pub(crate) fn old_limit(&self) -> Bytes {
        let young = self.eden.committed() + self.survivors[0].committed().max(self.survivors[1].committed());
        self.old.max.min(self.usable.saturating_sub(young))
    }

    /// Lets the old generation hold at least `size` bytes more than it can now, or as much more as its limit allows.
    /// Returns whether it grew past `seen`, a capacity that the caller found too small.
    pub(crate) fn grow_old(&self, seen: Bytes, size: Bytes) -> bool {
        let _growing = self.growing.lock();
        let wanted = round_size(seen + size.max(seen / 16)).min(self.old_limit());
        self.old.bump.capacity() > seen || (wanted > seen && self.resize(&self.old, wanted, false).is_ok())
    }

    /// Takes `size` bytes of eden.
    pub(crate) fn claim_eden(&self, size: Bytes) -> Option<Address> {
        self.eden_sources().find_map(|source| source.claim(size, size)).map(|claimed| claimed.start)
    }

    /// The parts of eden, in the order in which the calling thread should try them.
    pub(crate) fn eden_sources(&self) -> impl Iterator<Item = &BumpSpace> {
        self.eden_lanes.for_processor(Lanes::current_processor()).chain([&self.eden.bump])
    }

    /// In a pause, fills what is left of the lanes, so that eden can be walked.
    pub(crate) fn close_lanes(&self) {
        // SAFETY: the rest of a lane is a free part of eden, which is below 16 GiB under the adaptive policy.
        self.eden_lanes.close(&self.eden.bump, |rest| unsafe { filler::fill(rest) });
    }

    /// Takes `size` bytes of the old generation, which grows if it must and can.
    pub(crate) fn claim_old(&self, size: Bytes) -> Option<Address> {
        loop {
            let seen = self.old.bump.capacity();
            if let Some(start) = self.old.claim(size) {
                return Some(start);
            }
            let needed = self.old.bump.used() + size;
            if needed > self.old_limit() || !self.grow_old(seen, needed.saturating_sub(seen)) {
                return None;
            }
        }
    }

    /// Makes the huge page after the top of `space` resident, unless another thread has seen to it. Threads that reach
    /// a new page together would each clear one, and the kernel would drop all but the first.
    pub(crate) fn fault_ahead(&self, space: &Space) {
        let next = space.bump.used().align_up(HEAP_ALIGNMENT);
        let end = (next + HEAP_ALIGNMENT).min(space.bump.capacity());
        // Relaxed: at worst a page is faulted in by its first user.
        let is_new = || space.faulted.load(Relaxed) < end.0 && space.faulted.fetch_max(end.0, Relaxed) < end.0;
        if next > HEAP_ALIGNMENT && next < end && is_new() {
            self.region.populate(space.bump.start() + next..space.bump.start() + end);
        }
    }

    /// In a pause, gives eden and each survivor space these capacities, or what they hold if that is more. Committed
    /// memory above them is given back if `trim`, or if it no longer fits beside an old generation of size `old`.
    pub(crate) fn resize_young(&self, (eden, survivor): (Bytes, Bytes), old: Bytes, trim: bool) {
        let kept =
            eden.max(self.eden.committed()) + survivor.max(self.survivor().committed()).max(self.spare().committed());
        for (space, size) in self.young().into_iter().zip([eden, survivor, survivor]) {
            self.resize_if_possible(space, size, trim || kept + old > self.usable);
        }
    }

    /// As [`resize`](Self::resize). If the kernel refuses the memory the space stays as it is, and a later allocation
    /// reports exhaustion if that matters.
    pub(crate) fn resize_if_possible(&self, space: &Space, capacity: Bytes, trim: bool) {
        if let Err(error) = self.resize(space, capacity, trim) {
            tracing::warn!(target: "gc", %error, "the heap cannot be resized");
        }
    }

    /// Sets the capacity of `space`, within what it holds and its largest size. Only a pause may shrink one.
    fn resize(&self, space: &Space, capacity: Bytes, trim: bool) -> Result<(), MapError> {
        let capacity = capacity.max(space.bump.used()).align_up(SPACE_ALIGNMENT).min(space.max);
        let (end, committed_end) = (space.bump.start() + capacity, space.bump.start() + space.committed());
        if end > committed_end {
            self.region.commit(committed_end..end)?;
            if self.pre_touch {
                self.region.populate(committed_end..end);
            }
            space.committed.store(capacity.0, Relaxed);
        }
        space.bump.set_capacity(capacity);
        if trim && end < committed_end {
            space.committed.store(capacity.0, Relaxed);
            space.faulted.fetch_min(capacity.0, Relaxed);
            space.bump.forget_above(end);
            // SAFETY: the world is stopped, and the space's objects all lie below `end`.
            unsafe { self.region.uncommit(end..committed_end)? };
        }
        Ok(())
    }
}

/// Rounds the size of a generation up, to whole huge pages once it is large.
pub(crate) fn round_size(size: Bytes) -> Bytes {
    size.align_up(if size >= HUGE_PAGES_FROM { HEAP_ALIGNMENT } else { SPACE_ALIGNMENT })
}
