//! What the benchmarks share.

use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use tenure_gc::{Bytes, Heap, HeapConfig};
use tenure_threads::{ThreadGroup, ThreadOptions};

/// A heap with the limit that `benches/compare` gives every contestant.
pub fn heap(config: HeapConfig) -> Arc<Heap> {
    Heap::new(&HeapConfig { max_heap: Some(Bytes::gib(1)), ..config }).expect("there is room for the heap")
}

/// Runs `work` on `threads` threads that are let go together, given each one's index. Returns the sum of their results,
/// and the time from letting them go until all have ended. The caller is not attached to a heap, or is blocking.
pub fn together(threads: usize, work: impl Fn(usize) -> i64 + Send + Sync + 'static) -> (i64, Duration) {
    let (group, shared) = (ThreadGroup::new(), Arc::new((OnceLock::new(), work)));
    let (arrive, arrivals) = mpsc::channel();
    let start = |index| {
        let (shared, arrive) = (shared.clone(), arrive.clone());
        let body = move |_| {
            arrive.send(()).expect("the starter is listening");
            shared.0.wait();
            shared.1(index)
        };
        group.spawn(ThreadOptions::default(), body).expect("there is room for the thread")
    };
    let workers: Vec<_> = (0..threads).map(start).collect();
    arrivals.iter().take(threads).for_each(drop);
    let started = shared.0.get_or_init(Instant::now);
    (workers.into_iter().map(|worker| worker.join()).sum(), started.elapsed())
}
