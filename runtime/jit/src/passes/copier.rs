//! Copying a graph through the assembler, with [`Rules`] that may change what is copied, and how often.

use std::mem::take;

use foldhash::HashMap;

use crate::assembler::{Assembler, Context, Path};
use crate::ir::{BlockId, End, Graph, Known, Liveness, Loop, Loops, Op, State, Test, Value};

/// How a loop is copied.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Repeat {
    /// How many rounds come before it.
    pub peeled: u32,
    /// How many more than one each round of the copy does.
    pub unrolled: u32,
}

/// A path that has reached a block of the original.
pub struct Arrival<K> {
    pub path: Option<Path>,
    /// What the block's parameters get, and then what else differs by path.
    pub values: Vec<Value>,
    pub knowledge: K,
}

/// What a pass does differently from a plain copy.
pub trait Rules: Sized {
    /// What it knows on each path.
    type Knowledge: Clone + Default;
    /// What it needs at the end of each round of a loop.
    type Round: Default;

    fn repeat(&self, _header: BlockId) -> Repeat {
        Repeat::default()
    }

    fn instruction(copier: &mut Copier<'_, '_, Self>, original: Value) -> Value {
        copier.copy_with(original, |_, value| value, |_, state| state)
    }

    /// What a block's end uses in place of the copied `value`.
    fn operand(_: &mut Copier<'_, '_, Self>, value: Value) -> Value {
        value
    }

    fn test(_: &mut Copier<'_, '_, Self>, test: Test) -> Test {
        test
    }

    /// Merges the `arrivals` at `block`, and returns their values.
    fn merge(
        copier: &mut Copier<'_, '_, Self>,
        _block: BlockId,
        arrivals: Vec<Arrival<Self::Knowledge>>,
    ) -> Vec<Value> {
        copier.merge(arrivals)
    }

    /// May add to the `values` that change in a loop, before it is entered.
    fn before_loop(_: &mut Copier<'_, '_, Self>, _: &Loop, _values: &mut Vec<Value>) -> Self::Round {
        Self::Round::default()
    }

    /// Learns the phis of the values that it has added.
    fn inside_loop(_: &mut Copier<'_, '_, Self>, _: &Self::Round, _phis: &[Value]) {}

    /// Adds those values again, at the end of a round.
    fn after_round(_: &mut Copier<'_, '_, Self>, _: &Self::Round, _values: &mut Vec<Value>) {}
}

/// No change but the assembler's.
pub struct Plainly;

impl Rules for Plainly {
    type Knowledge = ();
    type Round = ();
}

pub struct Copier<'a, 'o, R: Rules> {
    pub original: &'a Graph,
    pub assembler: Assembler<'a, 'o>,
    pub rules: &'a mut R,
    pub knowledge: R::Knowledge,
    pub liveness: Liveness,
    loops: &'a Loops,
    /// The latest copy of each value.
    copies: Vec<Option<Value>>,
    /// Whether each block is copied more than once, so that its values differ by path.
    is_repeated: Vec<bool>,
    arrivals: HashMap<BlockId, Vec<Arrival<R::Knowledge>>>,
    /// What the frequencies of the original are multiplied by.
    scale: f32,
}

pub fn copy<R: Rules>(context: &mut Context<'_>, original: &Graph, rules: &mut R) -> Graph {
    let (loops, mut is_repeated) = (Loops::of(original), vec![false; original.blocks.len()]);
    let repeated = loops.0.iter().filter(|each| rules.repeat(each.header) != Repeat::default());
    repeated.flat_map(|each| &each.blocks).for_each(|block| is_repeated[block.index()] = true);
    let mut copier = Copier {
        original,
        assembler: Assembler::new(context),
        rules,
        knowledge: R::Knowledge::default(),
        liveness: Liveness::of(original),
        loops: &loops,
        copies: vec![None; original.instructions.len()],
        is_repeated,
        arrivals: HashMap::default(),
        scale: 1.0,
    };
    copier.body(BlockId::ENTRY, true);
    copier.blocks(&original.order[1..]);
    copier.assembler.finish()
}

impl<R: Rules> Copier<'_, '_, R> {
    /// The copy of `value`.
    pub fn value(&mut self, value: Value) -> Value {
        match &self.original[value] {
            it if it.op.is_floating() => self.assembler.floating(it.op.clone(), self.original.kind(value), it.known),
            _ => self.copies[value.index()].expect("a value is defined before it is used"),
        }
    }

    /// Copies an instruction, with what `argument` makes of each copied argument, and `state` of its copied state.
    pub fn copy_with(
        &mut self,
        original: Value,
        mut argument: impl FnMut(&mut Self, Value) -> Value,
        state: impl FnOnce(&mut Self, State) -> State,
    ) -> Value {
        let instruction = &self.original[original];
        let mut arguments = instruction.arguments.clone();
        for value in &mut arguments {
            let copy = self.value(*value);
            *value = argument(self, copy);
        }
        let (op, kind, known) = (instruction.op.clone(), instruction.kind, instruction.known);
        let Some(own) = &instruction.state else { return self.assembler.emit(op, kind, &arguments, known) };
        let copy = State { frames: own.frames.clone(), values: own.values.iter().map(|&it| self.value(it)).collect() };
        let state = state(self, copy);
        self.assembler.emit_with(op, kind, &arguments, known, state)
    }

