//! One mutator and its shadow, and the comparison of the two after a collection.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use tenure_gc::{
    Address, Bytes, Global, Mutator, ObjRef, PauseKind, RootVisitor, ShapeId, Slot, StackRoots, Strength, header,
};

use super::graph::{DISCOVERED, Graph, Hold, ID, Id, NEXT, Object, REFERENT};

const ROOTS_OF_A_KIND: usize = 8;

/// An object in the shadow and in the heap. It is good until the next safepoint.
pub type Pair = (Id, ObjRef);

#[derive(Default)]
struct Frame([AtomicU32; ROOTS_OF_A_KIND]);

impl Frame {
    fn slots(&self) -> impl Iterator<Item = Slot> {
        // SAFETY: the cells hold only references, and the twin keeps the frame as long as it keeps the slots.
        self.0.iter().map(|cell| unsafe { Slot::at(Address::from_ptr(cell)) })
    }
}

// SAFETY: every slot is visited, and only the frame's own mutator writes them.
unsafe impl StackRoots for Frame {
    fn visit(&self, visitor: &mut RootVisitor<'_>) {
        self.slots().for_each(|slot| _ = visitor.visit(slot));
    }
}

enum Place {
    Local(Slot),
    Global(Global),
}

pub struct Root {
    place: Place,
    value: Option<Id>,
    /// The shape that this root's object owns, which is released when the root is cleared.
    pub owned: Option<ShapeId>,
}

impl Root {
    pub fn owner(global: Global, owner: Id, shape: ShapeId) -> Self {
        Self { place: Place::Global(global), value: Some(owner), owned: Some(shape) }
    }

    fn strength(&self) -> Strength {
        if let Place::Global(global) = &self.place { global.strength() } else { Strength::Strong }
    }

    fn load(&self) -> Option<ObjRef> {
        match &self.place {
            Place::Local(slot) => slot.load(),
            // SAFETY: the twin's mutator is running.
            Place::Global(global) => unsafe { global.load() },
        }
    }

    pub fn get(&self) -> Option<Pair> {
        pair(self.value, self.load())
    }

    pub fn set(&mut self, mutator: &Mutator, value: Option<Pair>) {
        let object = value.map(|pair| pair.1);
        self.value = value.map(|pair| pair.0);
        match &self.place {
            Place::Local(slot) => slot.store(object),
            Place::Global(global) => global.store(mutator, object),
        }
    }
}

pub fn pair(id: Option<Id>, object: Option<ObjRef>) -> Option<Pair> {
    assert_eq!(id.is_some(), object.is_some(), "the shadow has {id:?} where the heap has {object:?}");
    id.zip(object)
}

pub fn slot(object: ObjRef, offset: u32) -> Slot {
    // SAFETY: callers take the offset from the object's shadow.
    unsafe { object.slot(offset as usize) }
}

/// The byte at `index` of the array of plain data `id`.
pub fn byte_of(id: Id, index: usize) -> u8 {
    (id as usize * 31 + index * 7) as u8
}

/// Some indices of an array, the first and the last among them.
pub fn samples(length: u32) -> impl Iterator<Item = usize> {
    (0..length as usize).step_by(61).chain((length as usize).checked_sub(1))
}

pub struct Twin {
    pub mutator: Mutator,
    pub graph: Graph,
    /// Local handles first, then a frame's slots, then globals of each strength, then the owners of shapes.
    pub roots: Vec<Root>,
    /// Whether no other thread uses the heap.
    pub alone: bool,
    pub unloaded: usize,
    pub went_pending: usize,
    collections: [u64; 2],
}

impl Twin {
    /// How many of the roots are not the owners of shapes.
    pub const PLAIN_ROOTS: usize = 5 * ROOTS_OF_A_KIND;

    pub fn new(mutator: Mutator, alone: bool) -> Self {
        let frame = Arc::new(Frame::default());
        mutator.add_stack_roots(frame.clone());
        // SAFETY: the handles are never dropped.
        let locals = (0..ROOTS_OF_A_KIND).map(|_| unsafe { mutator.push_local(None) });
        let strengths = [Strength::Strong, Strength::Weak, Strength::WeakInFull].repeat(ROOTS_OF_A_KIND);
        let globals = strengths.into_iter().map(|strength| Place::Global(mutator.new_global(None, strength)));
        let places = locals.chain(frame.slots()).map(Place::Local).chain(globals);
        let roots = places.map(|place| Root { place, value: None, owned: None }).collect();
        Self { mutator, graph: Graph::default(), roots, alone, unloaded: 0, went_pending: 0, collections: [0; 2] }
    }

    fn strong_roots(&self, also: Strength) -> Vec<Id> {
        let strong = self.roots.iter().filter(|root| [Strength::Strong, also].contains(&root.strength()));
        strong.filter_map(|root| root.value).collect()
    }

