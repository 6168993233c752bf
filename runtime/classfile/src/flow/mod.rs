//! The one type-flow engine, generic over what is known of a value.
//!
//! [`Graph`] finds the basic blocks. [`Machine`] applies an instruction to a [`Frame`]: it checks kinds, depths and
//! slots itself, and asks a [`Domain`] for anything finer. [`Solver`] runs a machine to a fixed point, and expands
//! subroutines on the way. There are three domains: kinds for the VM ([`Flow`]), verification types, and the origins of
//! values for the messages of `NullPointerException`. The type checker drives a machine from stack maps instead.
//!
//! Invariant: all work that is not linear in the length of the code is charged to a [`Budget`] before it is done.

mod budget;
mod frame;
mod graph;
mod kinds;
mod machine;
mod solver;
mod subroutines;

pub(crate) use self::budget::Budget;
pub use self::budget::{MAX_FLOW_BLOCKS, MAX_FLOW_CELLS, MAX_FLOW_STEPS};
pub(crate) use self::frame::{ALL_LOCALS, Domain, Effect, Frame, Outcome, Slot, Value};
pub(crate) use self::graph::Graph;
pub use self::kinds::{Block, BlockId, Flow};
pub(crate) use self::machine::{BAD_CONSTANT, Machine, constant_type};
pub(crate) use self::solver::Solver;
