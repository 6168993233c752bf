//! The `tenure` command: its flags and subcommands.

pub mod flags;
mod stress;

use std::io::{self, Write};
use std::process::ExitCode;

use flags::{FlagError, Options, Request};

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        emit(error.goes_to_stdout(), &format!("{error}\n"));
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, FlagError> {
    let arguments = std::env::args_os().skip(1).map(|argument| {
        argument.into_string().map_err(|argument| FlagError::Usage(format!("{argument:?} is not valid UTF-8")))
    });
    let mut options = Options::default();
    let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
    options.parse(arguments.clone())?;
    // With a class path, `stress` is the name of a class.
    if options.request == Some(Request::Class("stress".into())) && options.class_path.is_none() {
        let leading_flags = &arguments[..arguments.len() - options.arguments.len() - 1];
        return stress::main(leading_flags, &options.arguments);
    }
    settle(&mut options, true)?;
    match options.request.clone() {
        Some(Request::Help) => emit(true, &flags::help()),
        Some(Request::Version { on_stdout }) => emit(on_stdout, concat!("tenure ", env!("CARGO_PKG_VERSION"), "\n")),
        Some(Request::Class(name)) => return Err(FlagError::Usage(format!("cannot run {name}: no Java engine"))),
        Some(Request::Jar(jar)) => return Err(FlagError::Usage(format!("cannot run {jar:?}: no Java engine"))),
        None => {
            emit(false, &flags::help());
            return Ok(ExitCode::FAILURE);
        }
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
    let _ = if on_stdout { io::stdout().write_all(text.as_bytes()) } else { io::stderr().write_all(text.as_bytes()) };
}
