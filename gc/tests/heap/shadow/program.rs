//! A random program, which does each thing to the heap and to the shadow.

use std::sync::atomic::Ordering::Relaxed;

use fastrand::Rng;
use tenure_gc::{Bytes, Element, Exhausted, Heap, ReferenceKind, Shape, ShapeId, Strength, array_size, header};

use super::graph::{ARRAY_BASE, DISCOVERED, Hold, ID, Id, NEXT, Object, PAYLOAD, REFERENT, TIMESTAMP};
use super::twin::{Pair, Root, Twin, byte_of, pair, samples, slot};
use crate::fixture::TEST;

/// Sizes and slots: no fields, two, some on each side of the 32 that a mask covers, and a size of several cards.
const OBJECTS: [(u32, &[u32]); 5] =
    [(8, &[]), (16, &[8, 12]), (24, &[8, 12]), (200, &[8, 132, 136, 196]), (1600, &[12, 700, 1596])];
const NODE: usize = 2;
const HOLDS: [Hold; 5] =
    [Hold::Soft { fresh: true }, Hold::Soft { fresh: false }, Hold::Weak, Hold::Final, Hold::Phantom];
/// The local handle that holds a structure while it is built.
const WORKING: usize = 0;

pub struct Program {
    pub twin: Twin,
    pub exhaustions: usize,
    random: Rng,
    /// The most elements in an array.
    scale: u32,
    last_id: Id,
    objects: [Object; OBJECTS.len()],
    references: [Object; HOLDS.len()],
    arrays: [ShapeId; 2],
}

fn blank(shape: ShapeId, size: Bytes, length: Option<u32>, slots: impl Iterator<Item = u32>) -> Object {
    let slots = slots.map(|offset| (offset, None)).collect();
    Object { shape, size, length, slots, referent: None, owner: None, hash: 0, lock: header::UNLOCKED }
}

fn define_object(heap: &Heap, (size, references): (u32, &[u32])) -> Object {
    let shape = heap.define_shape(Shape::Object { size, references }).unwrap();
    blank(shape, Bytes(size as usize), None, references.iter().copied())
}

fn define_reference(heap: &Heap, hold: Hold) -> Object {
    let kind = match hold {
        Hold::Soft { .. } => ReferenceKind::Soft { timestamp: TIMESTAMP },
        Hold::Weak => ReferenceKind::Weak,
        Hold::Final | Hold::Inactive => ReferenceKind::Final { next: NEXT },
        Hold::Phantom => ReferenceKind::Phantom,
    };
    let references = &[NEXT, PAYLOAD];
    let shape = Shape::Reference { size: 40, references, kind, referent: REFERENT, discovered: DISCOVERED };
    let strong = blank(heap.define_shape(shape).unwrap(), Bytes(40), None, [PAYLOAD].into_iter());
    Object { referent: Some((hold, None)), ..strong }
}

impl Program {
    pub fn new(twin: Twin, seed: u64, scale: u32) -> Self {
        let heap = twin.mutator.heap();
        let array = |element| heap.define_shape(Shape::Array { element, base: ARRAY_BASE }).unwrap();
        Self {
            objects: OBJECTS.map(|object| define_object(heap, object)),
            references: HOLDS.map(|hold| define_reference(heap, hold)),
            arrays: [Element::Reference, Element::Plain(1)].map(array),
            exhaustions: 0,
            random: Rng::with_seed(seed),
            last_id: 0,
            scale,
            twin,
        }
    }

    pub fn run(&mut self, steps: usize) {
        for _ in 0..steps {
            if self.step().is_err() {
                self.exhaustions += 1;
                (0..Twin::PLAIN_ROOTS / 2).for_each(|_| self.set_any_root(None));
            }
        }
        self.collect(true);
    }

    fn step(&mut self) -> Result<(), Exhausted> {
        match self.random.u32(..1000) {
            0..300 => {
                let object = self.objects[self.random.usize(..OBJECTS.len())].clone();
                self.add(object)?;
            }
            300..400 => {
                let (element, length) = (self.random.usize(..2), self.any_length());
                self.add(self.array(element, length))?;
            }
            400..520 if self.twin.alone => {
                let reference = self.references[self.random.usize(..HOLDS.len())].clone();
                self.add(reference)?;
            }
            520..560 => self.add_instance()?,
            560..566 => self.define_class()?,
            566..570 => self.build_web()?,
            570..600 => self.copy_elements(),
            600..650 => self.change_header(),
            650..655 => self.collect(false),
            655..657 => self.collect(true),
            657..665 => {
                self.twin.mutator.blocking(std::thread::yield_now);
                self.twin.catch_up();
            }
            665..680 => self.set_any_root(None),
            _ => {
                let value = self.pick();
                self.store_anywhere(value);
            }
        }
        Ok(())
    }

