//! Type inference: the frame at the start of each reachable block, as a fixed point.
//!
//! A node is a block in a subroutine context. Nodes whose entry frame has changed are run lowest bytecode index first,
//! so code without loops is run once. A handler is merged with the frame before each instruction that it covers, but
//! after the first of a block only with the variables that have changed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use foldhash::HashMap;

use super::budget::{MAX_FLOW_BLOCKS, too_complex};
use super::subroutines::{Context, Subroutines};
use super::{ALL_LOCALS, Domain, Frame, Graph, Machine, Outcome, Slot, Value};
use crate::verify_error::ensure;
use crate::{Instruction, VerifyError, decode};

pub(super) type NodeId = u16;

/// A block in a context.
pub(super) struct Node {
    pub block: u16,
    pub context: Context,
    /// Where its entry frame is in `Solver::cells`.
    locals: Range<usize>,
    stack: Range<usize>,
    flags: u64,
    /// Where its edges are in `Solver::successors` and `Solver::handlers`.
    pub successors: Range<usize>,
    pub handlers: Range<usize>,
    is_queued: bool,
    has_run: bool,
}

pub(crate) struct Solver<'m, 'a, D: Domain<'a>> {
    machine: Machine<'m, 'a, D>,
    graph: &'m Graph<'a>,
    subroutines: Subroutines,
    /// Only reachable ones. The first is the method's entry.
    pub(super) nodes: Vec<Node>,
    pub(super) successors: Vec<NodeId>,
    /// Catch types, and where they lead.
    pub(super) handlers: Vec<(u16, NodeId)>,
    cells: Vec<Slot<D::Value>>,
    main_nodes: Vec<Option<NodeId>>,
    subroutine_nodes: HashMap<(Context, u16), NodeId>,
    queue: BinaryHeap<Reverse<(u16, NodeId)>>,
}

