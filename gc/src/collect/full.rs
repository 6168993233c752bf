//! Full collection: [mark](super::mark) the whole heap, then [slide](super::slide) it, with the world stopped.

use std::time::Instant;

use tenure_alloc::Bytes;

use super::slide::Plan;
use super::{Collector, mark};
use crate::mutator::Record;
use crate::safepoint::Pause;
use crate::{FullPhases, Heap, Strength, arch};

/// What a full collection did.
pub(super) struct Outcome {
    pub(super) kept_soft: bool,
    pub(super) phases: FullPhases,
    pub(super) workers: usize,
}

pub(super) fn collect(heap: &Heap, pause: &Pause<'_, Record>, collector: &mut Collector, soft_cutoff: i64) -> Outcome {
    let began = Instant::now();
    let marks = collector.marks.view();
    let marked = mark::mark(heap, pause, marks, &mut collector.helpers, soft_cutoff);
    let marked_at = Instant::now();
    let plan = arch::with_bit_instructions(
        #[inline(always)]
        || Plan::new(&heap.spaces, marks),
    );
    let planned_at = Instant::now();

    for (slot, object) in marked.roots {
        slot.store(Some(plan.forward(object)));
    }
    for strength in Strength::ALL {
        heap.globals.update_all(strength, |object| marks.is_marked(object).then(|| plan.forward(object)));
    }
    plan.slide(heap.shapes.view(), &mut collector.helpers);
    for (space, used) in heap.spaces.all().into_iter().zip(plan.used) {
        space.bump.reset(used);
    }
    heap.spaces.note_overfull();
    if heap.spaces.survivor().bump.used() == Bytes::ZERO && heap.spaces.spare().bump.used() != Bytes::ZERO {
        heap.spaces.swap_survivors();
    }
    collector.marks.clear();
    rebuild_cards(heap, collector);
    let phases = FullPhases { mark: marked_at - began, plan: planned_at - marked_at, slide: planned_at.elapsed() };
    Outcome { kept_soft: marked.kept_soft, phases, workers: marked.workers }
}

/// Restores invariants C1 and C2. Usually nothing young is left, and every card is clean.
fn rebuild_cards(heap: &Heap, collector: &mut Collector) {
    heap.cards.clear();
    collector.dirty_cards.clear();
    if !heap.spaces.is_overfull() {
        return;
    }
    let (cards, boundary) = (heap.cards.view(), heap.spaces.boundary());
    // SAFETY: the old generation has just been packed.
    for object in unsafe { heap.spaces.old.objects(&heap.shapes) } {
        heap.for_each_slot(object, |slot| {
            if boundary.young(slot.load()).is_some() {
                cards.mark(slot, &mut collector.dirty_cards);
            }
        });
    }
}
