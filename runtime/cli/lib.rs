//! The `tenure` command: its flags and subcommands.
//!
//! `command_line` gathers the words, `commands` chooses what to do, [`flags`] gives the words their meaning, and `launch`
//! starts the VM.

mod command_line;
mod commands;
pub mod flags;
mod launch;
mod output;
mod text;

use std::process::ExitCode;

use command_line::CommandLine;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    CommandLine::of_process().and_then(commands::run).unwrap_or_else(|error| {
        output::emit(error.goes_to_stdout(), &format!("{error}\n"));
        ExitCode::FAILURE
    })
}
