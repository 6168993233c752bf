//! Workloads that hammer the memory system and check themselves, on the public API of the heap and the threads.
//!
//! [`run`] starts the workers and watches them. Each worker takes short steps of the chosen [`Workload`], or of all of
//! them at random. Every object carries a number that a checksum or a shadow model outside the heap predicts.

mod node;
mod report;
mod supervisor;
mod worker;
mod workloads;

use std::time::Duration;

pub use report::{Failure, Percentiles, Report};
pub use supervisor::{Progress, run};
use tenure_gc::Bytes;
pub use workloads::Workload;

/// What to run.
#[derive(Clone, Debug)]
pub struct Plan {
    /// How many workers.
    pub threads: usize,
    /// For how long they start new steps.
    pub duration: Duration,
    /// The one workload to run, or `None` for a mix of all.
    pub workload: Option<Workload>,
    /// Fixes each worker's choices. The interleaving of the workers is still the OS's.
    pub seed: u64,
    /// The size of each thread's stacks.
    pub stack_size: Bytes,
    /// How long nothing may happen before the run counts as hung.
    pub patience: Duration,
}
