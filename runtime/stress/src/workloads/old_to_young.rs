//! Young nodes that only old objects reach, so that one missed card loses them.
//!
//! The table is born old. Neighbouring elements belong to different workers, who therefore race to dirty the same
//! cards. A node that stays in the table is promoted in time, and then gets young children through a field.

use tenure_gc::{Global, Strength, array_size};

use crate::node::{ARRAY_BASE, NODE_SIZE, RIGHT, check_link};
use crate::worker::{Step, Worker, present};

const MOST_SLOTS_EACH: usize = 4096;

pub(super) struct Table {
    array: Global,
    slots_each: usize,
}

impl Table {
    pub(super) fn new(worker: &mut Worker) -> Step<Self> {
        let slots_each = (worker.world.allowance().0 / (3 * NODE_SIZE)).min(MOST_SLOTS_EACH);
        let length = (slots_each * worker.world.plan.threads) as u32;
        let (shape, size) = (worker.world.shapes.references, array_size(ARRAY_BASE, 2, length));
        // SAFETY: the size is that of this array of 4-byte references, and the array is rooted at once.
        let array = unsafe { worker.mutator.allocate_old(shape, size, Some(length))? };
        Ok(Self { array: worker.mutator.new_global(Some(array), Strength::Strong), slots_each })
    }
}

/// The ids of the node in each of one worker's slots, and of that node's child.
pub(super) struct Slots(Vec<(Option<u64>, Option<u64>)>);

fn element_of(worker: &Worker, slot: usize) -> usize {
    slot * worker.world.plan.threads + worker.index
}

impl Slots {
    pub(super) fn new(table: &Table) -> Self {
        Self(vec![(None, None); table.slots_each])
    }

    pub(super) fn step(&mut self, worker: &mut Worker, table: &Table) -> Step {
        for _ in 0..200 {
            let (slot, id, replace) = (worker.random.usize(..self.0.len()), worker.fresh_id(), worker.once_in(4));
            let handle = worker.new_node(id)?;
            self.check(worker, table, slot)?;
            let (array, young) = (worker.shared(&table.array)?, Some(worker.mutator.get(handle)));
            if replace || self.0[slot].0.is_none() {
                array.set_element(element_of(worker, slot), young);
                self.0[slot] = (Some(id), None);
            } else {
                present(array.element(element_of(worker, slot)))?.set_field(RIGHT, young);
                self.0[slot].1 = Some(id);
            }
            // From here on no root of this thread leads to the node.
            worker.mutator.set(handle, array);
        }
        Ok(())
    }

    fn check(&self, worker: &Worker, table: &Table, slot: usize) -> Step {
        let link = worker.shared(&table.array)?.element(element_of(worker, slot));
        check_link(link, self.0[slot].0)?;
        check_link(link.and_then(|node| node.field(RIGHT)), self.0[slot].1)
    }

    pub(super) fn audit(&self, worker: &Worker, table: &Table) -> Step {
        (0..self.0.len()).try_for_each(|slot| self.check(worker, table, slot))
    }
}
