//! A small heap with a few shapes, and lists to fill it with.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use tenure_gc::{Bytes, Cause, Element, Exhausted, Handle, Heap, HeapConfig, Mutator, PauseRecord, Shape, ShapeId};

pub const TEST: Cause = Cause::Requested("test");

/// The fields of a node.
pub const NEXT: u32 = 8;
pub const OTHER: u32 = 12;
pub const VALUE: u32 = 16;
pub const NODE_SIZE: Bytes = Bytes(24);

/// The flags of a heap of at most `mib` MiB that is verified after every collection.
pub fn verified(mib: usize) -> HeapConfig {
    HeapConfig { max_heap: Some(Bytes::mib(mib)), verify_after_gc: Some(true), ..HeapConfig::default() }
}

/// The seeds of a test, or those of `HEAP_SEEDS=FIRST..END`. Each is printed, for when the test fails.
pub fn seeds(default: Range<u64>) -> impl Iterator<Item = u64> {
    let chosen = std::env::var("HEAP_SEEDS").map(|text| {
        let (first, end) = text.split_once("..").expect("HEAP_SEEDS is FIRST..END");
        first.parse().unwrap()..end.parse().unwrap()
    });
    chosen.unwrap_or(default).inspect(|seed| println!("seed {seed}"))
}

/// The adaptive policy or any mixture of the classic flags, for a heap of `mib` MiB.
pub fn any_config(seed: u64, mib: usize) -> HeapConfig {
    let mut random = Rng::with_seed(seed);
    let common = HeapConfig {
        initial_heap: Some(Bytes::mib(random.usize(2..=mib))),
        use_tlab: Some(random.u32(..8) != 0),
        parallel_gc_threads: Some(random.usize(1..=4)),
        ..verified(mib)
    };
    if random.bool() {
        return common;
    }
    HeapConfig {
        young_size: random.bool().then(|| Bytes::kib(random.usize(192..mib * 800))),
        survivor_ratio: Some(random.u32(1..10)),
        max_tenuring_threshold: random.choice([0, 1, 3, 15]),
        pretenure_size_threshold: random.choice([0, 0, 100, 5000].map(Bytes)),
        ..common
    }
}

pub struct Fixture {
    pub heap: Arc<Heap>,
    node: ShapeId,
    bytes: ShapeId,
    pauses: Arc<Mutex<Vec<PauseRecord>>>,
}

impl Fixture {
    pub fn new(config: &HeapConfig) -> Self {
        let heap = Heap::new(config).unwrap();
        let node = heap.define_shape(Shape::Object { size: NODE_SIZE.0 as u32, references: &[NEXT, OTHER] }).unwrap();
        let bytes = heap.define_shape(Shape::Array { element: Element::Plain(1), base: 16 }).unwrap();
        let pauses = Arc::<Mutex<Vec<_>>>::default();
        let log = Arc::clone(&pauses);
        heap.add_listener(move |record| log.lock().unwrap().push(*record));
        Self { heap, node, bytes, pauses }
    }

    /// The collections since the last call.
    pub fn take_pauses(&self) -> Vec<PauseRecord> {
        std::mem::take(&mut self.pauses.lock().unwrap())
    }

    pub fn node(&self, mutator: &mut Mutator, value: u64) -> Handle {
        let node = mutator.new_object(self.node).unwrap();
        mutator.get(node).write(VALUE, value);
        node
    }

    /// An array of plain data that takes up `size` in all.
    pub fn array(&self, mutator: &mut Mutator, size: Bytes) -> Result<Handle, Exhausted> {
        mutator.new_array(self.bytes, size.0 - 16)
    }

    /// Puts a node in front of `list`, whose value is one more than the last one's.
    pub fn push(&self, mutator: &mut Mutator, list: Handle) -> Result<(), Exhausted> {
        mutator.scope(|mutator| {
            let node = mutator.new_object(self.node)?;
            let (node, rest) = (mutator.get(node), mutator.get(list));
            node.write(VALUE, rest.read::<u64>(VALUE) + 1);
            node.set_field(NEXT, Some(rest));
            mutator.set(list, node);
            Ok(())
        })
    }

    /// A list whose values count down from `length` to one.
    pub fn list(&self, mutator: &mut Mutator, length: usize) -> Handle {
        let list = self.node(mutator, 1);
        (1..length).for_each(|_| self.push(mutator, list).unwrap());
        list
    }

    /// Allocates `size` bytes of garbage.
    pub fn churn(&self, mutator: &mut Mutator, size: Bytes) {
        (0..size.0 / NODE_SIZE.0).for_each(|_| mutator.scope(|mutator| _ = self.node(mutator, 0)));
    }
}

/// The length of `list`, whose values must count down to one.
pub fn checked_length(mutator: &Mutator, list: Handle) -> usize {
    let length = mutator.get(list).read::<u64>(VALUE);
    let values =
        std::iter::successors(Some(mutator.get(list)), |node| node.field(NEXT)).map(|node| node.read::<u64>(VALUE));
    assert!(values.eq((1..=length).rev()), "the list is damaged");
    length as usize
}
