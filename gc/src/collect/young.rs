//! Young collection: copy what is alive in eden and the survivor space, with the world stopped.
//!
//! 1. Copy what the recent mutators, the young globals and the dirty cards reach.
//! 2. Scan each copy, and copy what it reaches, depth first.
//! 3. Process references and weak globals.
//! 4. Empty eden, and swap the survivor spaces.
//!
//! An object goes to the spare survivor space if it is younger than the threshold and fits, and otherwise to the old
//! generation. If that is full too, it stays where it is. The trace still completes, so every slot is right and a full
//! collection can follow.

use std::time::{Duration, Instant};

use tenure_alloc::Bytes;

use super::Collector;
use super::copier::{Copied, Copier};
use super::crew::Helpers;
use super::references::{self, Liveness};
use super::work::{self, Task, Tracer};
use crate::mutator::Record;
use crate::roots::RootSink;
use crate::safepoint::Pause;
use crate::{Heap, ObjRef, RootVisitor, Slot, Strength};

/// What a young collection did.
pub(crate) struct Outcome {
    pub(crate) copied: Copied,
    pub(crate) failed: bool,
    /// The time spent on weak globals. It follows how many were made, so a larger eden would not lessen it.
    pub(crate) weak_time: Duration,
    pub(crate) scanned_mutators: usize,
    pub(crate) scanned_cards: usize,
    pub(crate) workers: usize,
}

/// Collects, and leaves large arrays as [islands](super::islands) if `may_pass_over`.
pub(super) fn collect(
    heap: &Heap,
    pause: &mut Pause<'_, Record>,
    collector: &mut Collector,
    may_pass_over: bool,
) -> Outcome {
    let cards = std::mem::take(&mut collector.dirty_cards);
    let earlier_islands = std::mem::take(&mut collector.islands);
    let copier = Copier::new(heap, &cards, collector.policy.threshold(), may_pass_over.then_some(&earlier_islands));
    let mut leader = Leader { copier, helpers: &mut collector.helpers, workers: 1 };
    let copier = &mut leader.copier;
    let scanned_mutators = pause.recent().len();
    pause.retain_recent(|pause, record| {
        let mut visitor = RootVisitor::new(copier, heap.spaces.boundary(), false);
        record.visit_roots(pause, &mut visitor);
        visitor.found_young()
    });
    RootVisitor::new(copier, heap.spaces.boundary(), false).visit(heap.pending.head());
    for strength in [Strength::Strong, Strength::WeakInFull] {
        heap.globals.update_young(strength, |object| Some(copier.root(None, object)));
    }
    Task::push_cards(copier.stack(), cards.len());
    leader.trace();
    references::process(heap, &mut leader);
    let mut first_weak = None;
    heap.globals.update_young(Strength::Weak, |object| {
        first_weak.get_or_insert_with(Instant::now);
        leader.survivor(object)
    });
    let weak_time = first_weak.map_or(Duration::ZERO, |began| began.elapsed());

    let workers = leader.workers;
    let (copied, islands) = leader.copier.finish(&mut collector.dirty_cards);
    let failed = islands.is_none();
    if let Some(islands) = islands {
        // SAFETY: all else that is alive has been copied.
        unsafe { islands.clear_around(&heap.spaces.eden) };
        collector.islands = islands;
        heap.spaces.survivor().bump.reset(Bytes::ZERO);
        heap.spaces.swap_survivors();
    }
    Outcome { copied, failed, weak_time, scanned_mutators, scanned_cards: cards.len(), workers }
}

/// The collecting thread's tracer, which can call for help.
struct Leader<'a, 'h> {
    copier: Copier<'a>,
    helpers: &'h mut Helpers,
    workers: usize,
}

impl Liveness for Leader<'_, '_> {
    fn survivor(&self, object: ObjRef) -> Option<ObjRef> {
        self.copier.survivor(object)
    }

    fn store(&mut self, slot: Slot, value: Option<ObjRef>) {
        self.copier.store(slot, value);
    }

    fn revive(&mut self, slot: Slot) {
        self.copier.push_if_young(slot);
    }

    fn trace(&mut self) {
        let recruit = self.copier.recruiter();
        self.workers = self.workers.max(work::trace(&mut self.copier, self.helpers, recruit));
    }

    fn take_discovered(&mut self) -> Vec<ObjRef> {
        std::mem::take(&mut self.copier.discovered)
    }
}
