//! The throughput of allocation, collections included, beside bumpalo and mimalloc; and the write barrier.
//!
//! Every contestant hands out zeroed blocks that are dead at once. mimalloc frees each, and bumpalo resets its arena.

mod common;

use std::alloc::{GlobalAlloc, Layout};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use common::{heap, together};
use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use tenure_gc::{Bytes, Cause, Element, HeapConfig, Shape};

/// What all threads together allocate in one iteration.
const BATCH: Bytes = Bytes::mib(256);
/// What a thread allocates from bumpalo between resets.
const ARENA: Bytes = Bytes::kib(256);

/// Allocates so many blocks on the calling thread.
type Contestant = Arc<dyn Fn(usize) + Send + Sync>;

fn tenure<const SIZE: usize>(use_tlab: bool) -> Contestant {
    let heap = heap(HeapConfig { use_tlab: Some(use_tlab), ..HeapConfig::default() });
    let shape = heap.define_shape(Shape::Object { size: SIZE as u32, references: &[] }).expect("the shape is valid");
    Arc::new(move |count| {
        let mut mutator = heap.attach();
        for _ in 0..count {
            // SAFETY: the size is the shape's, and the reference is not kept.
            black_box(unsafe { mutator.allocate(shape, Bytes(SIZE)) }.expect("nothing stays alive"));
        }
    })
}

fn layout<const SIZE: usize>() -> Layout {
    Layout::from_size_align(SIZE, 8).expect("the size is small")
}

fn bumpalo<const SIZE: usize>(count: usize) {
    let mut arena = bumpalo::Bump::new();
    for first in (0..count).step_by(ARENA.0 / SIZE) {
        for _ in first..count.min(first + ARENA.0 / SIZE) {
            let block = arena.alloc_layout(layout::<SIZE>());
            // SAFETY: the block has that size.
            unsafe { block.write_bytes(0, SIZE) };
            black_box(block);
        }
        arena.reset();
    }
}

fn mimalloc<const SIZE: usize>(count: usize) {
    for _ in 0..count {
        // SAFETY: the size is not zero, and the block goes back to its allocator with its layout.
        unsafe {
            let block = black_box(mimalloc::MiMalloc.alloc_zeroed(layout::<SIZE>()));
            mimalloc::MiMalloc.dealloc(block, layout::<SIZE>());
        }
    }
}

fn allocation<const SIZE: usize>(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group(format!("allocate {SIZE} bytes"));
    let contestants: [(&str, Contestant); 4] = [
        ("tenure", tenure::<SIZE>(true)),
        ("tenure without TLABs", tenure::<SIZE>(false)),
        ("bumpalo", Arc::new(bumpalo::<SIZE>)),
        ("mimalloc", Arc::new(mimalloc::<SIZE>)),
    ];
    for threads in [1, 2, 64, 1000] {
        let each = BATCH.0 / SIZE / threads;
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements((each * threads) as u64));
        for (name, contestant) in &contestants {
            group.bench_function(BenchmarkId::new(*name, format!("{threads} threads")), |bencher| {
                bencher.iter_custom(|iterations| {
                    let contestant = contestant.clone();
                    let work = move |_| {
                        contestant(each * iterations as usize);
                        0
                    };
                    together(threads, work).1
                });
            });
        }
    }
}

fn barrier(criterion: &mut Criterion) {
    const LENGTH: u32 = 4096;
    const BASE: u32 = 16;
    let heap = heap(HeapConfig::default());
    let shape =
        heap.define_shape(Shape::Array { element: Element::Reference, base: BASE }).expect("the shape is valid");
    let mut mutator = heap.attach();
    let old = mutator.new_array(shape, LENGTH as usize).expect("the array fits");
    while mutator.get(old).is_young() {
        mutator.collect_full(Cause::Requested("benchmark"));
    }
    let young = mutator.new_array(shape, LENGTH as usize).expect("the array fits");
    // SAFETY: there is no safepoint from here on.
    let [old, young] = [old, young].map(|handle| unsafe { mutator.get(handle).raw() });
    // SAFETY: each index is below the length.
    let slots = |array: tenure_gc::ObjRef| (0..LENGTH).map(move |at| unsafe { array.slot((BASE + 4 * at) as usize) });
    let mut group = criterion.benchmark_group("store a reference");
    group.throughput(Throughput::Elements(LENGTH.into()));
    group.bench_function("no barrier", |bencher| {
        bencher.iter(|| slots(young).for_each(|slot| slot.store(black_box(Some(young)))));
    });
    for (name, target, value) in
        [("into young", young, young), ("old into old", old, old), ("young into old", old, young)]
    {
        group.bench_function(name, |bencher| {
            bencher.iter(|| slots(target).for_each(|slot| mutator.write(slot, black_box(Some(value)))));
        });
    }
}

fn main() {
    let brief = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300));
    let mut criterion = brief.measurement_time(Duration::from_secs(1)).configure_from_args();
    allocation::<16>(&mut criterion);
    allocation::<64>(&mut criterion);
    allocation::<1024>(&mut criterion);
    barrier(&mut criterion);
    criterion.final_summary();
}