    pub fn collect(&mut self, full: bool) {
        match (full, self.twin.alone) {
            (true, true) => self.twin.collect_exactly(self.random.bool()),
            (true, false) => self.twin.mutator.collect_full(TEST),
            (false, _) => self.twin.mutator.collect_young(TEST),
        }
        self.twin.catch_up();
    }

    fn any_length(&mut self) -> u32 {
        let most = [4, 40, 400, 400, self.scale / 8, self.scale][self.random.usize(..6)];
        self.random.u32(..=most.min(self.scale))
    }

    /// An array of references if `element` is zero, and otherwise one of bytes.
    fn array(&self, element: usize, length: u32) -> Object {
        let (shift, length, slots) = if element == 0 { (2, length, length) } else { (0, length * 8 + 3, 0) };
        let size = array_size(ARRAY_BASE, shift, length);
        blank(self.arrays[element], size, Some(length), (0..slots).map(|index| ARRAY_BASE + 4 * index))
    }

    /// Makes the heap's side of `shadow`, by any of the ways to allocate.
    fn allocate(&mut self, shadow: Object) -> Result<Pair, Exhausted> {
        let (Object { shape, size, length, .. }, way) = (shadow.clone(), self.random.u32(..32));
        // SAFETY: the size is that of the shape and length, and an uninitialised object is cleared below.
        let object = unsafe {
            match (way, length) {
                (0, _) => self.twin.mutator.allocate_old(shape, size, length),
                (1..8, _) => self.twin.mutator.allocate_uninit(shape, size, length),
                (_, Some(length)) => self.twin.mutator.allocate_array(shape, size, length),
                (_, None) => self.twin.mutator.allocate(shape, size),
            }
        };
        self.twin.catch_up();
        let object = object?;
        let skip = Bytes(if length.is_some() { ARRAY_BASE as usize } else { header::SIZE });
        // SAFETY: this is the body of the new object, which nothing else refers to.
        let body = unsafe { std::slice::from_raw_parts_mut((object.address() + skip).as_ptr::<u8>(), (size - skip).0) };
        if (1..8).contains(&way) {
            body.fill(0);
        }
        assert!(body.iter().all(|&byte| byte == 0), "a new object is not zeroed");
        self.last_id += 1;
        let (id, checked) = (self.last_id, self.twin.mutator.adopt(object));
        match length {
            Some(length) if shadow.slots.is_empty() => {
                samples(length).for_each(|index| checked.write_element(index, byte_of(id, index)));
            }
            None if size.0 > ID as usize => checked.write(ID, id),
            _ => {}
        }
        self.twin.graph.0.insert(id, shadow);
        Ok((id, object))
    }

    /// Makes an object, points it at others, and stores it somewhere.
    fn add(&mut self, shadow: Object) -> Result<Pair, Exhausted> {
        let new = self.allocate(shadow)?;
        for _ in 0..self.random.u32(..3) {
            let value = self.pick();
            self.store_in(new, value);
        }
        let target = self.pick();
        if let Some((hold, referent)) = &mut self.twin.graph.0.get_mut(&new.0).unwrap().referent {
            *referent = target.map(|pair| pair.0);
            self.twin.mutator.write(slot(new.1, REFERENT), target.map(|pair| pair.1));
            let last_use = if *hold == (Hold::Soft { fresh: true }) { i64::MAX } else { i64::MIN };
            self.twin.mutator.adopt(new.1).write(TIMESTAMP, last_use);
        }
        self.store_anywhere(Some(new));
        Ok(new)
    }

    /// Defines a shape that lasts as long as an owner object or any of its instances.
    fn define_class(&mut self) -> Result<(), Exhausted> {
        let (id, owner) = self.add(self.objects[NODE].clone())?;
        let (heap, global) =
            (self.twin.mutator.heap(), self.twin.mutator.new_global(Some(owner), Strength::WeakInFull));
        let shape = define_object(heap, OBJECTS[NODE]).shape;
        heap.set_shape_owner(shape, &global);
        self.twin.roots.push(Root::owner(global, id, shape));
        Ok(())
    }

    fn add_instance(&mut self) -> Result<(), Exhausted> {
        let Some(class) = self.random.choice(&self.twin.roots[Twin::PLAIN_ROOTS..]) else { return Ok(()) };
        let (owner, shape) = (class.get(), class.owned.unwrap());
        self.twin.roots[WORKING].set(&self.twin.mutator, owner);
        self.add(Object { shape, owner: owner.map(|pair| pair.0), ..self.objects[NODE].clone() }).map(drop)
    }

