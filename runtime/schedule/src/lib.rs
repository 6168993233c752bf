//! Runs a Java program again and again under different schedules, and shrinks and replays the one that fails.
//!
//! Each run is a process of its own, which the `session` forks. In the `controlled` mode that happens in a booted VM,
//! just before the program's first class is initialised, and the run's threads take turns. In the `free` mode it
//! happens before there is a VM, and they run in parallel.
//!
//! Invariant X1: a controlled run depends only on its [`Schedule`], unless the program takes in the outside world. What
//! earlier runs have taught only guides the choice of the next schedule.

mod controlled;
mod diagnosis;
mod free;
mod kernel;
mod outcome;
mod report;
mod schedule;
mod session;
mod stopwatch;
mod strategy;
mod streams;
mod survey;

use std::time::Duration;

pub use self::report::{Progress, Report};
pub use self::schedule::Schedule;

/// The exit code when the program could not be tested at all.
pub const NOT_TESTED: i32 = 2;

/// What to try, and for how long.
pub struct Plan {
    /// Whether threads run in parallel, and not one at a time.
    pub free: bool,
    /// Whether the runs share all that the program does before it first starts a thread.
    pub from_first_thread: bool,
    /// The most runs.
    pub runs: Option<u64>,
    /// The time after which no more runs begin.
    pub duration: Option<Duration>,
    /// Fixes every run's choices.
    pub seed: u64,
    /// The one schedule to run, in place of a search.
    pub replay: Option<Schedule>,
    /// How long a run may take before it counts as hung.
    pub patience: Duration,
    /// How much virtual time may pass in one run while threads that could run are held back.
    pub stall: Duration,
    /// Is told several times a second how far the session has come.
    pub progress: Box<dyn Fn(&Progress) + Send + Sync>,
    /// Is given the result, and returns the exit code.
    pub verdict: Box<dyn Fn(&Report) -> i32 + Send + Sync>,
}

/// Arranges for the VM that the caller launches next to run its program by `plan`. The caller is the process's only
/// thread.
///
/// In the free mode this returns once in each run's process, with that run's seed.
pub fn prepare(plan: Plan) -> Option<u64> {
    let plan = &*Box::leak(Box::new(plan));
    if plan.free {
        return Some(free::prepare(plan));
    }
    controlled::prepare(plan);
    None
}

/// Ends the process because the program cannot be tested.
fn give_up(cause: impl std::fmt::Display) -> ! {
    tenure_jdk::complain(format_args!("Error: {cause}\n"));
    std::process::exit(NOT_TESTED)
}
