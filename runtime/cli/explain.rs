//! `tenure explain`: asks a running program what is wrong with it.

use std::process::ExitCode;

use clap::Parser;

use crate::emit;
use crate::flags::FlagError;

/// Say what fills a running program's memory, why it hangs, and which flags would help.
///
/// The program is stopped while its heap is analysed. Nothing in it is changed, and no collection runs.
#[derive(Parser)]
#[command(name = "tenure explain")]
struct Arguments {
    /// The process id of a program that runs on tenure.
    #[arg(value_parser = clap::value_parser!(i32).range(1..))]
    pid: i32,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

pub fn main(words: &[String]) -> Result<ExitCode, FlagError> {
    let Arguments { pid, json } =
        Arguments::parse_from(["tenure explain"].into_iter().chain(words.iter().map(String::as_str)));
    let answer = tenure_inspect::attach::ask(pid, if json { "VM.explain -json" } else { "VM.explain" });
    emit(true, &answer.map_err(FlagError::Usage)?);
    Ok(ExitCode::SUCCESS)
}
