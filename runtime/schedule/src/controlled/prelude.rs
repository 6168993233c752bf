//! The part of a program that runs once, ahead of the session. What it prints must not mix with the report.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};

const STREAMS: [i32; 2] = [libc::STDOUT_FILENO, libc::STDERR_FILENO];

pub(super) struct Prelude {
    output: File,
    originals: [OwnedFd; 2],
}

fn redirect(targets: [&dyn AsRawFd; 2]) {
    for (target, stream) in targets.into_iter().zip(STREAMS) {
        // SAFETY: the target is open, and a standard stream is replaced, not closed.
        unsafe { libc::dup2(target.as_raw_fd(), stream) };
    }
}

impl Prelude {
    /// Sends standard output and standard error to a file.
    pub fn begin() -> io::Result<Self> {
        let originals = [io::stdout().as_fd().try_clone_to_owned()?, io::stderr().as_fd().try_clone_to_owned()?];
        let output = tempfile::tempfile()?;
        redirect([&output, &output]);
        Ok(Self { output, originals })
    }

    /// Gives the two streams back, and returns what was printed.
    pub fn end(mut self) -> String {
        redirect([&self.originals[0], &self.originals[1]]);
        let mut bytes = Vec::new();
        let _ = self.output.rewind().and_then(|()| self.output.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
