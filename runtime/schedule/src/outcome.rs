//! What a run's process tells the session.

use serde::{Deserialize, Serialize};

use crate::schedule::Move;
use crate::survey::Survey;

/// How a run can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Exception,
    Exit,
    Deadlock,
    Timeout,
    Crash,
    /// None of the program's code has run.
    NotStarted,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Failure {
    pub kind: Kind,
    /// Is the same for two failures of one kind that count as the same failure.
    pub identity: String,
    pub title: String,
    /// A stack trace, or what each thread waits for.
    pub details: String,
}

impl Failure {
    pub fn new(kind: Kind, title: impl Into<String>) -> Self {
        let title = title.into();
        Self { kind, identity: title.clone(), title, details: String::new() }
    }

    /// The failure that this exit code is, if it is one.
    pub fn of_exit(code: i32) -> Option<Self> {
        (code != 0).then(|| Self::new(Kind::Exit, format!("the program exited with code {code}")))
    }

    pub fn resembles(&self, other: &Self) -> bool {
        self.kind == other.kind && self.identity == other.identity
    }
}

/// A thread switch or a forced collection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Scene {
    /// Its place among those of the run, from 1.
    pub number: u64,
    /// Whether it is one of the schedule's moves.
    pub forced: bool,
    pub thread: String,
    /// What that thread does, such as "parks".
    pub event: String,
    /// Its innermost frame in the program.
    pub at: Option<String>,
    /// Its innermost frame, if that is the JDK's.
    pub inside: Option<String>,
    /// What happens next.
    pub then: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub failure: Option<Failure>,
    pub moves: Vec<Move>,
    /// The last forced scenes, and the last of all.
    pub story: Vec<Scene>,
    /// Differs between two runs whose threads switched at different steps.
    pub fingerprint: u64,
    /// How many threads the program had, its main thread included.
    pub threads: usize,
    /// Whether a thread blocked in the kernel, or ran outside the schedule.
    pub met_outside_world: bool,
    pub survey: Survey,
    /// The end of what it printed, which the session fills in.
    #[serde(skip)]
    pub output: String,
}
