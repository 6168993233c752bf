//! The heap verifier. It trusts nothing that lets a collection skip work, and reads every object, root and card.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::{Address, Bytes};

use crate::cards::{CARD_SHIFT, Card};
use crate::header::{self, FORWARDED, LOCK_MASK, SELF_FORWARDED};
use crate::mutator::Record;
use crate::roots::for_each_root;
use crate::safepoint::Pause;
use crate::spaces::Space;
use crate::{Heap, ObjRef, Root, ShapeId, Strength};

/// The first fault that the verifier found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    /// A header names no shape or has a collector's bits set, or its object runs past the end of its space.
    #[error("the object at {object:?} has the bad header {header:#x} or a bad length")]
    Object {
        /// Where an object should start.
        object: Address,
        /// The word found there.
        header: u64,
    },
    /// A field or element refers to no object.
    #[error("the slot at offset {offset} of {object:?}, of shape {}, refers to {target:?}, where no object starts", shape.index())]
    Dangling {
        /// The object that holds the slot.
        object: Address,
        /// Its shape.
        shape: ShapeId,
        /// The slot's offset.
        offset: usize,
        /// What the slot refers to.
        target: Address,
    },
    /// A store into an old object skipped the barrier.
    #[error("the slot at offset {offset} of the old {object:?}, of shape {}, is young but not on a card", shape.index())]
    MissingCard {
        /// The object that holds the slot.
        object: Address,
        /// Its shape.
        shape: ShapeId,
        /// The slot's offset.
        offset: usize,
    },
    /// A card is dirty and not queued exactly once, or queued and clean, or marks a place that is no slot.
    #[error("the card for {0:?} disagrees with the queues or with the objects on it")]
    Card(Address),
    /// A root refers to no object.
    #[error("a root ({0:?}) refers to {1:?}, where no object starts")]
    DanglingRoot(Root, Address),
    /// A root refers to a young object, and the next young collection would skip it.
    #[error("a root ({0:?}) refers to the young {1:?}, and young collections would not see it")]
    HiddenRoot(Root, Address),
}

/// One bit for each word of a space, set where an object starts.
struct Starts {
    first: Address,
    bits: Vec<u64>,
}

impl Starts {
    fn find(heap: &Heap, space: &Space) -> Result<Self, Damage> {
        let used = space.used();
        let mut starts = Self { first: used.start, bits: vec![0; (space.bump.used().0 >> ObjRef::SHIFT).div_ceil(64)] };
        let mut next = used.start;
        while next < used.end {
            // SAFETY: the word is in the used part of the space, and the rest is read only once the header is checked.
            let object = unsafe { ObjRef::from_address(next) };
            let word = object.header().load(Relaxed);
            let size = heap.shapes.find(header::shape(word)).map(|layout| {
                let room_for_length = !layout.is_array() || used.end - next > Bytes(header::LENGTH_OFFSET);
                if room_for_length { layout.size_of(object) } else { Bytes(usize::MAX) }
            });
            let at_rest = word & LOCK_MASK != FORWARDED && word & SELF_FORWARDED == 0;
            let size = size.filter(|&size| at_rest && size <= used.end - next);
            let index = (next - used.start).0 >> ObjRef::SHIFT;
            starts.bits[index / 64] |= u64::from(!crate::filler::is_filler(header::shape(word))) << (index % 64);
            next += size.ok_or(Damage::Object { object: next, header: word })?;
        }
        Ok(starts)
    }

    #[inline]
    fn contains(&self, object: ObjRef) -> bool {
        let index = object.address().0.wrapping_sub(self.first.0) >> ObjRef::SHIFT;
        self.bits.get(index / 64).is_some_and(|bits| bits >> (index % 64) & 1 != 0)
    }
}

/// Checks the heap. The TLABs are retired, and `queued` is every card queue but what mutators have added since.
pub(crate) fn check(heap: &Heap, pause: &Pause<'_, Record>, queued: &[Card]) -> Result<(), Damage> {
    pause.all().for_each(|record| record.stopped(pause, |private| private.flush_stores(heap)));
    let starts = heap.spaces.all().into_iter().map(|space| Starts::find(heap, space)).collect::<Result<Vec<_>, _>>()?;
    let is_object = |object| starts.iter().any(|starts| starts.contains(object));
    let marked_slots = check_objects(heap, is_object)?;
    check_cards(heap, pause, queued, &marked_slots)?;
    check_roots(heap, pause, is_object)
}

/// Returns the card of each marked slot, in address order.
fn check_objects(heap: &Heap, is_object: impl Fn(ObjRef) -> bool) -> Result<Vec<Card>, Damage> {
    let (cards, boundary) = (heap.cards.view(), heap.spaces.boundary());
    let mut marked_slots = Vec::new();
    // SAFETY: `Starts::find` has walked every space.
    for holder in heap.spaces.all().into_iter().flat_map(|space| unsafe { space.objects(&heap.shapes) }) {
        let mut result = Ok(());
        heap.for_each_slot(holder, |slot| {
            let (object, shape, offset) = (holder.address(), holder.shape(), (slot.address() - holder.address()).0);
            let marked = boundary.is_old(slot) && cards.is_marked(slot);
            marked_slots.extend(marked.then(|| Card::of(slot.address())));
            match slot.load() {
                Some(target) if !is_object(target) => {
                    result = Err(Damage::Dangling { object, shape, offset, target: target.address() });
                }
                Some(target) if boundary.is_old(slot) && boundary.is_young(target) && !marked => {
                    result = Err(Damage::MissingCard { object, shape, offset });
                }
                _ => {}
            }
        });
        result?;
    }
    marked_slots.sort_unstable();
    Ok(marked_slots)
}

fn check_cards(heap: &Heap, pause: &Pause<'_, Record>, queued: &[Card], marked_slots: &[Card]) -> Result<(), Damage> {
    let mut queued = queued.to_vec();
    pause.all().for_each(|record| record.stopped(pause, |private| queued.extend(&private.dirty_cards)));
    queued.sort_unstable();
    let (mut queued, mut marked_slots) = (queued.as_slice(), marked_slots);
    let used = heap.spaces.old.used();
    for card in (used.start.0..used.end.0).step_by(1 << CARD_SHIFT).map(|address| Card::of(Address(address))) {
        let take = |list: &mut &[Card]| {
            let count = list.iter().take_while(|&&other| other == card).count();
            *list = &list[count..];
            count
        };
        let bits = heap.cards.view().count_marks(card);
        if take(&mut queued) != usize::from(bits != 0) || take(&mut marked_slots) != bits {
            return Err(Damage::Card(card.start()));
        }
    }
    queued.first().map_or(Ok(()), |card| Err(Damage::Card(card.start())))
}

fn check_roots(heap: &Heap, pause: &Pause<'_, Record>, is_object: impl Fn(ObjRef) -> bool) -> Result<(), Damage> {
    let recent: HashSet<_> = pause.recent().map(|record| Root::Mutator(record.id)).collect();
    let mut result = Ok(());
    for_each_root(heap, pause, |root, object, has_slot| {
        if !is_object(object) {
            result = Err(Damage::DanglingRoot(root, object.address()));
        } else if has_slot && matches!(root, Root::Mutator(_)) && heap.is_young(object) && !recent.contains(&root) {
            result = Err(Damage::HiddenRoot(root, object.address()));
        }
    });
    for strength in Strength::ALL {
        heap.globals.for_each(strength, |_, object, listed| {
            if heap.is_young(object) && !listed {
                result = Err(Damage::HiddenRoot(Root::Global(strength), object.address()));
            }
        });
    }
    result
}
