//! A process for each run.

use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::ops::ControlFlow::{self, Break, Continue};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use parking_lot::Mutex;

use super::interruption::Interruption;
use crate::outcome::{Failure, Kind, Outcome};
use crate::stopwatch::Stopwatch;
use crate::streams::{Capture, TRIM_EVERY};
use crate::{diagnosis, kernel};

/// A run reports its own timeout. One that cannot even do that is killed this much later.
const GRACE: Duration = Duration::from_secs(10);

/// A run, as its own process sees it.
pub(crate) struct Run {
    pub seed: u64,
    report: Mutex<PipeWriter>,
}

impl Run {
    /// Tells the session, and ends the process. Of threads that race, the first decides.
    pub fn finish(&self, outcome: &Outcome) -> ! {
        let mut report = self.report.lock();
        let _ = serde_json::to_vec(outcome).map(|bytes| report.write_all(&bytes));
        // SAFETY: neither has preconditions. Exit handlers are the session's, so they must not run.
        unsafe {
            libc::fflush(std::ptr::null_mut());
            libc::_exit(0)
        }
    }
}

/// The positions of the files that are open. A run shares them with the session, so each is given them anew.
pub(super) struct FilePositions(Vec<(i32, i64)>);

impl FilePositions {
    pub fn of_process() -> Self {
        let names =
            Vec::from_iter(std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().map(|it| it.file_name()));
        let descriptors =
            names.iter().filter_map(|name| name.to_str()?.parse().ok()).filter(|&it| it > libc::STDERR_FILENO);
        // SAFETY: it only asks, and fails for what is not a file or no longer open.
        let positions =
            descriptors.map(|descriptor| (descriptor, unsafe { libc::lseek(descriptor, 0, libc::SEEK_CUR) }));
        Self(positions.filter(|&(_, position)| position >= 0).collect())
    }

    pub fn restore(&self) {
        for &(descriptor, position) in &self.0 {
            // SAFETY: the session closes none of these.
            unsafe { libc::lseek(descriptor, position, libc::SEEK_SET) };
        }
    }
}

/// Forks. The new process breaks with its [`Run`]. This one waits for the outcome, and calls `tick` meanwhile.
///
/// No other thread may hold a lock, since the new process has only the caller.
pub(super) fn fork(seed: u64, patience: Duration, mut tick: impl FnMut()) -> io::Result<ControlFlow<Run, Outcome>> {
    let ((reader, writer), capture, interruption) = (io::pipe()?, Capture::new()?, Interruption::catch());
    let session = std::process::id() as i32;
    // SAFETY: the rule above.
    let child = unsafe {
        let child = libc::fork();
        if child == 0 {
            // In a group of its own, the run can be killed with whatever it has started.
            libc::setpgid(0, 0);
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            if libc::getppid() != session {
                libc::_exit(1);
            }
            capture.install();
            return Ok(Break(Run { seed, report: Mutex::new(writer) }));
        }
        child
    };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    drop(writer);
    interruption.kills(child);
    let report = receive(reader, patience.saturating_add(GRACE), &mut || {
        capture.trim();
        tick();
    });
    let status = reap(child, !matches!(report, Ok(Some(_))), interruption);
    let mut outcome = match report? {
        Some(bytes) => serde_json::from_slice(&bytes).unwrap_or_else(|_| failed(sudden_end(status))),
        None => failed(Some(diagnosis::overdue(patience))),
    };
    outcome.output = capture.tail()?;
    Ok(Continue(outcome))
}

fn failed(failure: Option<Failure>) -> Outcome {
    Outcome { failure, ..Outcome::default() }
}

/// The failure of a process that ended with no report.
fn sudden_end(status: ExitStatus) -> Option<Failure> {
    match status.code() {
        Some(code) => Failure::of_exit(code),
        None => Some(Failure::new(Kind::Crash, format!("the process died of {}", status.to_string().replace(':', "")))),
    }
}

/// All that the run writes, unless it is still going after `limit`.
fn receive(mut reader: PipeReader, limit: Duration, tick: &mut impl FnMut()) -> io::Result<Option<Vec<u8>>> {
    let (mut stopwatch, mut bytes, mut buffer) = (Stopwatch::start(), Vec::new(), [0; 1 << 14]);
    loop {
        tick();
        let mut wanted = libc::pollfd { fd: reader.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: it is given one valid entry.
        if unsafe { libc::poll(&mut wanted, 1, TRIM_EVERY.as_millis() as i32) } > 0 {
            match reader.read(&mut buffer)? {
                0 => return Ok(Some(bytes)),
                count => bytes.extend_from_slice(&buffer[..count]),
            }
        } else if stopwatch.read() > limit {
            return Ok(None);
        }
    }
}

/// Waits for the run to end, or with `kill` ends it, and kills what it leaves behind.
fn reap(child: i32, kill: bool, interruption: Interruption) -> ExitStatus {
    let mut status = 0;
    // SAFETY: the pointers are valid. The run is not reaped until its group has been signalled, so the id is still its own.
    unsafe {
        if kill {
            kernel::kill(child);
        }
        libc::waitid(libc::P_PID, child as libc::id_t, &mut std::mem::zeroed(), libc::WEXITED | libc::WNOWAIT);
        kernel::kill(-child);
        drop(interruption);
        libc::waitpid(child, &mut status, 0);
    }
    ExitStatus::from_raw(status)
}
