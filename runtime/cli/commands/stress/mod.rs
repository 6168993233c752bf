//! `tenure stress`, which tests a Java program if it is given one, and otherwise the memory system.

mod program;
mod workloads;

use std::process::ExitCode;
use std::time::Duration;

use clap::CommandFactory;

use super::Outcome;
use crate::command_line::CommandLine;
use crate::output::emit;

const REDRAW: Duration = Duration::from_millis(100);
/// Goes back to the start of the line and clears it.
const CLEAR_LINE: &str = "\r\x1b[K";

pub fn main(line: CommandLine) -> Outcome {
    match program::split(&line.rest[1..]) {
        Some((own, java)) => program::main(line, own, java),
        None => workloads::main(&line.flag_words().collect::<Vec<_>>(), &line.rest[1..]),
    }
}

fn seconds_or_zero(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    seconds_or_zero(text).ok().filter(|duration| !duration.is_zero()).ok_or("expected a positive number of seconds")
}

/// Prints the help or the error that the options have led to. For an error it returns `failure`.
fn refuse(error: &clap::Error, failure: ExitCode) -> ExitCode {
    let help = super::subcommand("stress").filter(|_| !error.use_stderr());
    emit(help.is_some(), &help.map_or_else(|| error.to_string(), super::Subcommand::help));
    if help.is_some() { ExitCode::SUCCESS } else { failure }
}

/// The options for a program, and those for the workloads.
pub fn commands() -> [clap::Command; 2] {
    [program::Arguments::command(), workloads::command()]
}

/// `words` as a line that a shell reads.
fn shell_line(words: &[String]) -> String {
    Vec::from_iter(words.iter().map(|word| quoted(word))).join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = !word.is_empty() && word.chars().all(|it| it.is_ascii_alphanumeric() || "@%+=:,./-_".contains(it));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
