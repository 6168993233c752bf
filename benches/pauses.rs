//! Time to safepoint, and young and full pauses.
//!
//! A young pause with nothing to copy should cost the same when the old generation or the number of waiting threads
//! grows tenfold. Each pause is timed as the thread that asks for it feels it.

mod common;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::{Duration, Instant};

use common::{heap, together};
use criterion::{BenchmarkId, Criterion, SamplingMode};
use tenure_gc::{Bytes, Cause, Handle, Heap, HeapConfig, Mutator, Shape, ShapeId};

const NEXT: u32 = 8;
const NODE: Bytes = Bytes(32);
const CAUSE: Cause = Cause::Requested("benchmark");
/// How many roots each waiting thread has.
const FRAMES: usize = 64;

/// A heap whose eden is large enough for no collection to come unasked.
fn attach() -> (Mutator, ShapeId) {
    let heap = heap(HeapConfig { young_size: Some(Bytes::mib(300)), ..HeapConfig::default() });
    let node =
        heap.define_shape(Shape::Object { size: NODE.0 as u32, references: &[NEXT] }).expect("the shape is valid");
    (heap.attach(), node)
}

/// Makes `size` bytes of live nodes in lists of 1,000, each node followed by `gaps` dead ones. Returns the lists.
fn populate(mutator: &mut Mutator, node: ShapeId, size: Bytes, gaps: usize) -> Vec<Handle> {
    let list = |_| {
        let head = mutator.new_object(node).expect("the nodes fit");
        for index in 0..1000 * (gaps + 1) {
            mutator.scope(|mutator| {
                let new = mutator.new_object(node).expect("the nodes fit");
                if index % (gaps + 1) == 0 {
                    mutator.get(new).set_field(NEXT, Some(mutator.get(head)));
                    mutator.set(head, mutator.get(new));
                }
            });
        }
        head
    };
    (0..size.0 / NODE.0 / 1000).map(list).collect()
}

/// Runs `measure` while `threads` other mutators, each with some roots, poll in a loop or else wait.
fn beside(mutator: &mut Mutator, node: ShapeId, threads: usize, running: bool, measure: impl FnOnce(&mut Mutator)) {
    let heap: Arc<Heap> = mutator.heap().clone();
    let shared = Arc::new((AtomicUsize::new(0), AtomicBool::new(false), std::sync::OnceLock::new()));
    let (theirs, (ready, done, release)) = (shared.clone(), &*shared);
    let others = std::thread::spawn(move || {
        together(threads, move |_| {
            let (mut mutator, (ready, done, release)) = (heap.attach(), &*theirs);
            (0..FRAMES).for_each(|_| _ = mutator.new_object(node).expect("the nodes fit"));
            ready.fetch_add(1, Relaxed);
            while running && !done.load(Relaxed) {
                mutator.poll();
            }
            *mutator.blocking(|| release.wait())
        })
    });
    while ready.load(Relaxed) < threads {
        mutator.blocking(std::thread::yield_now);
    }
    // The young collection is the one that learns which threads later pauses can skip.
    mutator.collect_full(CAUSE);
    mutator.collect_young(CAUSE);
    measure(mutator);
    done.store(true, Relaxed);
    release.get_or_init(|| 0);
    mutator.blocking(|| others.join()).expect("the other threads end");
}

fn time_to_safepoint(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("time to safepoint");
    for (state, threads) in [("running", 1), ("running", 8), ("running", 64), ("waiting", 100), ("waiting", 1000)] {
        let (mut mutator, node) = attach();
        beside(&mut mutator, node, threads, state == "running", |mutator| {
            group.bench_function(BenchmarkId::new(state, threads), |bencher| {
                let mut stop = |_| {
                    // The others get time to run again, or they would still be stopped from the pause before.
                    mutator.blocking(|| std::thread::sleep(Duration::from_micros(50)));
                    let asked = Instant::now();
                    mutator.stop_the_world(|_| asked.elapsed())
                };
                bencher.iter_custom(|iterations| (0..iterations).map(&mut stop).sum());
            });
        });
    }
}

fn empty_young_pause(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("empty young pause");
    for (old_mib, waiting) in [(20, 100), (200, 100), (20, 1000)] {
        let (mut mutator, node) = attach();
        // One list holds the others, so that the roots do not grow with the old generation.
        let all = mutator.new_object(node).expect("the node fits");
        mutator.scope(|mutator| {
            for head in populate(mutator, node, Bytes::mib(old_mib), 0) {
                let tail = std::iter::successors(Some(mutator.get(head)), |node| node.field(NEXT)).last();
                tail.expect("a list has a head").set_field(NEXT, Some(mutator.get(all)));
                mutator.set(all, mutator.get(head));
            }
        });
        beside(&mut mutator, node, waiting, false, |mutator| {
            group.bench_function(format!("{old_mib} MiB old, {waiting} waiting threads"), |bencher| {
                bencher.iter(|| {
                    mutator.scope(|mutator| mutator.new_object(node)).expect("the node fits");
                    mutator.collect_young(CAUSE);
                });
            });
        });
    }
}

/// Times `collect` on a heap whose live objects are all new, and half of whose objects are dead.
fn busy_pause(criterion: &mut Criterion, name: &str, sizes: [usize; 2], collect: fn(&mut Mutator, Cause)) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for live_mib in sizes {
        let (mut mutator, node) = attach();
        let mut pause = |_| {
            mutator.scope(|mutator| {
                populate(mutator, node, Bytes::mib(live_mib), 1);
                let start = Instant::now();
                collect(mutator, CAUSE);
                start.elapsed()
            })
        };
        group.bench_function(format!("{live_mib} MiB live"), |bencher| {
            bencher.iter_custom(|iterations| (0..iterations).map(&mut pause).sum());
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).measurement_time(Duration::from_secs(2));
    criterion = criterion.warm_up_time(Duration::from_millis(500)).configure_from_args();
    time_to_safepoint(&mut criterion);
    empty_young_pause(&mut criterion);
    busy_pause(&mut criterion, "young pause", [1, 10], Mutator::collect_young);
    busy_pause(&mut criterion, "full pause", [10, 100], Mutator::collect_full);
    criterion.final_summary();
}
