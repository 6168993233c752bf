//! Every root, with what holds it.

use crate::mutator::Record;
use crate::safepoint::Pause;
use crate::{Heap, MutatorId, ObjRef, RootVisitor, Slot, Strength};

/// What holds a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    /// A local handle or a frame of this mutator.
    Mutator(MutatorId),
    /// A global of this strength.
    Global(Strength),
    /// The list of pending references.
    Pending,
}

/// Shows `visit` every root, its object, and whether it has a slot and is not merely kept alive.
pub(crate) fn for_each_root(heap: &Heap, pause: &Pause<'_, Record>, mut visit: impl FnMut(Root, ObjRef, bool)) {
    for record in pause.all() {
        let mut sink = |slot: Option<Slot>, object| {
            visit(Root::Mutator(record.id), object, slot.is_some());
            object
        };
        record.visit_roots(pause, &mut RootVisitor::new(&mut sink, heap.spaces.boundary(), true));
    }
    for strength in Strength::ALL {
        heap.globals.for_each(strength, |_, object, _| visit(Root::Global(strength), object, true));
    }
    if let Some(head) = heap.pending.head().load() {
        visit(Root::Pending, head, true);
    }
}
