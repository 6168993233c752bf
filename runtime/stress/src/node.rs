//! The object that every workload is made of: two links, a number, and a checksum of that number.

use tenure_gc::{Element, Handle, Heap, Ref, Shape, ShapeId};

use crate::worker::{Step, Worker, ensure};

pub(crate) const LEFT: u32 = 8;
pub(crate) const RIGHT: u32 = 12;
const ID: u32 = 16;
const CHECKSUM: u32 = 24;
/// A number that workloads may change. It starts as zero.
pub(crate) const VALUE: u32 = 32;
pub(crate) const NODE_SIZE: usize = 40;
/// Where the elements of both kinds of array start.
pub(crate) const ARRAY_BASE: u32 = 16;

#[derive(Clone, Copy)]
pub(crate) struct Shapes {
    pub(crate) node: ShapeId,
    pub(crate) references: ShapeId,
    pub(crate) words: ShapeId,
}

impl Shapes {
    pub(crate) fn define(heap: &Heap) -> Self {
        let define = |shape| heap.define_shape(shape).expect("these shapes are valid");
        Self {
            node: define(Shape::Object { size: NODE_SIZE as u32, references: &[LEFT, RIGHT] }),
            references: define(Shape::Array { element: Element::Reference, base: ARRAY_BASE }),
            words: define(Shape::Array { element: Element::Plain(8), base: ARRAY_BASE }),
        }
    }
}

/// Never zero for an id that workloads use, so a cleared object does not pass.
pub(crate) fn checksum(id: u64) -> u64 {
    (!id).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
}

/// The id of `node`, once its checksum is found right.
pub(crate) fn id_of(node: Ref<'_>) -> Step<u64> {
    let (id, sum) = (node.read(ID), node.read::<u64>(CHECKSUM));
    ensure!(sum == checksum(id), "the node at {node:?} has id {id:#x} and the wrong checksum {sum:#x}");
    Ok(id)
}

/// Checks that `link` is null, or is the sound node with the `expected` id.
pub(crate) fn check_link(link: Option<Ref<'_>>, expected: Option<u64>) -> Step {
    let found = link.map(id_of).transpose()?;
    ensure!(found == expected, "a link leads to node {found:x?} at {link:?}, and should lead to {expected:x?}");
    Ok(())
}

/// Checks a chain that [`Worker::new_chain`] made.
pub(crate) fn check_chain(mut link: Option<Ref<'_>>, id: u64, length: u64) -> Step {
    for position in (0..length).rev() {
        check_link(link, Some(id + position))?;
        link = link.and_then(|node| node.field(LEFT));
    }
    check_link(link, None)
}

impl Worker {
    /// An id with room above it for the ids of a chain or a tree.
    pub(crate) fn fresh_id(&mut self) -> u64 {
        self.random.u64(..1 << 62)
    }

    /// Makes a node, and checks that it was born zeroed.
    pub(crate) fn new_node(&mut self, id: u64) -> Step<Handle> {
        let handle = self.mutator.new_object(self.world.shapes.node)?;
        let node = self.mutator.get(handle);
        let zeroed = [ID, CHECKSUM, VALUE].iter().all(|&offset| node.read::<u64>(offset) == 0);
        ensure!(zeroed && node.field(LEFT).or(node.field(RIGHT)).is_none(), "the new node at {node:?} is not zeroed");
        node.write(ID, id);
        node.write(CHECKSUM, checksum(id));
        Ok(handle)
    }

    /// Makes `length` nodes, at least one, with ids from `id` up. Each links to the one before; the last is returned.
    pub(crate) fn new_chain(&mut self, id: u64, length: u64) -> Step<Handle> {
        let head = self.new_node(id)?;
        for position in 1..length {
            self.scope(|worker| {
                let next = worker.new_node(id + position)?;
                worker.link(next, LEFT, head);
                worker.mutator.set(head, worker.mutator.get(next));
                Ok(())
            })?;
        }
        Ok(head)
    }

    pub(crate) fn link(&self, from: Handle, field: u32, to: Handle) {
        self.mutator.get(from).set_field(field, Some(self.mutator.get(to)));
    }
}
