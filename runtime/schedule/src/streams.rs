//! The standard streams: sending them elsewhere, and keeping the end of what a program prints.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::FileExt;
use std::time::Duration;

/// How much of the end of the output is kept.
const KEPT: usize = 1 << 20;
/// How often [`Capture::trim`] is called while a program runs.
pub(crate) const TRIM_EVERY: Duration = Duration::from_millis(20);

fn replace(stream: RawFd, target: impl AsFd) {
    // SAFETY: the target is open, and a standard stream is replaced, not closed.
    unsafe { libc::dup2(target.as_fd().as_raw_fd(), stream) };
}

/// A standard stream as it was. Dropping this brings it back.
pub(crate) struct Saved {
    stream: RawFd,
    original: OwnedFd,
}

impl Saved {
    pub fn of(stream: impl AsFd) -> io::Result<Self> {
        Ok(Self { stream: stream.as_fd().as_raw_fd(), original: stream.as_fd().try_clone_to_owned()? })
    }
}

impl Drop for Saved {
    fn drop(&mut self) {
        replace(self.stream, &self.original);
    }
}

/// Sends standard output to standard error for a while.
pub(crate) fn reserve_stdout() -> io::Result<Saved> {
    Saved::of(io::stdout()).inspect(|_| replace(libc::STDOUT_FILENO, io::stderr()))
}

/// An empty input, and a file for the output. A pipe could fill, and a thread that waited for it would leave the schedule.
pub(crate) struct Capture {
    input: File,
    output: File,
}

impl Capture {
    pub fn new() -> io::Result<Self> {
        Ok(Self { input: File::open("/dev/null")?, output: tempfile::tempfile()? })
    }

    /// Makes these the process's three standard streams.
    pub fn install(&self) {
        replace(libc::STDIN_FILENO, &self.input);
        replace(libc::STDOUT_FILENO, &self.output);
        replace(libc::STDERR_FILENO, &self.output);
    }

    /// Where the part that is kept begins.
    fn start(&self) -> u64 {
        self.output.metadata().map_or(0, |file| file.len().saturating_sub(KEPT as u64))
    }

    /// Frees the storage of all but the part that is kept. Writers do not notice.
    pub fn trim(&self) {
        const MODE: i32 = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        if let start @ 1.. = self.start() {
            // SAFETY: the file is open, and nothing maps it.
            unsafe { libc::fallocate(self.output.as_raw_fd(), MODE, 0, start as libc::off_t) };
        }
    }

    /// The end of what has been printed.
    pub fn tail(&self) -> io::Result<String> {
        let length = self.output.metadata()?.len();
        let mut bytes = vec![0; length.min(KEPT as u64) as usize];
        let start = length - bytes.len() as u64;
        self.output.read_exact_at(&mut bytes, start)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The part that is kept of one output after another.
pub(crate) fn joined(first: &str, second: &str) -> String {
    let cut = (first.len() + second.len()).saturating_sub(KEPT);
    let start = (cut..first.len()).find(|&at| first.is_char_boundary(at)).unwrap_or(first.len());
    [&first[start..], second].concat()
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn only_the_end_of_the_output_takes_room() {
        let mut capture = Capture::new().unwrap();
        let text = "x".repeat(4 * KEPT) + "end";
        capture.output.write_all(text.as_bytes()).unwrap();
        capture.trim();
        assert!(capture.output.metadata().unwrap().blocks() * 512 < 4 * KEPT as u64);
        assert!(capture.tail().unwrap() == text[text.len() - KEPT..]);
        assert!(joined(&text[..KEPT], "end") == text[text.len() - KEPT..]);
    }
}