impl<'m, 'a, D: Domain<'a>> Solver<'m, 'a, D> {
    /// Runs `machine`, which stands at the method's entry, until nothing changes.
    pub fn solve(machine: Machine<'m, 'a, D>, graph: &'m Graph<'a>) -> Outcome<'a, D, Self> {
        let blocks = usize::from(graph.block_count());
        let mut solver = Self {
            subroutines: Subroutines::new(graph, machine.budget)?,
            machine,
            graph,
            nodes: Vec::with_capacity(blocks),
            successors: Vec::with_capacity(2 * (blocks - 1)),
            handlers: Vec::new(),
            cells: Vec::with_capacity(8 * blocks),
            main_nodes: vec![None; blocks],
            subroutine_nodes: HashMap::default(),
            queue: BinaryHeap::new(),
        };
        solver.reach(Context::MAIN, 0, None)?;
        while let Some(Reverse((block, node))) = solver.queue.pop() {
            let mut bci = graph.range(block).start;
            solver.run(node, &mut bci).map_err(|failure| failure.map_invalid(|error| error.at(bci)))?;
        }
        Ok(solver)
    }

    /// The local variables and the stack on entry to a node.
    pub(super) fn entry(&self, node: &Node) -> [&[Slot<D::Value>]; 2] {
        [&self.cells[node.locals.clone()], &self.cells[node.stack.clone()]]
    }

    /// The frame before the instruction at `bci`, in the first context that reaches it, if any does.
    pub fn frame_at(&mut self, bci: u16) -> Option<&Frame<D::Value>> {
        let block = self.graph.block_at(bci)?;
        self.enter(self.nodes.iter().position(|node| node.block == block)?).ok()?;
        let mut at = self.graph.range(block).start;
        while at < bci {
            let (instruction, next) = decode(self.graph.code.bytecode, at).ok()?;
            self.machine.step(at, &instruction).ok()?;
            at = next;
        }
        Some(&self.machine.frame)
    }

    fn enter(&mut self, node: usize) -> Result<(), VerifyError> {
        let Node { locals, stack, flags, .. } = &self.nodes[node];
        self.machine.frame.assign(&self.cells[locals.clone()], &self.cells[stack.clone()], *flags);
        self.machine.budget.spend(locals.len() + stack.len())
    }

    /// Runs a node's instructions, keeping `bci` at the current one, and passes the result to its successors.
    fn run(&mut self, id: NodeId, bci: &mut u16) -> Outcome<'a, D> {
        let index = usize::from(id);
        self.enter(index)?;
        let node = &mut self.nodes[index];
        node.is_queued = false;
        let (block, context, is_first_run) = (node.block, node.context, !std::mem::replace(&mut node.has_run, true));
        if is_first_run {
            let first = self.handlers.len();
            for row in self.graph.handlers(block, self.machine.budget)? {
                let handler = self.jump(context, row.handler, Some(row.catch_type))?;
                self.machine.budget.keep(1)?;
                self.handlers.push((row.catch_type, handler));
            }
            self.nodes[index].handlers = first..self.handlers.len();
            self.machine.frame.changed = 0..0;
        }

        let (handlers, end) = (self.nodes[index].handlers.clone(), self.graph.range(block).end);
        let last = loop {
            self.inform_handlers(handlers.clone())?;
            let (instruction, next) = decode(self.graph.code.bytecode, *bci)?;
            self.machine.step(*bci, &instruction)?;
            if let Instruction::Invoke(..) = instruction {
                // A constructor may throw when its object is initialized already.
                self.inform_handlers(handlers.clone())?;
            }
            if next == end {
                break instruction;
            }
            *bci = next;
        };

        let first = self.successors.len();
        self.leave(context, &last, end)?;
        if is_first_run {
            self.machine.budget.keep(self.successors.len() - first)?;
            self.nodes[index].successors = first..self.successors.len();
        } else {
            self.successors.truncate(first);
        }
        Ok(())
    }

    /// Follows the edges out of a block that ends at `end` with `last`, and appends them to `successors`.
    fn leave(&mut self, context: Context, last: &Instruction<'a>, end: u16) -> Outcome<'a, D> {
        let budget = self.machine.budget;
        let (context, target) = match *last {
            Instruction::Jsr(entry) => {
                let callee = self.subroutines.call(context, entry, end, budget)?;
                self.machine.push(Slot::ReturnAddress(callee))?;
                (callee, entry)
            }
            Instruction::Ret(slot) => self.subroutines.ret(context, self.machine.return_address(slot)?, budget)?,
            _ => {
                let mut follow = |target| self.jump(context, target, None).map(|node| self.successors.push(node));
                last.try_for_each_target(&mut follow)?;
                return if last.falls_through() { follow(end) } else { Ok(()) };
            }
        };
        let node = self.reach(context, self.block_at(target)?, None)?;
        self.successors.push(node);
        Ok(())
    }

    #[inline]
    fn inform_handlers(&mut self, handlers: Range<usize>) -> Outcome<'a, D> {
        if !handlers.is_empty() && !self.machine.frame.changed.is_empty() {
            let changed = std::mem::take(&mut self.machine.frame.changed);
            for handler in handlers {
                self.merge_locals(
                    self.handlers[handler].1,
                    changed.clone(),
                    D::flags_when_caught(self.machine.frame.flags),
                )?;
            }
        }
        Ok(())
    }

    fn block_at(&self, bci: u16) -> Result<u16, VerifyError> {
        self.graph.block_at(bci).ok_or_else(|| VerifyError::new("Control flow falls through code end"))
    }

    fn jump(&mut self, from: Context, target: u16, catch_type: Option<u16>) -> Outcome<'a, D, NodeId> {
        let block = self.block_at(target)?;
        self.reach(self.subroutines.jump(from, block, self.machine.budget)?, block, catch_type)
    }

    /// Merges the current frame into the node for `block` in `context`, by an exception if there is a `catch_type`.
    fn reach(&mut self, context: Context, block: u16, catch_type: Option<u16>) -> Outcome<'a, D, NodeId> {
        let Machine { domain, budget, frame, .. } = &mut self.machine;
        let exception = catch_type.map(|catch_type| [Slot::Value(domain.caught(catch_type))]);
        let (stack, flags) = match &exception {
            Some(exception) => (&exception[..], D::flags_when_caught(frame.flags)),
            None => (&frame.stack[..], frame.flags),
        };
        if self.nodes.len() == MAX_FLOW_BLOCKS {
            return Err(too_complex("It has too many blocks").into());
        }
        let fresh = self.nodes.len() as NodeId;
        let id = match context {
            Context::MAIN => *self.main_nodes[usize::from(block)].get_or_insert(fresh),
            _ => *self.subroutine_nodes.entry((context, block)).or_insert(fresh),
        };
        if id == fresh {
            budget.keep(frame.locals.len() + stack.len())?;
            let [locals, stack] = [&frame.locals[..], stack].map(|slots| {
                self.cells.extend_from_slice(slots);
                self.cells.len() - slots.len()..self.cells.len()
            });
            let (successors, handlers) = (0..0, 0..0);
            self.nodes.push(Node {
                block,
                context,
                locals,
                stack,
                flags,
                successors,
                handlers,
                is_queued: false,
                has_run: false,
            });
            self.enqueue(id);
            return Ok(id);
        }

        let known = &mut self.cells[self.nodes[usize::from(id)].stack.clone()];
        ensure!(known.len() == stack.len(), "Inconsistent stack height");
        budget.spend(stack.len())?;
        let mut has_changed = false;
        for (known, &incoming) in known.iter_mut().zip(stack) {
            has_changed |= merge(*domain, known, incoming)?;
            ensure!(*known != Slot::Unusable, "Mismatched stack types");
        }
        if has_changed {
            self.enqueue(id);
        }
        self.merge_locals(id, ALL_LOCALS, flags)?;
        Ok(id)
    }

    fn merge_locals(&mut self, id: NodeId, slots: Range<usize>, flags: u64) -> Outcome<'a, D> {
        let Machine { domain, budget, frame, .. } = &mut self.machine;
        let node = &mut self.nodes[usize::from(id)];
        let mut has_changed = flags & !node.flags != 0;
        node.flags |= flags;
        let known = &mut self.cells[node.locals.clone()];
        let slots = slots.start..slots.end.min(known.len());
        budget.spend(4 + slots.len())?;
        for slot in slots {
            has_changed |= merge(*domain, &mut known[slot], frame.local(slot))?;
        }
        if has_changed {
            self.enqueue(id);
        }
        Ok(())
    }

    fn enqueue(&mut self, id: NodeId) {
        let node = &mut self.nodes[usize::from(id)];
        if !std::mem::replace(&mut node.is_queued, true) {
            self.queue.push(Reverse((node.block, id)));
        }
    }
}

/// Widens `known` to cover `incoming`, and tells whether that changed it.
#[inline]
fn merge<'a, D: Domain<'a>>(
    domain: &mut D,
    known: &mut Slot<D::Value>,
    incoming: Slot<D::Value>,
) -> Outcome<'a, D, bool> {
    let merged = match (*known, incoming) {
        (known, incoming) if known == incoming => return Ok(false),
        (Slot::Value(a), Slot::Value(b)) if a.kind() == b.kind() => {
            domain.merge(a, b)?.map_or(Slot::Unusable, Slot::Value)
        }
        _ => Slot::Unusable,
    };
    Ok(std::mem::replace(known, merged) != merged)
}
