//! The write barrier, which keeps invariant C1 of [`cards`](crate::cards). None of it is a safepoint.

use super::Mutator;
use crate::{ObjRef, Slot};

impl Mutator {
    /// Stores `value` in `slot`, a field or element of a heap object, and runs the barrier.
    #[inline(always)]
    pub fn write(&self, slot: Slot, value: Option<ObjRef>) {
        slot.store(value);
        self.post_write(slot, value);
    }

    /// The barrier alone, for a store of `value` into `slot` that the caller makes between the same two safepoints.
    #[inline(always)]
    pub fn post_write(&self, slot: Slot, value: Option<ObjRef>) {
        if self.boundary.is_old(slot) && self.boundary.young(value).is_some() && !self.cards.is_marked(slot) {
            self.remember(slot);
        }
    }

    /// The barrier's slow path: logs `slot`, which is in the old generation, for its card to be marked.
    #[cold]
    pub extern "C" fn remember(&self, slot: Slot) {
        self.private(|private| private.stores.push(slot, self.cards, &mut private.dirty_cards));
    }

    /// The barrier for `count` elements from `first` on, after a copy or a fill.
    #[inline]
    pub fn post_write_range(&self, first: Slot, count: usize) {
        if self.boundary.is_old(first) {
            self.private(|private| self.cards.mark_young(first, count, self.boundary, &mut private.dirty_cards));
        }
    }

    /// The barrier for whatever will be stored into `object` before the next safepoint.
    #[inline]
    pub fn remember_all(&self, object: ObjRef) {
        if !self.boundary.is_young(object) {
            self.heap.for_each_slot(object, |slot| self.remember(slot));
        }
    }

    /// The barrier for every slot of `object`, after a clone.
    #[inline]
    pub fn post_write_object(&self, object: ObjRef) {
        if !self.boundary.is_young(object) {
            self.heap.for_each_slot(object, |slot| self.post_write(slot, slot.load()));
        }
    }
}
