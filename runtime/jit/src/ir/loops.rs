//! The loops of a graph, which is always reducible.

use fixedbitset::FixedBitSet;
use tenure_classfile::BinaryOp;

use super::{BlockId, End, Graph, Instruction, Kills, Op, Predicate, Test, Value};

pub struct Loop {
    pub header: BlockId,
    /// The block that enters it.
    pub before: BlockId,
    /// The blocks that go round again.
    pub latches: Vec<BlockId>,
    /// Its blocks in order, those of inner loops included.
    pub blocks: Vec<BlockId>,
    members: FixedBitSet,
    pub kills: Kills,
    pub is_innermost: bool,
}

/// An `int` that a loop moves by the same step each time round, until it passes a limit that does not change.
#[derive(Clone, Copy)]
pub struct Counter {
    pub phi: Value,
    pub start: Value,
    pub step: Value,
    pub limit: Value,
    pub ascends: bool,
    /// Whether it may equal the limit.
    pub inclusive: bool,
    /// What the test is on, as the phi plus a constant, or else the next value.
    pub tested: Option<i64>,
    /// Where the test is known to have passed: in the blocks that this one dominates, after its first so many instructions.
    pub passed: (BlockId, usize),
}

/// Outer loops come before their inner ones.
pub struct Loops(pub Vec<Loop>);

impl Loops {
    pub fn of(graph: &Graph) -> Self {
        let mut loops: Vec<_> = graph.order.iter().filter_map(|&block| Loop::at(graph, block)).collect();
        for index in 0..loops.len() {
            loops[index].is_innermost = loops[index + 1..].iter().all(|other| !loops[index].contains(other.header));
        }
        Self(loops)
    }

    pub fn with_header(&self, header: BlockId) -> Option<&Loop> {
        self.0.iter().find(|it| it.header == header)
    }
}

impl Loop {
    fn at(graph: &Graph, header: BlockId) -> Option<Self> {
        let (&before, latches) = graph[header].predecessors.split_first()?;
        latches.first().filter(|&&latch| graph.dominates(header, latch))?;
        let (mut members, mut stack) = (FixedBitSet::with_capacity(graph.blocks.len()), latches.to_vec());
        members.insert(header.index());
        while let Some(block) = stack.pop() {
            if !members.put(block.index()) {
                stack.extend(&graph[block].predecessors);
            }
        }
        let blocks = graph.order.iter().copied().filter(|block| members.contains(block.index())).collect();
        let (latches, mut kills) = (latches.to_vec(), Kills::default());
        let mut this = Self { header, before, latches, blocks, members, kills: Kills::default(), is_innermost: true };
        this.instructions(graph).for_each(|instruction| kills.add(instruction.op.effect()));
        this.kills = kills;
        Some(this)
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.members.contains(block.index())
    }

    pub fn is_invariant(&self, graph: &Graph, value: Value) -> bool {
        !self.contains(graph[value].block)
    }

    pub fn instructions<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a Instruction> {
        self.blocks.iter().flat_map(|&block| &graph[block].instructions).map(|&value| &graph[value])
    }

    /// Whether each time round goes through `block`.
    pub fn always_runs(&self, graph: &Graph, block: BlockId) -> bool {
        self.latches.iter().all(|&latch| graph.dominates(block, latch))
    }

    /// How often `block` runs for each time round.
    pub fn share(&self, graph: &Graph, block: BlockId) -> f32 {
        graph[block].frequency / graph[self.header].frequency.max(f32::MIN_POSITIVE)
    }

    /// What the header's parameter at `index` gets from `block`.
    pub fn incoming(graph: &Graph, block: BlockId, index: usize) -> Value {
        let End::Jump(_, values) = &graph[block].end else { unreachable!("only a jump leads to a header (G2)") };
        values[index]
    }

    /// The tests that must hold for it to go round again, each with where it has passed.
    fn conditions(&self, graph: &Graph) -> Vec<(Test, (BlockId, usize))> {
        let mut found = Vec::new();
        for &block in self.blocks.iter().filter(|&&block| self.always_runs(graph, block)) {
            for (position, &value) in graph[block].instructions.iter().enumerate() {
                let guard = graph[value].test().filter(|_| matches!(graph[value].op, Op::Guard(..)));
                found.extend(guard.map(|test| (test, (block, position + 1))));
            }
            match graph[block].end {
                End::Branch(test, [stay, leave]) if !self.contains(leave) => found.push((test, (stay, 0))),
                End::Branch(test, [leave, stay]) if !self.contains(leave) => found.push((!test, (stay, 0))),
                _ => {}
            }
        }
        found
    }

    /// Its counters. Whether one can overflow, or has a step of the right sign, is for the user to check.
    pub fn counters(&self, graph: &Graph) -> Vec<Counter> {
        let conditions = self.conditions(graph);
        let counter = |(index, &phi): (usize, &Value)| {
            let next = Self::incoming(graph, self.latches[0], index);
            let Instruction { op: Op::Binary(BinaryOp::Add), arguments, kind, .. } = &graph[next] else { return None };
            let step = if arguments[0] == phi { arguments[1] } else { arguments[0] };
            let is_regular = *kind == Some(tenure_classfile::Kind::Int)
                && arguments.contains(&phi)
                && self.is_invariant(graph, step)
                && self.latches.iter().all(|&latch| Self::incoming(graph, latch, index) == next);
            conditions.iter().filter(|(test, _)| is_regular && test.predicate == Predicate::Less).find_map(
                |&(test, passed)| {
                    let on_left = self.is_invariant(graph, test.y);
                    let (moving, limit) = if on_left { (test.x, test.y) } else { (test.y, test.x) };
                    let tested = match graph.split_sum(moving) {
                        _ if !self.is_invariant(graph, limit) => return None,
                        _ if moving == next => None,
                        (base, 0) if base == phi => Some(0),
                        _ => return None,
                    };
                    let (start, ascends) = (Self::incoming(graph, self.before, index), on_left == test.holds);
                    let counter = Counter { phi, start, step, limit, ascends, inclusive: !test.holds, tested, passed };
                    graph.constant(step).is_none_or(|step| step != 0 && (step > 0) == ascends).then_some(counter)
                },
            )
        };
        graph[self.header].parameters.iter().enumerate().filter_map(counter).collect()
    }

    /// The most times that its header runs, if that is a constant.
    pub fn trips(&self, graph: &Graph) -> Option<i64> {
        let trips = |counter: Counter| {
            let [start, step, limit] = [counter.start, counter.step, counter.limit].map(|value| graph.constant(value));
            let (step, limit) = (step?, limit?);
            i32::try_from(limit + step).ok()?;
            let distance = ((limit - start?) * step.signum() + i64::from(counter.inclusive)).max(0);
            i32::try_from(start? + step).ok()?;
            Some(((distance + step.abs() - 1) / step.abs() + i64::from(counter.tested.is_some())).max(1))
        };
        self.counters(graph).into_iter().filter_map(trips).min()
    }
}
