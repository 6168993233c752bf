//! The optimising compiler, and the code cache.
//!
//! A hot method goes through these stages, on a thread of their own:
//!
//! 1. `parse` turns the interpreter's steps and profiles into a graph in SSA form (`ir`), inlining as it goes.
//! 2. `passes` replace objects by their fields, move checks and loads out of loops, and unroll.
//! 3. `lower` hands the graph to Cranelift, and notes how each frame maps back to the interpreter's.
//! 4. `service`, which has chosen the method, installs the code, and later takes it away.
//!
//! The first two build their graphs through the `assembler`, which folds constants and removes checks and loads. How
//! compiled code is called, walked and deoptimised is the VM's part: see [`tenure_vm::compiled`].

mod assembler;
mod ir;
mod lower;
mod parse;
mod passes;
mod plan;
mod service;

use std::time::{Duration, Instant};

use tenure_alloc::Bytes;

pub use plan::Optimization;
pub use service::Jit;

/// How the compiler works.
#[derive(Clone, Debug)]
pub struct Options {
    /// The size of the code cache, of at most 2 GiB.
    pub cache_size: Bytes,
    /// After how many calls a method is compiled.
    pub threshold: u64,
    /// Whether each method is compiled at its first call.
    pub eager: bool,
    /// Whether a thread waits for the compilation that it has asked for.
    pub in_foreground: bool,
    /// The optimisations to leave out.
    pub disabled: Vec<Optimization>,
    /// How often every compiled frame is deoptimised for no reason.
    pub forced_deoptimization: Option<Duration>,
    /// Whether each compilation prints a line.
    pub prints_compilation: bool,
    /// When the times in those lines begin.
    pub start: Instant,
    /// The graph of each method is printed whose `Class::method` contains this.
    pub printed_graphs: Option<String>,
    /// Whether the code's names are written where `perf` finds them.
    pub writes_perf_map: bool,
}

/// Why a method stays interpreted.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("it has no bytecode")]
    NoBytecode,
    #[error("it is too large")]
    TooLarge,
    #[error("it has a loop with two ways in")]
    Irreducible,
    #[error("it reads a slot that holds nothing")]
    UndefinedSlot,
    #[error("Cranelift cannot compile it: {0}")]
    Backend(String),
}
