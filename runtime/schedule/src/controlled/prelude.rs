//! The part of a program that runs once, ahead of the session. It has the streams and the patience of a run.

use std::io;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::stopwatch::Stopwatch;
use crate::streams::{Capture, Saved, TRIM_EVERY};
use crate::{give_up, kernel};

pub(super) struct Prelude {
    capture: Arc<Capture>,
    /// Dropping it ends the `keeper`.
    goes_on: Sender<()>,
    /// The thread that trims the output and keeps the deadline. It gives the streams back as it ends.
    keeper: JoinHandle<()>,
    /// The children that the process had before the program began, such as a shell's `>(tee log)`.
    inherited: Vec<i32>,
}

impl Prelude {
    pub fn begin(patience: Duration) -> io::Result<Self> {
        let (input, output, errors) = (Saved::of(io::stdin())?, Saved::of(io::stdout())?, Saved::of(io::stderr())?);
        let (capture, (goes_on, ended)) = (Arc::new(Capture::new()?), mpsc::channel());
        capture.install();
        let kept = Arc::clone(&capture);
        let keeper = std::thread::Builder::new().spawn(move || {
            let (_streams, mut stopwatch) = ([input, output], Stopwatch::start());
            while ended.recv_timeout(TRIM_EVERY) == Err(RecvTimeoutError::Timeout) {
                kept.trim();
                if stopwatch.read() > patience {
                    drop(errors);
                    tenure_jdk::complain(kept.tail().unwrap_or_default());
                    give_up(format_args!(
                        "the program had started no thread after {} s, so --from-first-thread had nothing to test. \
                         If it only needs longer, raise --patience",
                        patience.as_secs_f64()
                    ));
                }
            }
        })?;
        Ok(Self { capture, goes_on, keeper, inherited: kernel::descendants(&[]) })
    }

    /// Kills the processes that the program has started, and says whether there were any.
    pub fn kill_subprocesses(&self) -> bool {
        let started = kernel::descendants(&self.inherited);
        started.iter().for_each(|&id| kernel::kill(id));
        !started.is_empty()
    }

    /// Gives the streams back, and returns the end of what was printed.
    pub fn end(self) -> String {
        drop(self.goes_on);
        let _ = self.keeper.join();
        self.capture.tail().unwrap_or_default()
    }
}
