//! One worker at a time, the hog, fills the heap with ever smaller arrays until even a tiny one fails. It checks that
//! it got a fair part of the heap and that its arrays are intact, drops them, and checks that there is room again.
//!
//! The other workers go on meanwhile, with churn if they too want the heap.
//! An allocation of theirs may fail only while a hog is at work.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use parking_lot::Mutex;
use tenure_gc::{Bytes, Handle};

use crate::node::checksum;
use crate::worker::{Step, Stop, Worker, ensure};

const SMALLEST_ARRAY: Bytes = Bytes(256);
/// In a mix, the heap is left alone for this many times as long as the hog had it.
const REST_FACTOR: u32 = 8;

#[derive(Default)]
pub(super) struct Hog {
    /// Held by the hog. It keeps the time before which there is to be no other.
    turn: Mutex<Option<Instant>>,
    /// Odd while a hog is at work.
    epoch: AtomicU64,
}

impl Hog {
    pub(super) fn epoch(&self) -> u64 {
        self.epoch.load(SeqCst)
    }

    /// Whether a hog has been at work since the epoch was `before`. If so, waits until it has finished.
    pub(super) fn excuses(&self, worker: &mut Worker, before: u64) -> bool {
        let excused = before % 2 == 1 || self.epoch() != before;
        if excused {
            worker.mutator.blocking(|| drop(self.turn.lock()));
        }
        excused
    }

    pub(super) fn step(&self, worker: &mut Worker) -> Step {
        let start = Instant::now();
        let mut turn = self.turn.try_lock().filter(|not_before| **not_before < Some(start)).ok_or(Stop::NotNow)?;
        self.epoch.fetch_add(1, SeqCst);
        let outcome = worker.scope(exhaust).and_then(|()| worker.scope(recover));
        self.epoch.fetch_add(1, SeqCst);
        let rest = if worker.world.plan.workload.is_none() { REST_FACTOR } else { 0 };
        *turn = Some(Instant::now() + start.elapsed() * rest);
        outcome
    }
}

/// An array of about `size` bytes that is marked at both ends, if there is room for one.
fn grab(worker: &mut Worker, size: Bytes) -> Option<Handle> {
    let handle = worker.mutator.new_array(worker.world.shapes.words, size.0 / 8).ok()?;
    let array = worker.mutator.get(handle);
    [0, array.length() - 1].into_iter().for_each(|at| array.write_element(at, checksum(at as u64)));
    Some(handle)
}

fn exhaust(worker: &mut Worker) -> Step {
    let capacity = worker.world.capacity();
    let (mut arrays, mut held, mut size) = (Vec::new(), Bytes::ZERO, capacity / 16);
    while size >= SMALLEST_ARRAY {
        match grab(worker, size) {
            Some(array) => {
                arrays.push(array);
                held += size;
                ensure!(held <= capacity, "{} bytes are alive in a heap of {capacity}", held.0);
            }
            None => size = size / 16,
        }
    }
    ensure!(held >= capacity / 2, "a heap of {capacity} was exhausted by {} bytes", held.0);
    for array in arrays.into_iter().map(|handle| worker.mutator.get(handle)) {
        let intact = [0, array.length() - 1].into_iter().all(|at| array.read_element::<u64>(at) == checksum(at as u64));
        ensure!(intact, "the array at {array:?} changed while the heap was full");
    }
    Ok(())
}

fn recover(worker: &mut Worker) -> Step {
    let size = worker.world.capacity() / 32;
    ensure!((0..8).all(|_| grab(worker, size).is_some()), "the heap has no room after what filled it was dropped");
    Ok(())
}
