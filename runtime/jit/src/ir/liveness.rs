//! Which values are live where.

use fixedbitset::FixedBitSet;

use super::{BlockId, Graph, Value};

pub struct Liveness {
    /// By block, without its own parameters.
    live_in: Vec<FixedBitSet>,
}

impl Liveness {
    pub fn of(graph: &Graph) -> Self {
        let mut this = Self { live_in: vec![FixedBitSet::with_capacity(graph.instructions.len()); graph.blocks.len()] };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in graph.order.iter().rev() {
                let mut live = this.walk(graph, block, |_, _| ());
                graph[block].parameters.iter().for_each(|parameter| live.remove(parameter.index()));
                // Only a loop's header is read before it is written.
                let is_header = || graph[block].predecessors.iter().any(|&other| graph.dominates(block, other));
                changed |= live != this.live_in[block.index()] && is_header();
                this.live_in[block.index()] = live;
            }
        }
        this
    }

    pub fn live_in(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.live_in[block.index()].ones().map(|index| Value(index as u32))
    }

    /// Shows `visit` each instruction of `block` from the last, with what is live after it. Returns what is live before
    /// the first.
    pub fn walk(&self, graph: &Graph, block: BlockId, mut visit: impl FnMut(Value, &FixedBitSet)) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(graph.instructions.len());
        let insert = |live: &mut FixedBitSet, value: Value| {
            if !graph[value].op.is_floating() {
                live.insert(value.index());
            }
        };
        graph[block].end.successors().iter().for_each(|next| live.union_with(&self.live_in[next.index()]));
        graph[block].end.uses().into_iter().for_each(|value| insert(&mut live, value));
        for &value in graph[block].instructions.iter().rev() {
            live.remove(value.index());
            visit(value, &live);
            graph[value].uses().for_each(|used| insert(&mut live, used));
        }
        live
    }
}
