//! The compiler's SSA form: blocks of instructions, with block parameters for phis.
//!
//! A check is not a branch but a [guard](Op::Guard) inside its block, which leaves for the interpreter. It goes back to
//! the latest [checkpoint](Op::Checkpoint), and the interpreter does again what has been done since.
//!
//! Invariant G1: on no path is there an [effect](Op::effect) between a checkpoint and an instruction that
//! [uses it](Op::uses_checkpoint), nor a merge. Each block that jumps ends with such a checkpoint in force, so a pass may
//! add guards and allocations there.
//!
//! Invariant G2: only a jump leads to a block with several predecessors, and a loop's header has one from outside.

mod known;
mod liveness;
mod loops;
mod op;
mod text;

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use smallvec::SmallVec;
use tenure_classfile::Kind;
use tenure_vm::compiled::FrameState;

pub use self::known::Known;
pub use self::liveness::Liveness;
pub use self::loops::{Counter, Loop, Loops};
pub use self::op::{Access, AtomicOp, Effect, Id, Kills, Math, Op, Order, Parts, Place, Predicate, Test};

/// An instruction, and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

/// A block's place in its graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Arguments = SmallVec<[Value; 3]>;

/// The interpreter's frames at some point, with their values.
pub struct State {
    pub frames: FrameState,
    pub values: Vec<Value>,
}

pub struct Instruction {
    pub op: Op,
    /// The kind of its result.
    pub kind: Option<Kind>,
    pub arguments: Arguments,
    /// That of a checkpoint, or of a call while it runs. The last pass gives one to each user of a checkpoint too.
    pub state: Option<Rc<State>>,
    /// What holds of the result wherever it is used.
    pub known: Known,
    pub block: BlockId,
}

impl Instruction {
    /// Its arguments, and the values of its state.
    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.arguments.iter().chain(self.state.iter().flat_map(|state| &state.values)).copied()
    }

    /// What a guard demands, or a select goes by.
    pub fn test(&self) -> Option<Test> {
        let (Op::Guard(predicate, holds, _) | Op::Select(predicate, holds)) = self.op else { return None };
        Some(Test { predicate, holds, x: self.arguments[0], y: self.arguments[1] })
    }
}

/// How a block ends.
#[derive(Clone, Default)]
pub enum End {
    /// Its last instruction does not come back, or it is still being built.
    #[default]
    Nowhere,
    Jump(BlockId, Vec<Value>),
    /// To the first block if the test holds.
    Branch(Test, [BlockId; 2]),
    /// To the successor that the key has among these cases, which ascend, and otherwise to the first.
    Switch(Value, Vec<(i32, usize)>, Vec<BlockId>),
    Return(Option<Value>),
}

impl End {
    pub fn successors(&self) -> &[BlockId] {
        match self {
            Self::Nowhere | Self::Return(_) => &[],
            Self::Jump(target, _) => std::slice::from_ref(target),
            Self::Branch(_, targets) => targets,
            Self::Switch(.., targets) => targets,
        }
    }

    pub fn uses(&self) -> Arguments {
        match self {
            Self::Nowhere | Self::Return(None) => Arguments::new(),
            Self::Jump(_, values) => values.iter().copied().collect(),
            Self::Branch(test, _) => [test.x, test.y].into_iter().collect(),
            Self::Switch(value, ..) | Self::Return(Some(value)) => [*value].into_iter().collect(),
        }
    }
}

pub struct Block {
    pub parameters: Vec<Value>,
    pub instructions: Vec<Value>,
    pub end: End,
    /// A loop's header has the one from outside first.
    pub predecessors: SmallVec<[BlockId; 2]>,
    /// The immediate dominator, and the depth in their tree.
    pub dominator: BlockId,
    pub depth: u32,
    /// How often it is expected to run for each time that the graph does.
    pub frequency: f32,
}

#[derive(Default)]
pub struct Graph {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<Block>,
    /// The blocks in reverse post-order.
    pub order: Vec<BlockId>,
}

impl Graph {
    /// Makes an instruction that is in no block's list yet.
    pub fn add(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], block: BlockId) -> Value {
        let (arguments, known) = (Arguments::from_slice(arguments), Known::default());
        self.instructions.push(Instruction { op, kind, arguments, state: None, known, block });
        Value(self.instructions.len() as u32 - 1)
    }

    /// Adds an instruction at the end of `block`.
    pub fn append(&mut self, op: Op, kind: Option<Kind>, arguments: &[Value], block: BlockId) -> Value {
        let value = self.add(op, kind, arguments, block);
        self[block].instructions.push(value);
        value
    }

    pub fn kind(&self, value: Value) -> Kind {
        self[value].kind.expect("the instruction has a result")
    }

    /// The value of an `int` or `long` constant, or the bits of any other.
    pub fn constant(&self, value: Value) -> Option<i64> {
        if let Op::Constant(bits) = self[value].op { Some(bits) } else { None }
    }

    /// `value` as another value plus a constant.
    pub fn split_sum(&self, value: Value) -> (Value, i64) {
        let Instruction { op, arguments, .. } = &self[value];
        let addend =
            (*op == Op::Binary(tenure_classfile::BinaryOp::Add)).then(|| self.constant(arguments[1])).flatten();
        addend.map_or((value, 0), |addend| (arguments[0], addend))
    }

    pub fn dominates(&self, dominator: BlockId, mut block: BlockId) -> bool {
        while self[block].depth > self[dominator].depth {
            block = self[block].dominator;
        }
        block == dominator
    }

    /// Every instruction that is in a block, in order.
    pub fn placed(&self) -> impl Iterator<Item = &Instruction> {
        self.order.iter().flat_map(|&block| &self[block].instructions).map(|&value| &self[value])
    }

    /// Sets the order, in which the likelier way out of a block tends to follow it.
    pub fn sort(&mut self) {
        let (mut seen, mut order) = (vec![false; self.blocks.len()], Vec::with_capacity(self.blocks.len()));
        let mut stack = vec![(BlockId::ENTRY, false)];
        while let Some((block, is_finished)) = stack.pop() {
            if is_finished {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block.index()], true) {
                stack.push((block, true));
                let first = stack.len();
                stack.extend(self[block].end.successors().iter().map(|&successor| (successor, false)));
                stack[first..].sort_by(|a, b| self[b.0].frequency.total_cmp(&self[a.0].frequency));
            }
        }
        order.reverse();
        self.order = order;
    }
}

macro_rules! indices {
    ($($index:ty => $list:ident: $item:ty;)*) => {$(
        impl Index<$index> for Graph {
            type Output = $item;

            fn index(&self, index: $index) -> &$item { &self.$list[index.index()] }
        }

        impl IndexMut<$index> for Graph {
            fn index_mut(&mut self, index: $index) -> &mut $item { &mut self.$list[index.index()] }
        }
    )*};
}

indices! {
    Value => instructions: Instruction;
    BlockId => blocks: Block;
}
