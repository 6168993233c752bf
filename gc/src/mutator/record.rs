//! The part of a mutator that a pause can reach.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::sync::UnsafeCell;
use tenure_alloc::{Address, Bytes, Tlab, TlabSizer};

use super::store_log::StoreLog;
use crate::cards::Card;
use crate::roots::Locals;
use crate::safepoint::Pause;
use crate::{Heap, HeapStats, RootVisitor, StackRoots, filler};

/// Identifies a mutator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MutatorId(pub u64);

pub(crate) struct Record {
    pub(crate) id: MutatorId,
    private: UnsafeCell<Private>,
}

// SAFETY: by invariant M1 one thread at a time uses `private`, and the safepoint protocol orders the hand-overs.
unsafe impl Sync for Record {}

impl Record {
    pub(super) fn new() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self { id: MutatorId(NEXT_ID.fetch_add(1, Relaxed)), private: UnsafeCell::new(Private::default()) }
    }

    /// # Safety
    /// The private state is the calling thread's (M1), and `work` does not come back here.
    #[inline(always)]
    pub(super) unsafe fn private<R>(&self, work: impl FnOnce(&mut Private) -> R) -> R {
        // SAFETY: the caller's promise.
        self.private.with_mut(|private| work(unsafe { &mut *private }))
    }

    /// Gives the thread that stopped the world this mutator's private state.
    #[inline]
    pub(crate) fn stopped<R>(&self, _: &Pause<'_, Self>, work: impl FnOnce(&mut Private) -> R) -> R {
        // SAFETY: the pause makes the state this thread's (M1), and no caller's `work` reaches the record again.
        unsafe { self.private(work) }
    }

    pub(crate) fn visit_roots(&self, pause: &Pause<'_, Self>, visitor: &mut RootVisitor<'_>) {
        self.stopped(pause, |private| {
            private.locals.visit(visitor);
            private.hooks.iter().for_each(|hook| hook.visit(visitor));
        });
    }
}

#[derive(Default)]
pub(crate) struct Private {
    pub(super) tlab: Tlab,
    sizer: TlabSizer,
    /// The bytes allocated in the old generation or in a pause, and how many of those the heap's totals include.
    outside: Bytes,
    outside_reported: Bytes,
    pub(super) stores: StoreLog,
    pub(crate) dirty_cards: Vec<Card>,
    pub(crate) locals: Locals,
    pub(super) hooks: Vec<Arc<dyn StackRoots>>,
}

fn abandon(rest: Range<Address>) {
    // SAFETY: the rest of a TLAB is its owner's, and is small.
    unsafe { filler::fill(rest) }
}

impl Private {
    pub(crate) fn allocated(&self) -> Bytes {
        self.tlab.allocated() + self.outside
    }

    pub(super) fn count_outside_tlab(&mut self, size: Bytes) {
        self.outside += size;
    }

    /// Finds `size` bytes, in the old generation if `old`, where that needs no pause.
    pub(super) fn claim(&mut self, heap: &Heap, size: Bytes, old: bool) -> Option<Address> {
        let spaces = &heap.spaces;
        let eden = &spaces.eden.bump;
        if !old {
            let refill =
                if heap.settings.use_tlab { self.sizer.next(&self.tlab, eden.capacity()) } else { Bytes::ZERO };
            if let Some(start) =
                spaces.eden_sources().find_map(|source| self.tlab.allocate(source, size, refill, abandon))
            {
                spaces.fault_ahead(&spaces.eden);
                return Some(start);
            }
        }
        // While a full collection cannot empty eden, the old generation's last free bytes are used up first.
        let for_old = old || spaces.is_overfull() || (size > eden.capacity() && !heap.settings.adaptive);
        let start = for_old.then(|| spaces.old.claim(size))??;
        self.count_outside_tlab(size);
        Some(start)
    }

    /// Marks the cards of the slots that are still in the store log.
    pub(crate) fn flush_stores(&mut self, heap: &Heap) {
        self.stores.flush(heap.cards.view(), &mut self.dirty_cards);
    }

    /// Gives up the TLAB, empties the store log, and adds this mutator's counts to `stats`.
    pub(crate) fn retire(&mut self, heap: &Heap, stats: &mut HeapStats) {
        self.flush_stores(heap);
        let end = self.tlab.top() + self.tlab.free();
        let source = heap.spaces.eden_sources().find(|source| source.top() == end);
        self.tlab.retire(source.unwrap_or(&heap.spaces.eden.bump), abandon);
        let (refills, waste) = self.tlab.take_counts();
        stats.tlab_refills += refills;
        stats.tlab_waste += waste;
        stats.allocated += self.sizer.reset(&self.tlab) + self.outside - self.outside_reported;
        self.outside_reported = self.outside;
    }

    /// Hands the heap everything that must outlive this mutator.
    pub(super) fn leave(&mut self, heap: &Heap) {
        self.retire(heap, &mut heap.stats.lock());
        if !self.dirty_cards.is_empty() {
            heap.collector.lock().dirty_cards.append(&mut self.dirty_cards);
        }
    }
}
