//! The `tenure` command: its flags and subcommands.

mod completions;
mod explain;
pub mod flags;
mod help;
mod launch;
mod stress;
mod views;

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::ExitCode;

use flags::{FlagError, Options, Request};
use launch::CommandLine;
use tenure_jdk::Task;

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        emit(error.goes_to_stdout(), &format!("{error}\n"));
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, FlagError> {
    let mut line = CommandLine::of_process()?;
    let subcommand = line.subcommand().map(str::to_owned);
    let asks_for_help = line.rest.get(1).is_some_and(|word| matches!(word.as_str(), "--help" | "-h"));
    if let Some(subcommand) = subcommand.as_deref().and_then(help::subcommand).filter(|_| asks_for_help) {
        emit(true, &subcommand.help());
        return Ok(ExitCode::SUCCESS);
    }
    if subcommand.as_deref() == Some("completions") {
        return completions::main(&line.rest[1..]).map(|()| ExitCode::SUCCESS);
    }
    if subcommand.as_deref() == Some("stress") {
        return stress::main(line);
    }
    if subcommand.as_deref() == Some("explain") {
        return explain::main(&line.rest[1..]);
    }
    let view = views::View::take(subcommand.as_deref(), &mut line)?;
    line.add_environment()?;
    let mut options = Options::default();
    options.parse(line.flag_words().chain(line.rest.iter().cloned()))?;
    settle(&mut options, true)?;
    match &options.request {
        _ if subcommand.as_deref() == Some("java-home") => launch::java_home::main(&options)?,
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
                view.map_or(Ok(()), views::View::open)?;
                match launch::launch(options, &line, jdk)? {}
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

/// Makes the settings final, and prints what the flags have to say.
fn settle(options: &mut Options, stdout_is_free: bool) -> Result<(), FlagError> {
    options.resolve()?;
    for notice in &options.notices {
        emit(false, &format!("tenure: {notice}\n"));
    }
    if options.settings.print_flags_final {
        emit(stdout_is_free, &options.final_flags());
    }
    Ok(())
}

/// Prints `text`. A reader that has gone away, as in `tenure --help | head`, is no error.
fn emit(on_stdout: bool, text: &str) {
    let text = launch::text::restore(text);
    let _ = if on_stdout { io::stdout().write_all(text.as_bytes()) } else { io::stderr().write_all(text.as_bytes()) };
}