    /// Merges `arrivals`, whose knowledge is alike.
    pub fn merge(&mut self, mut arrivals: Vec<Arrival<R::Knowledge>>) -> Vec<Value> {
        self.knowledge = take(&mut arrivals[0].knowledge);
        self.assembler.merge(arrivals.into_iter().filter_map(|it| Some((it.path?, it.values))).collect())
    }

    /// The values that `block` uses, and that have several copies.
    fn carried(&self, block: BlockId) -> Vec<Value> {
        self.liveness.live_in(block).filter(|&value| self.is_repeated[self.original[value].block.index()]).collect()
    }

    fn arrive(&mut self, block: BlockId, path: Option<Path>, arguments: &[Value], knowledge: R::Knowledge) {
        if path.is_some() {
            let values = [arguments, &self.carried(block)].concat().into_iter().map(|it| self.value(it)).collect();
            self.arrivals.entry(block).or_default().push(Arrival { path, values, knowledge });
        }
    }

    /// Goes on at the start of `block`, if anything leads there.
    fn gather(&mut self, block: BlockId) -> bool {
        let Some(arrivals) = self.arrivals.remove(&block) else { return false };
        let values = if arrivals.len() == 1 { self.merge(arrivals) } else { R::merge(self, block, arrivals) };
        let originals = self.original[block].parameters.iter().copied().chain(self.carried(block));
        for (original, value) in originals.zip(values) {
            self.copies[original.index()] = Some(value);
        }
        self.assembler.is_reachable()
    }

    fn blocks(&mut self, blocks: &[BlockId]) {
        for &block in blocks {
            // Nothing is left waiting at the blocks of a loop that has been copied.
            match self.loops.with_header(block) {
                Some(each) => self.copy_loop(each),
                None if self.gather(block) => self.body(block, false),
                None => {}
            }
        }
    }

    fn round(&mut self, each: &Loop, polls: bool) {
        self.body(each.header, polls);
        self.blocks(&each.blocks[1..]);
    }

    fn copy_loop(&mut self, each: &Loop) {
        let (original, header, repeat, scale) =
            (self.original, each.header, self.rules.repeat(each.header), self.scale);
        let trips = original[header].frequency / original[each.before].frequency.max(f32::MIN_POSITIVE);
        self.scale = scale / trips.max(1.0);
        for _ in 0..repeat.peeled {
            if self.gather(header) {
                self.round(each, false);
            }
        }
        self.scale = scale / (1 + repeat.unrolled) as f32;
        if self.gather(header) {
            let parameters = &original[header].parameters;
            let changes = |&index: &usize| {
                each.latches.iter().any(|&latch| Loop::incoming(original, latch, index) != parameters[index])
            };
            let changing: Vec<_> = (0..parameters.len()).filter(changes).collect();
            let mut values = changing.iter().map(|&index| self.value(parameters[index])).collect();
            let round = R::before_loop(self, each, &mut values);
            let (copy, phis) = self.assembler.open_loop(values, Some(&each.kills), trips);
            changing.iter().zip(&phis).for_each(|(&index, &phi)| self.copies[parameters[index].index()] = Some(phi));
            R::inside_loop(self, &round, &phis[changing.len()..]);
            self.round(each, true);
            for _ in 0..repeat.unrolled {
                if self.gather(header) {
                    self.round(each, false);
                }
            }
            for arrival in self.arrivals.remove(&header).unwrap_or_default() {
                self.assembler.resume(arrival.path);
                self.knowledge = arrival.knowledge;
                let mut values = changing.iter().map(|&index| arrival.values[index]).collect();
                R::after_round(self, &round, &mut values);
                self.assembler.close_loop(copy, values);
            }
        }
        self.scale = scale;
    }

    /// Copies the instructions and the end of `block`, and its poll only if it `polls`.
    fn body(&mut self, block: BlockId, polls: bool) {
        let original = self.original;
        self.assembler.expect_frequency(original[block].frequency * self.scale);
        for &value in original[block].instructions.iter().filter(|&&it| polls || original[it].op != Op::Poll(false)) {
            let copy = R::instruction(self, value);
            if !self.assembler.is_reachable() {
                return;
            }
            if original[value].known != Known::default() {
                self.assembler.refine(copy, original[value].known);
            }
            self.copies[value.index()] = Some(copy);
        }
        let share = |to: BlockId| original[to].frequency / original[block].frequency.max(f32::MIN_POSITIVE);
        let (paths, arguments) = match &original[block].end {
            End::Nowhere => unreachable!("its last instruction has left"),
            End::Jump(_, arguments) => (vec![self.assembler.suspend()], &arguments[..]),
            End::Branch(test, targets) => {
                let test = test.map(|value| self.value(value));
                let test = R::test(self, test);
                (self.assembler.branch(test, share(targets[0]).min(1.0)).into(), &[][..])
            }
            End::Switch(key, cases, targets) => {
                let (key, shares) = (self.value(*key), targets.iter().map(|&to| share(to)).collect::<Vec<_>>());
                (self.assembler.switch(key, cases.clone(), &shares), &[][..])
            }
            End::Return(result) => {
                let result = result.map(|result| self.value(result)).map(|result| R::operand(self, result));
                return self.assembler.finish_with(result);
            }
        };
        for (path, &target) in paths.into_iter().zip(original[block].end.successors()) {
            self.arrive(target, path, arguments, self.knowledge.clone());
        }
    }
}
