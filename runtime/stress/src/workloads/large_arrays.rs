//! Arrays too large for a TLAB, and some too large for eden. Each is marked at places spread over all of it, the last
//! element included, and is checked after more allocation.

use parking_lot::Mutex;
use tenure_gc::Bytes;

use super::churn;
use crate::node::{check_link, checksum};
use crate::worker::{Step, Worker, ensure};

const MARKS: usize = 32;
/// The usual arrays stay below this, so that they do not crowd out the other workloads.
const USUAL_LIMIT: Bytes = Bytes::kib(512);
const HUGE_LIMIT: Bytes = Bytes::mib(64);

#[derive(Default)]
pub(super) struct LargeArrays {
    /// Held by the one worker whose array may be far above its allowance.
    huge: Mutex<()>,
}

impl LargeArrays {
    pub(super) fn step(&self, worker: &mut Worker) -> Step {
        let huge = worker.once_in(50).then(|| self.huge.try_lock()).flatten();
        let limit = match huge {
            Some(_) => (worker.world.capacity() / 16).min(HUGE_LIMIT),
            None => worker.world.allowance().min(USUAL_LIMIT),
        };
        let (size, id) = (worker.random.usize(limit.0 / 4..limit.0), worker.fresh_id());
        if worker.random.bool() { numbers(worker, size / 8, id) } else { references(worker, size / 4, id) }
    }
}

fn marks(length: usize) -> impl Iterator<Item = usize> {
    (0..length).rev().step_by(length / MARKS + 1)
}

fn numbers(worker: &mut Worker, length: usize, id: u64) -> Step {
    let handle = worker.mutator.new_array(worker.world.shapes.words, length)?;
    let array = worker.mutator.get(handle);
    for at in marks(length) {
        ensure!(array.read_element::<u64>(at) == 0, "element {at} of the new array {array:?} is not zero");
        array.write_element(at, checksum(id + at as u64));
    }
    churn::step(worker)?;
    let array = worker.mutator.get(handle);
    let intact = marks(length).all(|at| array.read_element::<u64>(at) == checksum(id + at as u64));
    ensure!(intact, "the array of {length} words at {array:?} has changed");
    Ok(())
}

fn references(worker: &mut Worker, length: usize, id: u64) -> Step {
    let array = worker.new_table(length)?;
    for at in marks(length) {
        worker.scope(|worker| {
            let node = worker.new_node(id + at as u64)?;
            check_link(worker.mutator.get(array).element(at), None)?;
            worker.mutator.get(array).set_element(at, Some(worker.mutator.get(node)));
            Ok(())
        })?;
    }
    churn::step(worker)?;
    marks(length).try_for_each(|at| check_link(worker.mutator.get(array).element(at), Some(id + at as u64)))
}
