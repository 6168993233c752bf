//! A thread's own side: parking and sleeping here, monitors in [`monitor`](crate::monitor).
//!
//! No interrupt is lost. The interrupter sets the flag and then raises a signal. The waiter reads the flag and then
//! sleeps unless the signal is raised, and reads the flag again each time that it takes the signal.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::parker::Signals;
use crate::{Host, Monitors, ThreadHandle, ThreadState};

/// Why a wait ended. None ends for no reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wake {
    /// The thread was notified or unparked.
    Signalled,
    /// The time ran out.
    TimedOut,
    /// The interrupt flag is set.
    Interrupted,
}

/// What only the thread itself may do. Every method takes the mutator that it was attached to.
///
/// A wait takes `interrupted`, which reads the thread's interrupt flag and must not clear it. A timeout of `None`
/// means none, and a timeout of zero has already run out.
#[derive(Debug)]
pub struct LocalThread {
    pub(crate) handle: ThreadHandle,
    pub(crate) monitors: Arc<Monitors>,
    host_id: u64,
}

impl LocalThread {
    /// Makes the thread that `host` belongs to the one that `handle` stands for.
    ///
    /// # Panics
    /// If `handle` already stands for a thread.
    pub fn attach(host: &impl Host, monitors: Arc<Monitors>, handle: ThreadHandle) -> Self {
        assert!(!handle.0.claimed.swap(true, Relaxed), "the handle already stands for a thread");
        host.add_stack_roots(handle.0.clone());
        Self { handle, monitors, host_id: host.id() }
    }

    /// This thread as others see it.
    pub fn handle(&self) -> &ThreadHandle {
        &self.handle
    }

    /// Where its lock stack is, for compiled code. See [`jit`](crate::jit).
    pub fn lock_stack_address(&self) -> tenure_gc::Address {
        tenure_gc::Address::from_ptr(self.handle.0.locks.get())
    }

    /// Waits for the permit that [`ThreadHandle::unpark`] gives, and uses it up.
    pub fn park<H: Host>(&self, host: &mut H, timeout: Option<Duration>, interrupted: impl Fn(&H) -> bool) -> Wake {
        if !self.handle.0.parker.take(Signals::PERMIT).is_empty() {
            return Wake::Signalled;
        }
        let state = if timeout.is_some() { ThreadState::TimedParked } else { ThreadState::Parked };
        self.in_state(state, || self.wait_for(host, Signals::PERMIT, timeout, interrupted))
    }

    /// Waits until `duration` has passed or the thread is interrupted.
    pub fn sleep<H: Host>(&self, host: &mut H, duration: Duration, interrupted: impl Fn(&H) -> bool) -> Wake {
        self.in_state(ThreadState::Sleeping, || self.wait_for(host, Signals::empty(), Some(duration), interrupted))
    }

    #[inline]
    pub(crate) fn check_host(&self, host: &impl Host) {
        assert!(host.id() == self.host_id, "the thread was attached to another mutator");
    }

    fn in_state(&self, state: ThreadState, wait: impl FnOnce() -> Wake) -> Wake {
        self.handle.0.set_state(state);
        let wake = wait();
        self.handle.0.set_state(ThreadState::Running);
        wake
    }

    /// Sleeps in the blocking state until `signal` is raised, the time is up or the thread is interrupted.
    pub(crate) fn wait_for<H: Host>(
        &self,
        host: &mut H,
        signal: Signals,
        timeout: Option<Duration>,
        interrupted: impl Fn(&H) -> bool,
    ) -> Wake {
        // A deadline too far off to represent never comes.
        let deadline = timeout.and_then(|timeout| self.handle.0.parker.now().checked_add(timeout));
        while !interrupted(host) {
            match host.blocking(|| self.handle.0.parker.wait(signal | Signals::INTERRUPT, deadline)) {
                Signals::INTERRUPT => {}
                taken if taken.is_empty() => return Wake::TimedOut,
                _ => return Wake::Signalled,
            }
        }
        Wake::Interrupted
    }
}
