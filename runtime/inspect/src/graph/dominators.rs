//! The dominator tree, by the algorithm of Lengauer and Tarjan with path compression and no recursion.
//!
//! An object's immediate dominator is the nearest one that every path from the roots to it passes. So what an object
//! retains is its subtree. Nodes are numbered in depth-first order, and node 0 stands for all of the roots.
//!
//! Most objects have one referrer. No list of predecessors is built: an edge to a later node is used as soon as the search
//! finds it, and only the edges to earlier nodes are stored.

use super::{Budget, Exceeded, Table};

/// The search's numbers, stack and three tables, and the node itself.
const BYTES_PER_NODE: usize = 24;

pub(crate) trait Digraph {
    type Node: Copy;

    /// How many nodes there are, unreachable ones included.
    fn len(&self) -> usize;

    /// A number below [`len`](Self::len) that no other node has.
    fn rank(&self, node: Self::Node) -> usize;

    /// The next successor of `node`. The cursor starts at zero.
    fn next_successor(&self, node: Self::Node, cursor: &mut u32) -> Option<Self::Node>;
}

pub(crate) struct Dominators<N> {
    /// The reachable nodes, from number 1 on.
    nodes: Vec<N>,
    parents: Table,
}

/// The state that the search leaves for the second step.
struct Forest {
    /// Each node's parent in the search, and later an ancestor.
    ancestors: Table,
    /// Each node's semidominator, as far as is known.
    semis: Table,
    /// During the search, the number of each rank. Later, the node of least semidominator up to each one's ancestor.
    labels: Table,
    stack: Table,
    /// The edges to earlier nodes, with the target in the high half.
    back_edges: Vec<u64>,
}

impl<N: Copy> Dominators<N> {
    pub fn of(
        graph: &impl Digraph<Node = N>,
        roots: impl Iterator<Item = N>,
        budget: Budget,
    ) -> Result<Self, Exceeded> {
        let (table, mut nodes) = (|| Table::zeroed(graph.len() + 1), Vec::new());
        nodes.try_reserve_exact(graph.len()).map_err(|_| Exceeded::Memory)?;
        let mut forest =
            Forest { ancestors: table()?, semis: table()?, labels: table()?, stack: table()?, back_edges: Vec::new() };
        for root in roots {
            forest.search(graph, root, &mut nodes, budget)?;
        }
        Ok(Self { parents: forest.resolve(nodes.len(), budget)?, nodes })
    }

    /// The numbers of the nodes. A dominator comes before what it dominates.
    pub fn numbers(&self) -> std::ops::Range<usize> {
        1..self.nodes.len() + 1
    }

    pub fn node(&self, number: usize) -> N {
        self.nodes[number - 1]
    }

    /// The node of this number, if there is one.
    pub fn get(&self, number: usize) -> Option<N> {
        self.nodes.get(number.wrapping_sub(1)).copied()
    }

    /// The number of the immediate dominator, or zero if only the roots together dominate it.
    pub fn parent(&self, number: usize) -> usize {
        self.parents[number] as usize
    }
}

impl Forest {
    fn search<G: Digraph>(
        &mut self,
        graph: &G,
        root: G::Node,
        nodes: &mut Vec<G::Node>,
        budget: Budget,
    ) -> Result<(), Exceeded> {
        let Self { ancestors, semis, labels: numbers, stack, back_edges } = self;
        let (mut current, mut cursor, mut depth, mut next) = (0_u32, 0, 0, Some(root));
        for step in 1.. {
            match next.map(|target| (target, &mut numbers[graph.rank(target)])) {
                Some((target, number @ 0)) => {
                    nodes.push(target);
                    *number = nodes.len() as u32;
                    (ancestors[nodes.len()], semis[nodes.len()], stack[depth]) = (current, current, cursor);
                    (current, cursor, depth) = (*number, 0, depth + 1);
                }
                Some((_, &mut later)) if later > current => semis[later as usize] = semis[later as usize].min(current),
                Some((_, &mut earlier)) if earlier < current && semis[earlier as usize] != 0 => {
                    back_edges.try_reserve(1).map_err(|_| Exceeded::Memory)?;
                    back_edges.push(u64::from(earlier) << 32 | u64::from(current));
                }
                Some(_) => {}
                None => (current, cursor, depth) = (ancestors[current as usize], stack[depth - 1], depth - 1),
            }
            if current == 0 {
                break;
            }
            budget.check_at(step, graph.len() * 4 + nodes.len() * (BYTES_PER_NODE - 4) + back_edges.len() * 8)?;
            next = graph.next_successor(nodes[current as usize - 1], &mut cursor);
        }
        Ok(())
    }

