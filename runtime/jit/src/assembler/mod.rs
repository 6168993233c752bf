//! Building a graph, and simplifying it on the way. The parser and each copying pass go through here.
//!
//! Blocks are built in an order in which each comes after those that lead to it, loops aside. So what dominates the
//! current block is always known, and with it each value that is [computed already](fold), each test that has been
//! [decided](decide), and each place whose [content](memory) is at hand.

mod constants;
mod decide;
mod fold;
mod memory;

use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;
use tenure_classfile::Kind;
use tenure_vm::compiled::ExitReason;

pub use self::constants::Context;
use self::memory::Memory;
use crate::ir::{Arguments, Block, BlockId, Effect, End, Graph, Kills, Known, Op, Predicate, State, Test, Value};

/// Something that holds in a block from now on, and in the blocks that it dominates.
type Scoped<T> = SmallVec<[(BlockId, T); 1]>;

/// A block that has no end yet.
pub struct Path {
    block: BlockId,
    memory: Memory,
    /// Whether there has been an effect or a merge since the last checkpoint.
    needs_checkpoint: bool,
}

pub struct Assembler<'a, 'o> {
    pub graph: Graph,
    pub context: &'a mut Context<'o>,
    /// `None` where nothing leads. Then all that is emitted is dropped.
    path: Option<Path>,
    floating: HashMap<(Op, Kind), Value>,
    computed: HashMap<(Op, Option<Kind>, Arguments), Scoped<Value>>,
    decided: HashMap<(Predicate, Value, Value), Scoped<bool>>,
    refined: HashMap<Value, Scoped<Known>>,
}

impl<'a, 'o> Assembler<'a, 'o> {
    pub fn new(context: &'a mut Context<'o>) -> Self {
        let mut this = Self {
            graph: Graph::default(),
            context,
            path: None,
            floating: HashMap::default(),
            computed: HashMap::default(),
            decided: HashMap::default(),
            refined: HashMap::default(),
        };
        this.path = Some(Path { block: this.new_block(&[], 1.0), memory: Memory::default(), needs_checkpoint: true });
        this
    }

    pub fn finish(mut self) -> Graph {
        self.graph.sort();
        self.graph
    }

    fn new_block(&mut self, predecessors: &[BlockId], frequency: f32) -> BlockId {
        let graph = &mut self.graph;
        let mut dominator = predecessors.first().copied().unwrap_or(BlockId::ENTRY);
        while !predecessors.iter().all(|&other| graph.dominates(dominator, other)) {
            dominator = graph[dominator].dominator;
        }
        graph.blocks.push(Block {
            parameters: Vec::new(),
            instructions: Vec::new(),
            end: End::Nowhere,
            predecessors: predecessors.into(),
            dominator,
            depth: if predecessors.is_empty() { 0 } else { graph[dominator].depth + 1 },
            frequency,
        });
        BlockId(graph.blocks.len() as u32 - 1)
    }

    /// The newest of `entries` that holds here.
    fn in_scope<T: Copy>(&self, entries: Option<&Scoped<T>>) -> Option<T> {
        let here = self.path.as_ref()?.block;
        entries?.iter().rev().find(|(block, _)| self.graph.dominates(*block, here)).map(|entry| entry.1)
    }

    pub fn is_reachable(&self) -> bool {
        self.path.is_some()
    }

    pub fn needs_checkpoint(&self) -> bool {
        self.path.as_ref().is_some_and(|path| path.needs_checkpoint)
    }

    pub fn frequency(&self) -> f32 {
        self.path.as_ref().map_or(0.0, |path| self.graph[path.block].frequency)
    }

    /// Says how often the current block runs.
    pub fn expect_frequency(&mut self, frequency: f32) {
        if let Some(path) = &self.path {
            self.graph[path.block].frequency = frequency;
        }
    }

    /// An instruction that is in no block.
    pub fn floating(&mut self, op: Op, kind: Kind, known: Known) -> Value {
        *self.floating.entry((op.clone(), kind)).or_insert_with(|| {
            let value = self.graph.add(op, Some(kind), &[], BlockId::ENTRY);
            self.graph[value].known = known;
            value
        })
    }

