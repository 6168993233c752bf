//! Runs the executable.

use std::process::Command;

/// The path of the executable under test.
pub const TENURE: &str = env!("CARGO_BIN_EXE_tenure");

/// The exit code, standard output and standard error of `command`. Death by a signal is code -1.
pub fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap_or(-1), text(output.stdout), text(output.stderr))
}

/// The outcome of `tenure` with the words of `line`.
pub fn tenure(line: &str) -> (i32, String, String) {
    outcome(Command::new(TENURE).args(line.split_whitespace()))
}
