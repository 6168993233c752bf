//! A schedule, written down.
//!
//! Left alone, a thread runs until it waits, spins or has had a long slice, and then the next in order of starting does.
//! A schedule lists only the departures from that. Each is placed by one thread's own count of steps, so that dropping
//! one leaves the others where they were.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A departure from the usual order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Act {
    /// The thread of this number runs next. If it is waiting with a timeout, the clock jumps to its deadline.
    Run(usize),
    /// A young collection happens.
    CollectYoung,
    /// A full collection happens, and clears soft references.
    CollectAll,
}

/// An act, and the step at which it is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Move {
    pub thread: usize,
    pub step: u64,
    pub act: Act,
}

/// All that a controlled run depends on. As text it is one word, such as `7,3@12=4,0@90=young`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// Fixes the identity hashes and the clock.
    pub(crate) seed: u64,
    pub(crate) moves: Vec<Move>,
}

impl Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.seed)?;
        self.moves.iter().try_for_each(|Move { thread, step, act }| match act {
            Act::Run(next) => write!(f, ",{thread}@{step}={next}"),
            Act::CollectYoung => write!(f, ",{thread}@{step}=young"),
            Act::CollectAll => write!(f, ",{thread}@{step}=full"),
        })
    }
}

impl FromStr for Schedule {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_move = |text: &str| {
            let (thread, (step, act)) = text.split_once('@').and_then(|(a, rest)| Some((a, rest.split_once('=')?)))?;
            let act = match act {
                "young" => Act::CollectYoung,
                "full" => Act::CollectAll,
                next => Act::Run(next.parse().ok()?),
            };
            Some(Move { thread: thread.parse().ok()?, step: step.parse().ok()?, act })
        };
        let mut parts = text.trim().split(',');
        let seed = parts.next().and_then(|seed| seed.parse().ok());
        let parsed = seed.zip(parts.map(parse_move).collect()).map(|(seed, moves)| Self { seed, moves });
        parsed.ok_or("expected a schedule as a failure prints it, such as 7,3@12=4")
    }
}

#[cfg(test)]
mod tests {
    use super::Schedule;

    #[test]
    fn the_text_of_a_schedule_reads_back() {
        for text in ["7", "18446744073709551615,3@12=4,0@90=young,1@0=full"] {
            assert_eq!(text.parse::<Schedule>().unwrap().to_string(), text);
        }
        for text in ["", "x", "7,", "7,3@12", "7,3=4", "7,3@12=old", "7,-1@2=3"] {
            assert!(text.parse::<Schedule>().is_err(), "{text}");
        }
    }
}
