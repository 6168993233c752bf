//! Soft, weak, final and phantom references, for both collectors.
//!
//! A trace *discovers* a reference, instead of following its referent. When the trace is complete:
//!
//! 1. Soft and weak references to dead objects are cleared.
//! 2. Final references to dead objects are made inactive, and their referents are traced. That may discover more
//!    references, for which steps 1 and 2 repeat.
//! 3. Phantom references to objects that are still dead are cleared.
//!
//! Every reference that is cleared or made inactive joins the [`PendingList`](crate::roots::PendingList).

use crate::arch::prefetch;
use crate::layout::ReferenceFields;
use crate::{Heap, ObjRef, ReferenceKind, Slot};

/// What reference processing needs from a collector whose trace is complete.
pub(super) trait Liveness {
    /// Where `object` is now, if it is alive.
    fn survivor(&self, object: ObjRef) -> Option<ObjRef>;
    /// Stores a live `value` in a slot of a live object.
    fn store(&mut self, slot: Slot, value: Option<ObjRef>);
    /// Has the next [`trace`](Self::trace) keep the dead object in `slot` alive.
    fn revive(&mut self, slot: Slot);
    fn trace(&mut self);
    fn take_discovered(&mut self) -> Vec<ObjRef>;
}

fn slot(reference: ObjRef, offset: u32) -> Slot {
    // SAFETY: callers pass offsets from the reference's own shape, checked when that was defined.
    unsafe { reference.slot(offset as usize) }
}

/// Whether `reference` treats its referent specially. A final reference that has gone pending does not.
pub(super) fn is_active(reference: ObjRef, fields: ReferenceFields) -> bool {
    !matches!(fields.kind, ReferenceKind::Final { next } if slot(reference, next).load().is_some())
}

pub(super) fn process(heap: &Heap, collector: &mut impl Liveness) {
    let mut phantoms = Vec::new();
    loop {
        let discovered = collector.take_discovered();
        if discovered.is_empty() {
            break;
        }
        // Revival waits for the trace below, so every reference of this round is judged by the same marks.
        for (index, &reference) in discovered.iter().enumerate() {
            prefetch_ahead(heap, &discovered[index..]);
            let fields = heap.shapes.of(reference).reference().expect("only references are discovered");
            match fields.kind {
                ReferenceKind::Phantom => phantoms.push((reference, fields)),
                _ => settle(heap, collector, reference, fields),
            }
        }
        collector.trace();
    }
    phantoms.into_iter().for_each(|(reference, fields)| settle(heap, collector, reference, fields));
}

/// Starts to fetch a reference that lies well ahead in `references`, and the referent of one half as far.
#[inline(always)]
fn prefetch_ahead(heap: &Heap, references: &[ObjRef]) {
    let (Some(near), Some(far)) = (references.get(8), references.get(16)) else { return };
    prefetch(far.address());
    let referent = heap.shapes.of(*near).reference().and_then(|fields| fields.referent_of(*near).load());
    referent.inspect(|referent| prefetch(referent.address()));
}

fn settle(heap: &Heap, collector: &mut impl Liveness, reference: ObjRef, fields: ReferenceFields) {
    let referent = fields.referent_of(reference);
    match (referent.load().and_then(|object| collector.survivor(object)), fields.kind) {
        (Some(survivor), _) => return collector.store(referent, Some(survivor)),
        (None, ReferenceKind::Final { next }) => {
            collector.store(slot(reference, next), Some(reference));
            collector.revive(referent);
        }
        (None, _) => collector.store(referent, None),
    }
    collector.store(slot(reference, fields.discovered), heap.pending.head().load());
    heap.pending.head().store(Some(reference));
}
