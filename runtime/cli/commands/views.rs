//! `tenure report`, `tenure watch` and `tenure step`, which run a program as `tenure` alone does.
//!
//! Each opens its file or port before the program runs, so that a fault in that is found early.

use tenure_inspect::StepOptions;

use super::{Outcome, asks_for_help, java, misuse};
use crate::command_line::CommandLine;
use crate::flags::FlagError;
use crate::output::emit;
use crate::text;

pub fn report(mut line: CommandLine) -> Outcome {
    let file = line.take_option(&["-o", "--output"]).ok_or_else(|| misuse("report"))?;
    java::main(program("report", line)?, || tenure_inspect::report_to(text::restore(&file).as_ref()))
}

pub fn watch(mut line: CommandLine) -> Outcome {
    let port = line.take_option(&["--port"]).map_or(Ok(0), |port| port.parse()).map_err(|_| misuse("watch"))?;
    let announce = |address| emit(false, &format!("tenure: watch at {address}\n"));
    java::main(program("watch", line)?, || tenure_inspect::watch_on(port).map(announce))
}

pub fn step(mut line: CommandLine) -> Outcome {
    let options = step_options(&mut line)?;
    java::main(program("step", line)?, || tenure_inspect::step_with(options))
}

/// What follows the subcommand and its options, which must name something to run.
fn program(subcommand: &str, line: CommandLine) -> Result<CommandLine, FlagError> {
    let line = line.after_subcommand()?;
    if line.rest.first().is_none_or(|word| asks_for_help(word)) { Err(misuse(subcommand)) } else { Ok(line) }
}

fn step_options(line: &mut CommandLine) -> Result<StepOptions, FlagError> {
    let mut options = StepOptions::default();
    loop {
        if let Some(file) = line.take_option(&["-o", "--output"]) {
            options.file = Some(text::restore(&file).into());
        } else if let Some(folders) = line.take_option(&["--sources"]) {
            options.sources.extend(std::env::split_paths(&text::restore(&folders)));
        } else if let Some(name) = line.take_option(&["--method"]) {
            let parts = name.rsplit_once('.').filter(|(class, method)| !class.is_empty() && !method.is_empty());
            let refusal = || FlagError::Usage(format!("--method takes Class.name, such as Main.main, and not {name}"));
            options.method = Some(parts.map(|(class, method)| (class.into(), method.into())).ok_or_else(refusal)?);
        } else if let Some(count) = line.take_option(&["--steps"]) {
            let most = StepOptions::MOST_STEPS;
            let refusal = || FlagError::Usage(format!("--steps takes a number from 1 to {most}, and not {count}"));
            options.limit = count.parse().ok().filter(|limit| (1..=most).contains(limit)).ok_or_else(refusal)?;
        } else {
            return Ok(options);
        }
    }
}