    pub fn constant(&mut self, kind: Kind, bits: i64) -> Value {
        let bits = if kind.slots() == 1 { (bits as i32).into() } else { bits };
        self.floating(Op::Constant(bits), kind, Known::default())
    }

    pub fn int(&mut self, value: i32) -> Value {
        self.constant(Kind::Int, value.into())
    }

    pub fn null(&mut self) -> Value {
        self.constant(Kind::Reference, 0)
    }

    /// Appends an instruction as it is.
    pub fn append(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], known: Known) -> Value {
        let Some(path) = &mut self.path else { return self.constant(kind.unwrap_or(Kind::Int), 0) };
        let effect = op.effect();
        path.memory.forget(|access| effect.touches(access));
        // Reading again does no harm, however the read is ordered.
        path.needs_checkpoint |= effect != Effect::None && !matches!(op, Op::Load(_));
        let (is_last, block) = (matches!(op, Op::Exit(_) | Op::Throw), path.block);
        let value = self.graph.append(op, kind, arguments, block);
        self.graph[value].known = known;
        if is_last {
            self.path = None;
        }
        value
    }

    /// Emits an instruction, or finds what makes it needless.
    pub fn emit(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], known: Known) -> Value {
        match (&op, kind) {
            _ if !self.is_reachable() => self.append(op, kind, arguments, known),
            (&Op::Guard(predicate, holds, reason), _) => {
                self.guard_for(reason, Test { predicate, holds, x: arguments[0], y: arguments[1] });
                self.int(0)
            }
            (&Op::Select(predicate, holds), _) => {
                self.select(Test { predicate, holds, x: arguments[0], y: arguments[1] }, arguments[2], arguments[3])
            }
            (_, Some(kind)) if op.is_pure() => self.compute(op, kind, arguments, known),
            (&Op::Load(access), _) => self.load(access, arguments, known),
            (&Op::Store(access), _) => self.store(access, arguments),
            (Op::New(..) | Op::NewArray(..), _) => self.allocate(op, arguments),
            _ => self.append(op, kind, arguments, known),
        }
    }

    /// Emits an instruction that has a state of its own.
    pub fn emit_with(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], known: Known, state: State) -> Value {
        let Some(path) = &mut self.path else { return self.append(op, kind, arguments, known) };
        path.needs_checkpoint &= op != Op::Checkpoint;
        let value = self.append(op, kind, arguments, known);
        self.graph[value].state = Some(Rc::new(state));
        value
    }

    /// Emits an instruction with no result and no state.
    pub fn perform(&mut self, op: Op, arguments: &[Value]) {
        self.emit(op, None, arguments, Known::default());
    }

    /// Leaves for the interpreter unless `test` holds.
    pub fn guard(&mut self, test: Test) {
        self.guard_for(ExitReason::Unexpected, test);
    }

    fn guard_for(&mut self, reason: ExitReason, test: Test) {
        match self.decide(test) {
            Ok(true) => {}
            Ok(false) => self.perform(Op::Exit(reason), &[]),
            Err(test) => {
                self.append(Op::Guard(test.predicate, test.holds, reason), None, &[test.x, test.y], Known::default());
                self.assume(test);
            }
        }
    }

    /// Leaves for the interpreter.
    pub fn exit(&mut self) {
        self.perform(Op::Exit(ExitReason::Unexpected), &[]);
    }

    /// Sets the current block aside.
    pub fn suspend(&mut self) -> Option<Path> {
        self.path.take()
    }

    pub fn resume(&mut self, path: Option<Path>) {
        debug_assert!(self.path.is_none(), "a block was left with no end");
        self.path = path;
    }

    fn fork(&mut self, from: &Path, share: f32) -> Path {
        let block = self.new_block(&[from.block], self.graph[from.block].frequency * share);
        Path { block, memory: from.memory.clone(), needs_checkpoint: from.needs_checkpoint }
    }

    /// Ends the block with a branch that is `likely` to find that `test` holds. Returns that way, and then the other.
    pub fn branch(&mut self, test: Test, likely: f32) -> [Option<Path>; 2] {
        let outcome = self.decide(test);
        let Some(from) = self.suspend() else { return [None, None] };
        let test = match outcome {
            Ok(true) => return [Some(from), None],
            Ok(false) => return [None, Some(from)],
            Err(test) => test,
        };
        let ways = [(test, likely), (!test, 1.0 - likely)].map(|(test, share)| {
            self.path = Some(self.fork(&from, share));
            self.assume(test);
            self.suspend().expect("assuming ends no block")
        });
        self.graph[from.block].end = End::Branch(test, [ways[0].block, ways[1].block]);
        ways.map(Some)
    }

    /// Ends the block with a switch. `cases` and the default, which is the first, lead to ways that have these `shares`.
    pub fn switch(&mut self, key: Value, cases: Vec<(i32, usize)>, shares: &[f32]) -> Vec<Option<Path>> {
        let mut from = self.suspend();
        if let Some(key) = self.graph.constant(key).or(cases.is_empty().then_some(0)) {
            let taken = cases.iter().find(|case| i64::from(case.0) == key).map_or(0, |case| case.1);
            return (0..shares.len()).map(|way| from.take_if(|_| way == taken)).collect();
        }
        let Some(from) = from else { return shares.iter().map(|_| None).collect() };
        let ways: Vec<_> = shares.iter().map(|&share| self.fork(&from, share)).collect();
        self.graph[from.block].end = End::Switch(key, cases, ways.iter().map(|way| way.block).collect());
        ways.into_iter().map(Some).collect()
    }

    pub fn finish_with(&mut self, result: Option<Value>) {
        if let Some(path) = self.suspend() {
            self.graph[path.block].end = End::Return(result);
        }
    }

    /// Goes on where `ways` meet, each with its values, and returns what those are then.
    pub fn merge(&mut self, mut ways: Vec<(Path, Vec<Value>)>) -> Vec<Value> {
        if ways.len() <= 1 {
            let (path, values) = ways.pop().unzip();
            self.resume(path);
            return values.unwrap_or_default();
        }
        let mut values = ways[0].1.clone();
        let differing: Vec<_> =
            (0..values.len()).filter(|&at| ways.iter().any(|way| way.1[at] != values[at])).collect();
        let blocks: Vec<_> = ways.iter().map(|way| way.0.block).collect();
        let block = self.new_block(&blocks, blocks.iter().map(|&block| self.graph[block].frequency).sum());
        let (mut knowns, mut memory) = (vec![None::<Known>; differing.len()], ways[0].0.memory.clone());
        for (path, own) in ways {
            self.graph[path.block].end = End::Jump(block, differing.iter().map(|&at| own[at]).collect());
            memory.intersect(&path.memory);
            self.path = Some(path);
            for (known, &at) in knowns.iter_mut().zip(&differing) {
                let here = self.known(own[at]);
                *known = Some(known.map_or(here, |known| known.or(here)));
            }
        }
        for (&at, known) in differing.iter().zip(knowns) {
            values[at] = self.parameter(block, self.graph.kind(values[at]), known.unwrap_or_default());
        }
        self.path = Some(Path { block, memory, needs_checkpoint: true });
        values
    }

    fn parameter(&mut self, block: BlockId, kind: Kind, known: Known) -> Value {
        let value = self.graph.add(Op::Phi, Some(kind), &[], block);
        self.graph[value].known = known;
        self.graph[block].parameters.push(value);
        value
    }

    /// Enters a loop that goes round `trips` times, and that changes `values` and what it `kills`, or else anything.
    /// Returns its header, and what the values are in there.
    pub fn open_loop(&mut self, values: Vec<Value>, kills: Option<&Kills>, trips: f32) -> (BlockId, Vec<Value>) {
        let from = self.suspend().expect("something leads to the loop");
        let mut path = self.fork(&from, trips);
        path.memory.forget(|access| kills.map_or(Effect::Everything.touches(access), |kills| kills.touches(access)));
        path.needs_checkpoint = true;
        let header = path.block;
        let phis =
            values.iter().map(|&value| self.parameter(header, self.graph.kind(value), Known::default())).collect();
        self.graph[from.block].end = End::Jump(header, values);
        self.path = Some(path);
        (header, phis)
    }

    /// Ends the block by going round again.
    pub fn close_loop(&mut self, header: BlockId, values: Vec<Value>) {
        if let Some(path) = self.suspend() {
            self.graph[path.block].end = End::Jump(header, values);
            self.graph[header].predecessors.push(path.block);
        }
    }
}
