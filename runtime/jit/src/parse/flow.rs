//! The control flow of a method's steps, and which slots are live at each.

use std::collections::hash_map::Entry;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use tenure_classfile::Instruction;
use tenure_vm::compiled::{Action, Comparison, Direction, Listing, Step};

/// A step at one place in the order of parsing. Only code that is entered inside nested loops has a step twice: it
/// first finishes the current round of each outer loop, and then enters that loop by its header.
pub struct Node {
    pub step: usize,
    /// For a branch, the one that is taken and then the other.
    pub successors: SmallVec<[usize; 2]>,
    /// The handlers that cover it, if an exception has come out of it.
    pub handlers: SmallVec<[usize; 2]>,
    /// If it is a loop's header, that loop.
    pub heads: Option<Cycle>,
}

pub struct Cycle {
    /// The slots that change in it.
    pub written: FixedBitSet,
    /// How often it has gone round again.
    pub repeats: f32,
}

pub struct Flow {
    pub listing: Listing,
    /// In reverse post-order.
    pub nodes: Vec<Node>,
    live: Vec<FixedBitSet>,
}

/// By step, the first step of each of its handlers.
type Handlers = HashMap<usize, SmallVec<[usize; 2]>>;

fn successors(steps: &[Step], index: usize) -> SmallVec<[usize; 2]> {
    let step = &steps[index];
    match step.action {
        Action::Return(_) | Action::Throw => smallvec![],
        Action::Goto(_) => smallvec![index.strict_add_signed(step.distance())],
        Action::Branch(..) => smallvec![index.strict_add_signed(step.distance()), index + 1],
        Action::Switch { .. } => (index + 1..=index + 1 + step.high() as usize).collect(),
        _ => smallvec![index + 1],
    }
}

/// The slots that a step reads, and those that it writes.
fn operands(listing: &Listing, step: &Step) -> (SmallVec<[u16; 4]>, SmallVec<[u16; 2]>) {
    use Instruction::*;
    let &Step { action, a, b, c, d, .. } = step;
    match action {
        Action::CountCall | Action::Show | Action::CheckFrame | Action::Point(..) | Action::Goto(_) => {
            (smallvec![], smallvec![])
        }
        Action::TryIntrinsic => (super::argument_slots(listing.method()).map(|(slot, _)| slot).collect(), smallvec![]),
        Action::Return(constant) if constant || listing.method().signature().result().is_none() => {
            (smallvec![], smallvec![])
        }
        Action::Constructed
        | Action::Switch { .. }
        | Action::Return(_)
        | Action::Throw
        | Action::Lock
        | Action::Unlock
        | Action::Symbolic(CheckCast(_)) => (smallvec![b], smallvec![]),
        Action::Constant(_) | Action::OwnMirror | Action::Symbolic(Ldc { .. } | GetStatic(_) | New(_)) => {
            (smallvec![], smallvec![a])
        }
        Action::CopyTwo if d == a => (smallvec![b], smallvec![a, c]),
        Action::CopyTwo => (smallvec![b, d], smallvec![a, c]),
        Action::Binary(.., false) | Action::Compare(_) => (smallvec![b, c], smallvec![a]),
        Action::Branch(comparison, _, direction) => {
            let has_right = !matches!(comparison, Comparison::IntAndConstant | Comparison::LongAndConstant);
            let counted = (direction == Direction::Counting).then_some(b);
            ([b].into_iter().chain(has_right.then_some(c)).collect(), counted.into_iter().collect())
        }
        Action::Element { write, indexed, .. } => {
            let read = [Some(b), indexed.then_some(c), write.then_some(a)];
            (read.into_iter().flatten().collect(), (!write).then_some(a).into_iter().collect())
        }
        Action::NewMultiArray(_, dimensions) => ((b..b + u16::from(dimensions)).collect(), smallvec![a]),
        Action::Symbolic(PutStatic(_)) => (smallvec![c], smallvec![]),
        Action::Symbolic(PutField(_)) => (smallvec![b, c], smallvec![]),
        Action::Call(shape) => (step.argument_slots(shape).collect(), shape.result().map(|_| a).into_iter().collect()),
        Action::Copy(_)
        | Action::Binary(.., true)
        | Action::Negate(_)
        | Action::Convert(..)
        | Action::Narrow(_)
        | Action::Length
        | Action::Symbolic(_) => (smallvec![b], smallvec![a]),
    }
}

impl Flow {
    /// The flow from the step `entry`, unless it has a loop with two ways in.
    pub fn new(listing: Listing, entry: usize) -> Option<Self> {
        let mut this = Self { nodes: Vec::new(), live: Vec::new(), listing };
        let operands: Vec<_> = this.listing.steps().iter().map(|step| operands(&this.listing, step)).collect();
        // A call's arguments lie past the frame's end.
        let slots =
            operands.iter().flat_map(|(read, written)| read.iter().chain(written)).max().map_or(0, |&slot| slot + 1);
        let empty = FixedBitSet::with_capacity(slots.max(this.listing.slots()).into());
        this.live = vec![empty.clone(); operands.len()];
        let (mut changed, mut live) = (true, empty.clone());
        while std::mem::take(&mut changed) {
            for (index, (read, written)) in operands.iter().enumerate().rev() {
                live.clear();
                successors(this.listing.steps(), index).into_iter().for_each(|next| live.union_with(&this.live[next]));
                written.iter().for_each(|&slot| live.remove(slot.into()));
                live.extend(read.iter().map(|&slot| usize::from(slot)));
                this.add_handled(index, &mut live);
                if live != this.live[index] {
                    this.live[index].clone_from(&live);
                    changed = true;
                }
            }
        }
        let has_thrown = |(index, step): &(usize, &Step)| {
            !matches!(step.action, Action::Branch(..) | Action::Goto(_)) && this.listing.profile(*index).has_thrown()
        };
        let throwing = this.listing.steps().iter().enumerate().filter(has_thrown);
        let handlers: Handlers = throwing.map(|(index, _)| (index, this.listing.handlers(index).collect())).collect();
        // A handler can be the second way into a loop, and is then left to the interpreter.
        [handlers, Handlers::default()].iter().find_map(|handlers| {
            this.nodes = order(this.listing.steps(), handlers, entry);
            this.find_cycles(&empty, |step| &operands[step].1)
        })?;
        Some(this)
    }

