//! A run has a process group of its own, which the terminal's signals miss. So the session takes it along when it dies.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use libc::{SIG_DFL, SIGHUP, SIGINT, SIGQUIT, SIGTERM, c_int};

use crate::kernel;

/// The group of the run that is under way, or zero. Relaxed: it publishes nothing else.
static GROUP: AtomicI32 = AtomicI32::new(0);
/// The signal that is ending the process, or zero. Relaxed: the kernel orders it, from the kill to the wait that sees the death.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// While this lives, a signal that ends the process first kills the run. It holds the signals that it has taken over.
pub(super) struct Interruption(Vec<c_int>);

impl Interruption {
    /// A signal that is ignored, as under `nohup`, stays so.
    pub fn catch() -> Self {
        // SAFETY: the structure is plain data, and the handler makes only calls that are safe in one.
        let take_over = |&signal: &c_int| unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action);
            action.sa_sigaction == SIG_DFL && libc::signal(signal, die as extern "C" fn(c_int) as usize) == SIG_DFL
        };
        Self([SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(take_over).collect())
    }

    /// The leader of `group` must not be reaped before this is dropped.
    pub fn kills(&self, group: i32) {
        GROUP.store(group, Relaxed);
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        GROUP.store(0, Relaxed);
        for &signal in &self.0 {
            // SAFETY: that is what the signal did before.
            unsafe { libc::signal(signal, SIG_DFL) };
        }
        // The handler may be on another thread, and slow. The run that it has killed must not be reported as a failure.
        if let signal @ 1.. = CAUGHT.load(Relaxed) {
            // SAFETY: it has no preconditions.
            unsafe { libc::raise(signal) };
        }
    }
}

extern "C" fn die(signal: c_int) {
    CAUGHT.store(signal, Relaxed);
    if let group @ 1.. = GROUP.load(Relaxed) {
        kernel::kill(-group);
    }
    // SAFETY: both may be called in a handler. The signal is delivered as this returns.
    unsafe {
        libc::signal(signal, SIG_DFL);
        libc::raise(signal);
    }
}
