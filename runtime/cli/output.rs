//! What the command itself prints.

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;

use crate::text;

/// Prints `text`. A reader that has gone away, as in `tenure --help | head`, is no error.
pub fn emit(on_stdout: bool, text: &str) {
    let text = text::restore(text);
    let _ = if on_stdout { io::stdout().write_all(text.as_bytes()) } else { io::stderr().write_all(text.as_bytes()) };
}
