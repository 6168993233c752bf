//! Short chains, each with a small array, live for a few rounds in a ring and are checked as they leave it.

use crate::node::{RIGHT, check_chain, checksum};
use crate::worker::{Step, Worker, ensure, present};

const RING: usize = 4;
const ROUNDS: usize = 100;

pub(super) fn step(worker: &mut Worker) -> Step {
    let ring = worker.new_table(RING)?;
    let mut model = [None; RING];
    for slot in (0..RING).cycle().take(ROUNDS) {
        if let Some((id, length, words)) = model[slot] {
            let head = present(worker.mutator.get(ring).element(slot))?;
            check_chain(Some(head), id, length)?;
            let array = present(head.field(RIGHT))?;
            let intact = array.length() == words && (0..words).all(|at| array.read_element::<u64>(at) == checksum(id));
            ensure!(intact, "the array of {words} words at {array:?} has changed");
        }
        let (id, length, words) = (worker.fresh_id(), worker.random.u64(1..=12), worker.random.usize(..24));
        worker.scope(|worker| {
            let head = worker.new_chain(id, length)?;
            let handle = worker.mutator.new_array(worker.world.shapes.words, words)?;
            let array = worker.mutator.get(handle);
            ensure!((0..words).all(|at| array.read_element::<u64>(at) == 0), "the new array {array:?} is not zeroed");
            (0..words).for_each(|at| array.write_element(at, checksum(id)));
            worker.link(head, RIGHT, handle);
            worker.mutator.get(ring).set_element(slot, Some(worker.mutator.get(head)));
            Ok(())
        })?;
        model[slot] = Some((id, length, words));
    }
    Ok(())
}
