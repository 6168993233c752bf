//! What a session has found, in words and as JSON.

use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};
use tenure_inspect::Plain;

use crate::Schedule;
use crate::outcome::{Failure, Outcome, Scene};

/// How much of a failed run's output is shown, unless it is a replay.
const OUTPUT_LINES: usize = 30;

/// How far a session has come.
pub struct Progress {
    /// The time since the first run began.
    pub elapsed: Duration,
    /// The runs of the search that have ended.
    pub runs: u64,
    /// Once a run has failed, the fewest moves that it has been shrunk to.
    pub shrinking: Option<usize>,
}

/// What is known of whether a failure comes again.
#[derive(Clone, Copy)]
pub(crate) enum Replay {
    /// Of `runs` replays, `failed` failed in the same way, and `alike` also switched at the same steps.
    Checked {
        runs: u32,
        failed: u32,
        alike: u32,
    },
    Unchecked,
    /// The threads ran in parallel.
    Parallel,
}

pub(crate) struct Finding {
    pub failure: Failure,
    pub outcome: Outcome,
    pub schedule: Option<Schedule>,
    /// How many moves the run had before it was shrunk.
    pub moves_found: usize,
    pub replay: Replay,
}

/// The result of a session.
pub struct Report {
    pub(crate) seed: u64,
    pub(crate) runs: u64,
    /// How many of the runs differed in where they switched. The free mode cannot tell.
    pub(crate) distinct: Option<usize>,
    pub(crate) threads: usize,
    pub(crate) elapsed: Duration,
    pub(crate) finding: Option<Finding>,
    pub(crate) replayed_output: Option<String>,
}

fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn indented<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let clean = |line: &str| Vec::from_iter(line.split('\t').map(|part| Plain(part).to_string())).join("\t");
    lines.into_iter().map(|line| format!("{}\n", format!("  {}", clean(line)).trim_end())).collect()
}

impl Report {
    /// Whether no run failed.
    pub fn passed(&self) -> bool {
        self.finding.is_none()
    }

    /// The schedule that replays the failure, if there is one.
    pub fn schedule(&self) -> Option<&Schedule> {
        self.finding.as_ref()?.schedule.as_ref()
    }

    /// How many runs the search made.
    pub fn runs(&self) -> u64 {
        self.runs
    }

    /// The report in words, with the `command` that brings the failure back.
    pub fn text(&self, command: &str) -> String {
        let (runs, seconds, seed) = (self.runs, self.elapsed.as_secs_f64(), self.seed);
        let mut text = self.replayed_output.clone().unwrap_or_default();
        text += if text.is_empty() {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        let Some(finding) = &self.finding else {
            text += &match self.distinct {
                _ if self.replayed_output.is_some() => "Passed: the replayed schedule did not fail.\n".into(),
                Some(distinct) => format!(
                    "Passed: no failure in {} ({distinct} distinct), in {seconds:.1} s with seed {seed}.\n",
                    count(runs, "schedule")
                ),
                None => {
                    format!("Passed: no failure in {}, in {seconds:.1} s with seed {seed}.\n", count(runs, "free run"))
                }
            };
            return text + if self.threads == 1 { "The program started no thread.\n" } else { "" };
        };
        let title = Plain(&finding.failure.title);
        let _ = match self.replayed_output {
            Some(_) => writeln!(text, "FAILED: {title}."),
            None => writeln!(text, "FAILED in run {runs}, after {seconds:.1} s with seed {seed}: {title}."),
        };
        if !finding.failure.details.is_empty() {
            let _ = write!(text, "\n{}", indented(finding.failure.details.lines()));
        }
        let lines = Vec::from_iter(finding.outcome.output.trim_end().lines());
        if self.replayed_output.is_none() && !lines.is_empty() {
            let cut = lines.len().saturating_sub(OUTPUT_LINES);
            let heading = if cut == 0 { "Its output" } else { "The end of its output" };
            let _ = write!(text, "\n{heading}:\n{}", indented(lines[cut..].iter().copied()));
        }
        text += &finding.story();
        if self.replayed_output.is_none() {
            let _ = write!(text, "\n{}\n  {command}\n", finding.promise());
        }
        text
    }

    /// The report as one object.
    pub fn json(&self, command: &str) -> Value {
        let failure = self.finding.as_ref().map(|finding| {
            json!({
                "kind": finding.failure.kind,
                "title": finding.failure.title,
                "details": finding.failure.details,
                "output": finding.outcome.output,
                "switches": finding.outcome.story,
                "moves": finding.outcome.moves.len(),
                "moves_before_shrinking": finding.moves_found,
                "schedule": finding.schedule.as_ref().map(Schedule::to_string),
                "replay": command,
                "replay_is_exact": finding.is_exact(),
            })
        });
        json!({
            "ok": self.passed(),
            "mode": if self.distinct.is_some() { "controlled" } else { "free" },
            "seed": self.seed,
            "runs": self.runs,
            "distinct_schedules": self.distinct,
            "threads": self.threads,
            "seconds": self.elapsed.as_secs_f64(),
            "failure": failure,
        })
    }
}

impl Finding {
    /// Whether the replay is exact, if that is known.
    fn is_exact(&self) -> Option<bool> {
        match self.replay {
            _ if self.outcome.met_outside_world => Some(false),
            Replay::Checked { runs, alike, .. } => Some(alike == runs),
            Replay::Unchecked => None,
            Replay::Parallel => Some(false),
        }
    }

    fn promise(&self) -> String {
        let cause = match self.outcome.met_outside_world {
            true => "a thread waited for real I/O or ran outside the schedule",
            false => "the program depends on something outside the schedule, such as files or SecureRandom",
        };
        match (self.replay, self.is_exact()) {
            (Replay::Parallel, _) => "Threads ran in parallel, so there is no exact replay. To search again:".into(),
            _ if self.schedule.is_none() => "The run left no schedule. To search again in the same order:".into(),
            (Replay::Checked { runs, .. }, Some(true)) => format!("To replay it exactly (checked {runs} times):"),
            (Replay::Checked { runs, failed, .. }, _) => {
                format!("The replay is not exact: {cause}.\nIt failed again in {failed} of {runs} tries. To try it:")
            }
            (Replay::Unchecked, Some(_)) => format!("The replay is not exact: {cause}. To try it:"),
            (Replay::Unchecked, None) => "To replay it (not checked):".into(),
        }
    }

    fn story(&self) -> String {
        let (story, moves) = (&self.outcome.story, self.outcome.moves.len());
        if story.is_empty() {
            return String::new();
        }
        let shrunk =
            if moves < self.moves_found { format!(", shrunk from {}", self.moves_found) } else { String::new() };
        let mut text = match moves {
            0 => "\nThe last switches, none of which had to be forced:\n".into(),
            _ => format!("\nThe last switches, with * for {}{shrunk}:\n", count(moves, "forced move")),
        };
        let mut expected = 1;
        for Scene { number, forced, thread, event, at, inside, then } in story {
            text += if *number == expected { "" } else { "    ...\n" };
            expected = number + 1;
            let (thread, then) = (Plain(thread), Plain(then));
            let _ = writeln!(text, "  {} \"{thread}\" {event}; {then}", if *forced { '*' } else { ' ' });
            inside.iter().for_each(|frame| _ = writeln!(text, "        in {}", Plain(frame)));
            at.iter().for_each(|frame| _ = writeln!(text, "        at {}", Plain(frame)));
        }
        text
    }
}