    /// Fills an array with nodes that refer to each other, so that collector threads race for them.
    pub fn build_web(&mut self) -> Result<(), Exhausted> {
        let length = self.random.u32(1..=self.scale);
        let array = self.allocate(self.array(0, length))?;
        self.twin.roots[WORKING].set(&self.twin.mutator, Some(array));
        for index in 0..length as usize {
            let node = self.allocate(self.objects[NODE].clone())?;
            let array = self.twin.roots[WORKING].get().unwrap();
            self.store(array, index, Some(node));
            for field in 0..2 {
                let earlier = self.random.usize(..=index);
                self.store(node, field, self.load(array, earlier));
            }
        }
        self.store_anywhere(self.twin.roots[WORKING].get());
        Ok(())
    }

    /// Copies a run of elements with no barrier, then runs the barrier for the run or the whole array.
    fn copy_elements(&mut self) {
        let mut array =
            || (0..8).find_map(|_| self.pick().filter(|(id, _)| self.twin.graph.0[id].shape == self.arrays[0]));
        let (Some(from), Some(to)) = (array(), array()) else { return };
        let lengths = [from, to].map(|(_, array)| array.array_length() as usize);
        let count = self.random.usize(..=lengths[0].min(lengths[1]));
        let [source, target] = lengths.map(|length| self.random.usize(..=length - count));
        let values: Vec<_> = (source..source + count).map(|index| self.load(from, index)).collect();
        for (shadow, value) in self.twin.graph.0.get_mut(&to.0).unwrap().slots[target..].iter_mut().zip(values) {
            shadow.1 = value.map(|pair| pair.0);
            slot(to.1, shadow.0).store(value.map(|pair| pair.1));
        }
        if self.random.bool() {
            self.twin.mutator.post_write_range(slot(to.1, ARRAY_BASE + 4 * target as u32), count);
        } else {
            self.twin.mutator.post_write_object(to.1);
        }
    }

    fn change_header(&mut self) {
        let Some((id, object)) = self.pick() else { return };
        let shadow = self.twin.graph.0.get_mut(&id).unwrap();
        if self.random.bool() {
            let hash = self.twin.mutator.identity_hash(object);
            assert!(hash != 0 && [0, hash].contains(&shadow.hash));
            shadow.hash = hash;
        } else {
            let lock = self.random.choice([header::UNLOCKED, header::THIN, header::INFLATED]).unwrap();
            object.header().fetch_xor(std::mem::replace(&mut shadow.lock, lock) ^ lock, Relaxed);
        }
    }

    /// Walks a short way from any root, through weak and soft references too.
    fn pick(&mut self) -> Option<Pair> {
        let mut at = self.random.choice(&self.twin.roots)?.get()?;
        for _ in 0..self.random.u32(..6) {
            let shadow = &self.twin.graph.0[&at.0];
            let next = match shadow.referent {
                Some((Hold::Soft { .. } | Hold::Weak | Hold::Inactive, id)) => pair(id, slot(at.1, REFERENT).load()),
                _ => self.random.choice(0..shadow.slots.len()).and_then(|index| self.load(at, index)),
            };
            at = next.unwrap_or(at);
        }
        Some(at)
    }

    fn load(&self, (id, object): Pair, index: usize) -> Option<Pair> {
        let (offset, value) = self.twin.graph.0[&id].slots[index];
        pair(value, slot(object, offset).load())
    }

    fn store(&mut self, (id, object): Pair, index: usize, value: Option<Pair>) {
        let shadow = &mut self.twin.graph.0.get_mut(&id).unwrap().slots[index];
        shadow.1 = value.map(|pair| pair.0);
        self.twin.mutator.write(slot(object, shadow.0), value.map(|pair| pair.1));
    }

    fn store_in(&mut self, holder: Pair, value: Option<Pair>) {
        if let Some(index) = self.random.choice(0..self.twin.graph.0[&holder.0].slots.len()) {
            self.store(holder, index, value);
        }
    }

    fn store_anywhere(&mut self, value: Option<Pair>) {
        match self.pick() {
            Some(holder) if self.random.u32(..16) != 0 => self.store_in(holder, value),
            _ => self.set_any_root(value),
        }
    }

    fn set_any_root(&mut self, value: Option<Pair>) {
        self.twin.roots[self.random.usize(..Twin::PLAIN_ROOTS)].set(&self.twin.mutator, value);
    }
}
