//! tenure when the OS refuses it, when signals come at bad moments, and when its input is damaged or absurd. Each run must end
//! in a Java error or a clear message, and never in a hang, a crash or a damaged heap.
//!
//! `TENURE_EFFORT=N` makes each sweep try N times as many cases.

mod damage;
mod refusals;
mod signals;
#[path = "../common/processes.rs"]
pub mod support;

use crate::support::Ended;

/// How many cases a sweep tries, if it tries `usual` in the test suite.
fn cases(usual: usize) -> usize {
    usual * std::env::var("TENURE_EFFORT").map_or(1, |effort| effort.parse().expect("TENURE_EFFORT is a number"))
}

/// All that a run has printed. It must have ended by itself, with code 0, or with code 1 and something to say.
#[track_caller]
fn orderly(run: &Ended, case: &str) -> String {
    let text = format!("{}{}", run.stdout, run.stderr);
    let has_ended_well = run.status.success() || run.status.code() == Some(1) && !text.trim().is_empty();
    let has_crashed = text.contains("panicked") || text.contains("fatal error");
    assert!(has_ended_well && !has_crashed, "{case}: {}\n{text}", run.status);
    text
}