    /// The node of least semidominator on the path from `node` up to, and without, the first that is `limit` or less.
    #[inline]
    fn evaluate(&mut self, node: u32, limit: u32) -> usize {
        let Self { ancestors, semis, labels, stack, .. } = self;
        let (mut top, mut depth) = (node, 0);
        while ancestors[top as usize] > limit {
            (stack[depth], top, depth) = (top, ancestors[top as usize], depth + 1);
        }
        for &lower in stack[..depth].iter().rev() {
            let (lower, upper) = (lower as usize, ancestors[lower as usize] as usize);
            if semis[labels[upper] as usize] < semis[labels[lower] as usize] {
                labels[lower] = labels[upper];
            }
            ancestors[lower] = ancestors[upper];
        }
        labels[node as usize] as usize
    }

    /// The immediate dominator of each of `count` nodes.
    fn resolve(mut self, count: usize, budget: Budget) -> Result<Table, Exceeded> {
        // A node's entry is in turn the head of the list of nodes that it semidominates, its own link in such a list,
        // and its dominator.
        let mut parents = Table::zeroed(count + 1)?;
        self.labels.iter_mut().zip(0..=count as u32).for_each(|(label, number)| *label = number);
        self.back_edges.sort_unstable();
        for node in (0..=count).rev() {
            budget.check_at(node, 0)?;
            let mut waiting = parents[node] as usize;
            while waiting != 0 {
                let least = self.evaluate(waiting as u32, node as u32);
                let dominator = if self.semis[least] < self.semis[waiting] { least } else { node };
                waiting = std::mem::replace(&mut parents[waiting], dominator as u32) as usize;
            }
            while let Some(edge) = self.back_edges.pop_if(|edge| *edge >> 32 == node as u64) {
                let least = self.evaluate(edge as u32, node as u32);
                self.semis[node] = self.semis[node].min(self.semis[least]);
            }
            let semi = self.semis[node];
            parents[node] = if semi == self.ancestors[node] {
                semi
            } else {
                std::mem::replace(&mut parents[semi as usize], node as u32)
            };
        }
        for node in 1..=count {
            if parents[node] != self.semis[node] {
                parents[node] = parents[parents[node] as usize];
            }
        }
        Ok(parents)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNLIMITED: Budget = Budget { bytes: usize::MAX, deadline: None, grace: std::time::Duration::ZERO };

    impl Digraph for Vec<Vec<usize>> {
        type Node = usize;

        fn len(&self) -> usize {
            self[..].len()
        }

        fn rank(&self, node: usize) -> usize {
            node
        }

        fn next_successor(&self, node: usize, cursor: &mut u32) -> Option<usize> {
            *cursor += 1;
            self[node].get(*cursor as usize - 1).copied()
        }
    }

    /// Which nodes can be reached when `removed` is gone.
    fn reachable(graph: &[Vec<usize>], roots: &[usize], removed: usize) -> Vec<bool> {
        let (mut seen, mut pending) = (vec![false; graph.len()], roots.to_vec());
        while let Some(node) = pending.pop() {
            if node != removed && !std::mem::replace(&mut seen[node], true) {
                pending.extend(&graph[node]);
            }
        }
        seen
    }

    #[test]
    fn a_node_dominates_exactly_what_would_be_lost_without_it() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (size, degree) = (random.usize(1..40), random.usize(2..5));
            let graph: Vec<Vec<_>> =
                (0..size).map(|_| (0..random.usize(..=degree)).map(|_| random.usize(..size)).collect()).collect();
            let roots: Vec<_> = (0..random.usize(1..4)).map(|_| random.usize(..size)).collect();
            let tree = Dominators::of(&graph, roots.iter().copied(), UNLIMITED).unwrap();
            assert_eq!(tree.numbers().len(), reachable(&graph, &roots, usize::MAX).iter().filter(|&&it| it).count());
            for dominator in tree.numbers() {
                let without = reachable(&graph, &roots, tree.node(dominator));
                for number in tree.numbers() {
                    let mut line =
                        std::iter::successors(Some(number), |&it| Some(tree.parent(it)).filter(|&it| it != 0));
                    assert_eq!(line.any(|it| it == dominator), !without[tree.node(number)], "{graph:?} from {roots:?}");
                }
            }
        }
    }

    /// A list whose values are also in an array makes simpler algorithms quadratic.
    #[test]
    fn a_long_list_with_shared_values_is_resolved_unless_the_budget_is_too_small() {
        const LENGTH: usize = 200_000;
        let list = (0..LENGTH).map(|node| vec![(node + 1) % LENGTH, LENGTH + node]);
        let graph: Vec<_> =
            list.chain((0..LENGTH).map(|_| Vec::new())).chain([(LENGTH..2 * LENGTH).collect()]).collect();
        let run = |budget| Dominators::of(&graph, [0, 2 * LENGTH].into_iter(), budget);
        let tree = run(UNLIMITED).unwrap();
        assert_eq!(tree.numbers().filter(|&number| tree.parent(number) == 0).count(), LENGTH + 2);
        assert_eq!(run(Budget { bytes: 4 << 20, ..UNLIMITED }).err(), Some(Exceeded::Memory));
        assert_eq!(run(Budget { deadline: Some(std::time::Instant::now()), ..UNLIMITED }).err(), Some(Exceeded::Time));
    }
}
