//! `Churn.java` as a compiler would translate it: the same objects, the same stores, a barrier on the store into the
//! ring, and a poll in each batch.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tenure_gc::{Bytes, Element, Exhausted, Heap, HeapConfig, Mutator, ObjRef, Shape, ShapeId, array_size};
use tenure_threads::{ThreadGroup, ThreadOptions};

use crate::common::heap;

const KEY: Bytes = Bytes(8);
const NEXT: usize = 12;
const PAIR_SIZE: Bytes = Bytes(16);
const RING_BASE: u32 = 16;
const RING_LENGTH: u32 = 8;

#[derive(Clone, Copy)]
struct Shapes {
    pair: ShapeId,
    ring: ShapeId,
}

fn round(mutator: &mut Mutator, shapes: Shapes, batches: i32) -> Result<i64, Exhausted> {
    // SAFETY: sizes and offsets are those of the shapes, every field of a pair is written before the next safepoint,
    // and the only references that cross a safepoint are those in `live`, of which the ring is never null.
    unsafe {
        let ring = mutator.allocate_array(shapes.ring, array_size(RING_BASE, 2, RING_LENGTH), RING_LENGTH)?;
        let mut cursor = mutator.cursor();
        let mut live: [Option<ObjRef>; 2] = [Some(ring), None];
        let mut sum = 0;
        for batch in 0..batches {
            live[1] = None;
            for i in 0..16 {
                let pair = cursor.allocate_uninit(shapes.pair, PAIR_SIZE, None, &mut live)?;
                (pair.address() + KEY).write(batch + i);
                (pair.address() + Bytes(NEXT)).write(live[1]);
                live[1] = Some(pair);
            }
            let ring = live[0].unwrap_unchecked();
            let slot = ring.slot((RING_BASE + 4 * (batch as u32 & (ring.array_length() - 1))) as usize);
            if let Some(evicted) = slot.load() {
                sum += i64::from((evicted.address() + KEY).read::<i32>());
            }
            cursor.write(slot, live[1]);
            cursor.poll(&mut live);
        }
        Ok(sum)
    }
}

fn run(heap: &Arc<Heap>, shapes: Shapes, threads: usize, objects: usize) -> (i64, Duration) {
    let (group, rounds, start) = (ThreadGroup::new(), objects / threads / 16_000, Instant::now());
    // As at a `CountDownLatch`, each thread that passes wakes the next.
    let latch = Arc::new(Mutex::new(()));
    let closed = latch.lock().expect("it is new");
    let spawn = |_| {
        let (heap, latch) = (heap.clone(), latch.clone());
        let body = move |_| {
            drop(latch.lock());
            let mut mutator = heap.attach();
            (0..rounds).map(|_| round(&mut mutator, shapes, 1000).expect("almost nothing stays alive")).sum::<i64>()
        };
        group.spawn(ThreadOptions::default(), body).expect("there is room for the thread")
    };
    let workers: Vec<_> = (0..threads).map(spawn).collect();
    drop(closed);
    let checksum = workers.into_iter().map(|worker| worker.join()).sum();
    // As in the Java program, starting the threads counts.
    (checksum, start.elapsed())
}

pub fn main(threads: usize, millions: usize) -> (i64, Duration) {
    let heap = heap(HeapConfig::default());
    let define = |shape| heap.define_shape(shape).expect("the shape is valid");
    let shapes = Shapes {
        pair: define(Shape::Object { size: PAIR_SIZE.0 as u32, references: &[NEXT as u32] }),
        ring: define(Shape::Array { element: Element::Reference, base: RING_BASE }),
    };
    run(&heap, shapes, threads, millions * 1_000_000 / 4);
    run(&heap, shapes, threads, millions * 1_000_000)
}
