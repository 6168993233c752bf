//! Full binary trees in which a node's id follows from its place. Most are checked and dropped at once. One is kept,
//! with its identity hash, through many collections.

use tenure_gc::{Handle, Ref};

use crate::node::{LEFT, NODE_SIZE, RIGHT, check_link};
use crate::worker::{Step, Worker, ensure};

const MOST_LEVELS: u32 = 13;

/// Enough to predict every node of a tree.
#[derive(Clone, Copy)]
struct Model {
    id: u64,
    levels: u32,
    /// Whether parents are made before their children, so that old nodes come to point at young ones.
    top_down: bool,
}

impl Model {
    fn random(worker: &mut Worker) -> Self {
        let most = (worker.world.allowance().0 / NODE_SIZE).ilog2().min(MOST_LEVELS);
        // Small trees are the commonest, so that the cost of a step is about even over the sizes.
        let levels = worker.random.u32(1..=most).min(worker.random.u32(1..=most));
        Self { id: worker.fresh_id(), levels, top_down: worker.random.bool() }
    }

    /// The root's place is 1, and the children of place `n` are at `2n` and `2n + 1`.
    fn build(self, worker: &mut Worker, place: u64) -> Step<Handle> {
        let early = self.top_down.then(|| worker.new_node(self.id + place)).transpose()?;
        let children = match place.ilog2() + 1 < self.levels {
            true => Some([(LEFT, self.build(worker, 2 * place)?), (RIGHT, self.build(worker, 2 * place + 1)?)]),
            false => None,
        };
        let node = early.map_or_else(|| worker.new_node(self.id + place), Ok)?;
        children.into_iter().flatten().for_each(|(field, child)| worker.link(node, field, child));
        Ok(node)
    }

    fn check(self, link: Option<Ref<'_>>, place: u64) -> Step {
        check_link(link, (place.ilog2() < self.levels).then_some(self.id + place))?;
        link.map_or(Ok(()), |node| {
            self.check(node.field(LEFT), 2 * place)?;
            self.check(node.field(RIGHT), 2 * place + 1)
        })
    }
}

pub(super) struct KeptTree {
    root: Handle,
    model: Model,
    hash: u32,
}

impl KeptTree {
    pub(super) fn new(worker: &mut Worker) -> Step<Self> {
        let model = Model { id: worker.fresh_id(), levels: 1, top_down: true };
        let root = model.build(worker, 1)?;
        Ok(Self { root, model, hash: worker.mutator.get(root).identity_hash() })
    }

    pub(super) fn step(&mut self, worker: &mut Worker) -> Step {
        let model = Model::random(worker);
        let tree = model.build(worker, 1)?;
        model.check(Some(worker.mutator.get(tree)), 1)?;
        if worker.once_in(8) {
            self.check(worker)?;
            let root = worker.mutator.get(tree);
            worker.mutator.set(self.root, root);
            (self.model, self.hash) = (model, root.identity_hash());
        }
        Ok(())
    }

    pub(super) fn check(&self, worker: &Worker) -> Step {
        let root = worker.mutator.get(self.root);
        ensure!(root.identity_hash() == self.hash, "the identity hash of {root:?} has changed");
        self.model.check(Some(root), 1)
    }
}