    /// Whether the handler at `node` does no more with its exception than to put it in a local that nothing reads.
    pub fn ignores_exception(&self, node: usize) -> bool {
        let (index, slot) = (self.nodes[node].step, self.listing.stack_base());
        let is_dead = |slot: u16| !self.live[index + 1].contains(slot.into());
        let Step { action, a, b, d, .. } = self.listing.steps()[index];
        !self.live[index].contains(slot.into())
            || (matches!(action, Action::Copy(_)) || matches!(action, Action::CopyTwo) && d != a && d != b)
                && b == slot
                && is_dead(a)
                && is_dead(b)
    }

    fn find_cycles<'a>(&mut self, empty: &FixedBitSet, written: impl Fn(usize) -> &'a [u16]) -> Option<()> {
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            node.successors.iter().chain(&node.handlers).for_each(|&next| predecessors[next].push(index));
        }
        for header in 0..self.nodes.len() {
            let mut stack: Vec<_> = predecessors[header].iter().copied().filter(|&latch| latch >= header).collect();
            if stack.is_empty() {
                continue;
            }
            let repeats = stack.iter().map(|&latch| self.count(latch, header)).sum();
            let (mut cycle, mut seen) =
                (Cycle { written: empty.clone(), repeats }, FixedBitSet::with_capacity(self.nodes.len()));
            stack.push(header);
            while let Some(node) = stack.pop() {
                (node >= header).then_some(())?;
                if !seen.put(node) {
                    cycle.written.extend(written(self.nodes[node].step).iter().map(|&slot| usize::from(slot)));
                    cycle
                        .written
                        .extend(self.nodes[node].handlers.first().map(|_| usize::from(self.listing.stack_base())));
                    stack.extend(predecessors[node].iter().filter(|_| node != header));
                }
            }
            self.nodes[header].heads = Some(cycle);
        }
        Some(())
    }

    /// How often the node `from` has gone on to `to`, or a guess.
    fn count(&self, from: usize, to: usize) -> f32 {
        let Node { step, successors, .. } = &self.nodes[from];
        let profile = self.listing.profile(*step);
        match self.listing.steps()[*step].action {
            Action::Branch(..) if successors[0] != to => profile.not_taken() as f32,
            Action::Branch(..) | Action::Goto(Direction::Backward) => profile.taken() as f32,
            _ => 10.0 * self.listing.profile(0).taken() as f32,
        }
    }

    /// Adds the slots that are needed if the step at `index` throws.
    pub fn add_handled(&self, index: usize, live: &mut FixedBitSet) {
        let locals = usize::from(self.listing.stack_base());
        for handler in self.listing.handlers(index) {
            live.extend(self.live[handler].ones().take_while(|&slot| slot < locals));
        }
        live.extend(self.listing.lock_slot(index).map(usize::from));
    }

    /// The slots that are live before the step at `index`.
    pub fn live(&self, index: usize) -> &FixedBitSet {
        &self.live[index]
    }

    /// The slots that are live while the step at `index` is under way, having read its operands.
    pub fn live_during(&self, index: usize) -> FixedBitSet {
        let mut live = FixedBitSet::with_capacity(self.live[index].len());
        successors(self.listing.steps(), index).into_iter().for_each(|next| live.union_with(&self.live[next]));
        operands(&self.listing, &self.listing.steps()[index]).1.iter().for_each(|&slot| live.remove(slot.into()));
        self.add_handled(index, &mut live);
        live
    }
}

/// The nodes that `entry` leads to, in reverse post-order. Each is a step and the outermost header reached so far.
fn order(steps: &[Step], handlers: &Handlers, entry: usize) -> Vec<Node> {
    let next = |(step, outermost): (usize, usize)| {
        successors(steps, step).into_iter().map(move |next| (next, outermost.min(next)))
    };
    let catching = |(step, outermost): (usize, usize)| {
        handlers.get(&step).into_iter().flatten().map(move |&next| (next, outermost.min(next)))
    };
    let (mut finished, mut ranks) = (Vec::new(), HashMap::default());
    let mut stack = vec![((entry, entry), false)];
    while let Some((node, is_finished)) = stack.pop() {
        if is_finished {
            ranks.insert(node, finished.len());
            finished.push(node);
        } else if let Entry::Vacant(rank) = ranks.entry(node) {
            rank.insert(0);
            stack.push((node, true));
            // What is visited last comes first, and that is to be the earliest step.
            let first = stack.len();
            stack.extend(next(node).chain(catching(node)).map(|next| (next, false)));
            stack[first..].sort_unstable();
        }
    }
    let position = |node| finished.len() - 1 - ranks[&node];
    let node = |&key: &(usize, usize)| Node {
        step: key.0,
        successors: next(key).map(position).collect(),
        handlers: catching(key).map(position).collect(),
        heads: None,
    };
    finished.iter().rev().map(node).collect()
}
