//! The flow of kinds alone, which is what a VM needs to translate a method and to find its references.

use std::convert::Infallible;
use std::ops::Range;

use super::{Budget, Domain, Effect, Frame, Graph, Machine, Outcome, Slot, Solver, Value};
use crate::{Code, ConstantPool, FieldType, Kind, Member, VerifyError};

/// A block's place in [`Flow::blocks`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u16);

impl BlockId {
    /// Where the method begins.
    pub const ENTRY: Self = Self(0);

    /// The place as an index.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A reachable run of instructions that is entered only at its start, and covered by the same handlers throughout.
#[derive(Clone, Debug)]
pub struct Block {
    /// The bytecode index of its first instruction.
    pub start: u16,
    /// The bytecode index after its last instruction.
    pub end: u16,
    /// How many edges lead here. The method's entry, each case of a switch and each exception edge count as one.
    pub predecessors: u32,
    /// Whether an exception can lead here.
    pub is_handler: bool,
    stack: Range<usize>,
    successors: Range<usize>,
    handlers: Range<usize>,
}

/// A method's reachable blocks, with the kind of every value on entry to each.
///
/// The analysis loads no class and ignores stack maps, so it serves classes that could not be verified. If it succeeds,
/// each reachable instruction finds operands of its kinds, stays within `max_stack` and `max_locals`, and names a
/// constant of the right sort.
///
/// Subroutines are expanded: their blocks appear once for each chain of calls. A `jsr` pushes a return address, which
/// shows as an [`Kind::Int`] although `astore` is what stores it, and goes to its [`Self::target`]. A `ret` goes to its
/// block's one successor.
#[derive(Clone, Debug)]
pub struct Flow {
    blocks: Vec<Block>,
    max_locals: usize,
    locals: Vec<Option<Kind>>,
    stacks: Vec<Kind>,
    successors: Vec<BlockId>,
    handlers: Vec<(u16, BlockId)>,
}

impl Flow {
    /// Analyses a method, within [`MAX_FLOW_STEPS`](crate::MAX_FLOW_STEPS), [`MAX_FLOW_CELLS`](crate::MAX_FLOW_CELLS)
    /// and [`MAX_FLOW_BLOCKS`](crate::MAX_FLOW_BLOCKS).
    pub fn analyze<'a>(pool: ConstantPool<'a>, method: &Member<'a>, code: &Code<'a>) -> Result<Self, VerifyError> {
        let (graph, budget, mut domain) = (Graph::new(code)?, Budget::new(), Kinds);
        budget.begin_method(code.bytecode.len());
        let solver = Solver::solve(Machine::new(&mut domain, &budget, pool, method, code)?, &graph)?;
        let (nodes, max_locals) = (&solver.nodes, usize::from(code.max_locals));
        // The result gives a variable one byte, where a cell of the solver's has four or more.
        budget.keep(nodes.len() * max_locals / 4)?;

        let mut order: Vec<_> = (0..nodes.len()).collect();
        order.sort_unstable_by_key(|&node| (nodes[node].block, nodes[node].context));
        let mut ids = vec![BlockId::ENTRY; nodes.len()];
        order.iter().enumerate().for_each(|(place, &node)| ids[node] = BlockId(place as u16));
        let mut flow = Self {
            blocks: Vec::with_capacity(nodes.len()),
            max_locals,
            locals: Vec::with_capacity(nodes.len() * max_locals),
            stacks: Vec::new(),
            successors: solver.successors.iter().map(|&node| ids[usize::from(node)]).collect(),
            handlers: solver.handlers.iter().map(|&(catch_type, node)| (catch_type, ids[usize::from(node)])).collect(),
        };
        let kind = |slot: &Slot<Kind>| if let Slot::ReturnAddress(_) = slot { Some(Kind::Int) } else { slot.kind() };
        for node in order.into_iter().map(|node| &nodes[node]) {
            let ([locals, stack], Range { start, end }) = (solver.entry(node), graph.range(node.block));
            flow.locals.extend(locals.iter().map(kind));
            flow.locals.resize((flow.blocks.len() + 1) * max_locals, None);
            flow.stacks.extend(stack.iter().filter_map(kind));
            flow.successors[node.successors.clone()].sort_unstable();
            flow.blocks.push(Block {
                start,
                end,
                predecessors: u32::from(flow.blocks.is_empty()),
                is_handler: false,
                stack: flow.stacks.len() - stack.len()..flow.stacks.len(),
                successors: node.successors.clone(),
                handlers: node.handlers.clone(),
            });
        }
        flow.successors.iter().for_each(|id| flow.blocks[id.index()].predecessors += 1);
        for (_, id) in &flow.handlers {
            flow.blocks[id.index()].predecessors += 1;
            flow.blocks[id.index()].is_handler = true;
        }
        Ok(flow)
    }

    /// The blocks in bytecode order. The copies of a subroutine's block are next to each other, so a block does not
    /// always fall through into the next of this list.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Each block with its identifier, in order.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (BlockId, &Block)> + ExactSizeIterator {
        self.blocks.iter().enumerate().map(|(place, block)| (BlockId(place as u16), block))
    }

    /// One block.
    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    /// The kind in each of the `max_locals` slots on entry: `None` if unusable, or the second half of a value.
    pub fn locals(&self, id: BlockId) -> &[Option<Kind>] {
        &self.locals[id.index() * self.max_locals..][..self.max_locals]
    }

    /// The operand stack on entry, from the bottom, with one kind for each value.
    pub fn stack(&self, id: BlockId) -> &[Kind] {
        &self.stacks[self.block(id).stack.clone()]
    }

    /// Where a block's last instruction can go, once for each edge, in ascending order.
    pub fn successors(&self, id: BlockId) -> &[BlockId] {
        &self.successors[self.block(id).successors.clone()]
    }

    /// The constant of each catch type (0 for any) with its handler, in the order in which they are tried. A handler's
    /// local variables are valid before every instruction that it covers.
    pub fn handlers(&self, id: BlockId) -> &[(u16, BlockId)] {
        &self.handlers[self.block(id).handlers.clone()]
    }

    /// The successor of a block that begins at `bci`: a branch target, or the block's own end if it falls through.
    ///
    /// # Panics
    /// If the block cannot go there.
    pub fn target(&self, from: BlockId, bci: u16) -> BlockId {
        let successors = self.successors(from);
        successors[successors.binary_search_by_key(&bci, |&id| self.block(id).start).expect("the block goes there")]
    }
}

/// The domain that knows nothing but kinds.
struct Kinds;

impl Value for Kind {
    #[inline]
    fn kind(self) -> Kind {
        self
    }
}

impl<'a> Domain<'a> for Kinds {
    type Value = Kind;
    type Error = Infallible;

    fn parameter(&mut self, declared: Option<FieldType<'a>>) -> Kind {
        declared.map_or(Kind::Reference, FieldType::kind)
    }

    fn caught(&mut self, _: u16) -> Kind {
        Kind::Reference
    }

    fn merge(&mut self, kind: Kind, _: Kind) -> Outcome<'a, Self, Option<Kind>> {
        Ok(Some(kind))
    }

    #[inline]
    fn evaluate(&mut self, effect: &Effect<'_, 'a>, _: &mut Frame<Kind>) -> Outcome<'a, Self, Option<Kind>> {
        Ok(effect.result)
    }
}