    /// Runs a full collection, which must leave exactly what the shadow says.
    pub fn collect_exactly(&mut self, clear_soft: bool) {
        let (live, pending) = self.graph.collect(self.strong_roots(Strength::Strong), clear_soft);
        let size: Bytes = live.iter().map(|id| self.graph.0[id].size).sum();
        let kept: Vec<_> = self.roots.iter().filter_map(|root| root.value).filter(|id| live.contains(id)).collect();
        let collect = if clear_soft { Mutator::collect_full_clearing_soft } else { Mutator::collect_full };
        collect(&mut self.mutator, crate::fixture::TEST);
        let mut left = Bytes::ZERO;
        // SAFETY: no reference is kept.
        self.mutator.stop_the_world(|world| unsafe { world.for_each_object(|it| left += world.heap().size_of(it)) });
        assert_eq!(left, size);
        assert_eq!(self.catch_up(), pending);
        assert_eq!(self.roots.iter().filter_map(|root| root.value).collect::<Vec<_>>(), kept);
    }

    /// After a safepoint, checks that collections lost nothing and let go only of what they may, and brings the shadow
    /// up to date. Returns the references that went pending.
    pub fn catch_up(&mut self) -> HashSet<Id> {
        let now = [PauseKind::Young, PauseKind::Full].map(|kind| self.mutator.heap().collections(kind));
        let before = std::mem::replace(&mut self.collections, now);
        if before == now {
            return HashSet::new();
        }
        let only_young = before[1] == now[1];
        let mut strong = HashSet::new();
        let roots = self.strong_roots(if only_young { Strength::WeakInFull } else { Strength::Strong });
        self.graph.trace(&mut strong, roots, only_young);
        for root in self.roots.iter_mut().filter(|root| root.load().is_none()) {
            assert!(root.value.take().is_none_or(|id| !strong.contains(&id)), "a root to a live object was cleared");
            if let Some(shape) = root.owned {
                // SAFETY: a full collection has cleared the shape's owner.
                unsafe { self.mutator.heap().release_shape(shape) };
                self.unloaded += 1;
            }
        }
        self.roots.retain(|root| root.owned.is_none() || root.value.is_some());
        let pending = if self.alone { self.take_pending() } else { HashSet::new() };
        for id in &pending {
            // A young collection may find a reference that only a dead old object reaches.
            let Some((hold, referent)) = self.graph.0.get_mut(id).and_then(|it| it.referent.as_mut()) else { continue };
            assert!(!strong.contains(&referent.expect("it had a referent")), "{hold:?} {id} let go of a live object");
            assert!(!matches!(hold, Hold::Soft { .. }) || !only_young, "a young collection cleared a soft reference");
            assert_ne!(*hold, Hold::Inactive);
            if *hold == Hold::Final { *hold = Hold::Inactive } else { *referent = None }
        }
        self.went_pending += pending.len();
        self.compare();
        pending
    }

    fn take_pending(&self) -> HashSet<Id> {
        let mut pending = HashSet::new();
        // SAFETY: there is no safepoint here.
        let mut next = unsafe { self.mutator.take_pending_references() };
        while let Some(reference) = next {
            assert!(pending.insert(self.mutator.adopt(reference).read(ID)), "a reference is pending twice");
            next = slot(reference, DISCOVERED).load();
            self.mutator.write(slot(reference, DISCOVERED), None);
        }
        pending
    }

    /// Walks the heap and the shadow in step, and drops from the shadow what no root of any strength reaches.
    fn compare(&mut self) {
        let mut places = HashMap::new();
        let mut work: Vec<_> = self.roots.iter().filter_map(Root::get).collect();
        while let Some((id, object)) = work.pop() {
            if let Some(other) = places.insert(id, object) {
                assert_eq!(object, other, "object {id} is in two places");
                continue;
            }
            let shadow = &self.graph.0[&id];
            self.compare_contents(id, object, shadow);
            work.extend(shadow.slots.iter().filter_map(|&(offset, id)| pair(id, slot(object, offset).load())));
            if let Some((hold, referent)) = shadow.referent {
                work.extend(pair(referent, slot(object, REFERENT).load()));
                assert_eq!(slot(object, NEXT).load(), (hold == Hold::Inactive).then_some(object));
            }
        }
        assert_eq!(places.values().collect::<HashSet<_>>().len(), places.len(), "two objects are in one place");
        self.graph.0.retain(|id, _| places.contains_key(id));
    }

    fn compare_contents(&self, id: Id, object: ObjRef, shadow: &Object) {
        let (word, checked) = (object.header().load(Relaxed), self.mutator.adopt(object));
        let found = (header::shape(word), header::hash(word), word & header::LOCK_MASK);
        assert_eq!(found, (shadow.shape, shadow.hash, shadow.lock), "the header of object {id}");
        assert_eq!(self.mutator.heap().size_of(object), shadow.size);
        match shadow.length {
            Some(length) if shadow.slots.is_empty() => {
                assert!(samples(length).all(|index| checked.read_element::<u8>(index) == byte_of(id, index)));
            }
            None if shadow.size.0 > ID as usize => assert_eq!(checked.read::<Id>(ID), id),
            _ => {}
        }
    }
}
