//! `tenure` with no subcommand, which does what `java` does.

use std::process::ExitCode;

use tenure_jdk::Task;

use super::{Outcome, help, hints};
use crate::command_line::CommandLine;
use crate::flags::{self, FlagError, Options, Request};
use crate::launch;
use crate::output::emit;

/// The settled options of `line`, to which the flags of the environment are added.
pub fn options_of(line: &mut CommandLine) -> Result<Options, FlagError> {
    line.add_environment()?;
    let mut options = Options::default();
    options.parse(line.flag_words().chain(line.rest.iter().cloned()))?;
    options.settle(true)?;
    Ok(options)
}

/// Runs the program that `line` names, if any. `prepare` comes last before the launch, and may refuse it.
pub fn main(mut line: CommandLine, prepare: impl FnOnce() -> Result<(), String>) -> Outcome {
    let options = options_of(&mut line)?;
    match &options.request {
        _ if options.logs.iter().any(|what| what == "help") => emit(true, &tenure_inspect::log::help()),
        Some(Request::Help) => emit(true, &help::overview()),
        Some(Request::EveryFlag) => emit(true, &flags::help()),
        None if options.runs_jar => return Err(FlagError::Usage("-jar requires jar file specification".into())),
        None => {
            emit(false, &help::overview());
            return Ok(ExitCode::FAILURE);
        }
        request => match launch::find_jdk(&options) {
            Ok(jdk) => {
                prepare().map_err(FlagError::Usage)?;
                let hint = hints::for_main_class(&options);
                match launch::launch(options, &line, jdk, hint)? {}
            }
            // The executable has a version, and a use, without a JDK too.
            Err(error) if *request == Some(Request::Task(Task::Version { on_stdout: true })) => {
                emit(true, concat!("tenure ", env!("CARGO_PKG_VERSION"), "\n"));
                emit(false, &format!("{error}\n"));
            }
            Err(error) => return Err(error),
        },
    }
    Ok(ExitCode::SUCCESS)
}
