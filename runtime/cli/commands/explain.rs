//! `tenure explain`: asks a running program what is wrong with it.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::Outcome;
use crate::command_line::CommandLine;
use crate::flags::FlagError;
use crate::output::emit;

#[derive(Parser)]
#[command(name = "tenure explain")]
struct Arguments {
    /// The process id of a program that runs on tenure.
    #[arg(value_parser = clap::value_parser!(i32).range(1..))]
    pid: i32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn command() -> clap::Command {
    Arguments::command()
}

pub fn main(line: CommandLine) -> Outcome {
    let Arguments { pid, json } =
        Arguments::parse_from(["tenure explain"].into_iter().chain(line.rest[1..].iter().map(String::as_str)));
    let answer = tenure_inspect::attach::ask(pid, if json { "VM.explain -json" } else { "VM.explain" });
    emit(true, &answer.map_err(FlagError::Usage)?);
    Ok(ExitCode::SUCCESS)
}
