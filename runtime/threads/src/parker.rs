//! The one place where a thread sleeps.
//!
//! A signal stays raised until the thread takes it, so one that comes before the sleep is not lost. A sleep names the
//! signals that end it and leaves the others raised: waiting for a monitor does not use up the permit of `unpark`.

use std::fmt::Debug;
use std::sync::OnceLock;
use std::time::Instant;

use tenure_alloc::sync::{Condvar, Mutex};

bitflags::bitflags! {
    /// Reasons to wake a thread.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Signals: u8 {
        /// The permit of `park`.
        const PERMIT = 1;
        /// The thread's interrupt flag may have been set.
        const INTERRUPT = 2;
        /// The thread was taken off a monitor's queue of entrants, and should try for the lock.
        const TURN = 4;
    }
}

/// Stands in for the OS in one thread's sleeps, with a clock of its own.
pub trait Pacer: Debug + Send + Sync {
    /// The time by that clock.
    fn now(&self) -> Instant;

    /// Sleeps until [`wake`](Self::wake), which may have come already, or for no reason. Returns `false` once the
    /// deadline has passed.
    fn sleep(&self, deadline: Option<Instant>) -> bool;

    /// Ends the thread's sleep, or else its next one. Any thread may call it.
    fn wake(&self);
}

#[derive(Debug, Default)]
pub(crate) struct Parker {
    pub(crate) pacer: OnceLock<Box<dyn Pacer>>,
    raised: Mutex<Signals>,
    changed: Condvar,
}

impl Parker {
    /// Raises `signal`. What the caller wrote before is visible to the thread that takes it.
    pub(crate) fn raise(&self, signal: Signals) {
        self.raised.lock().insert(signal);
        self.changed.notify_one();
        self.pacer.get().inspect(|pacer| pacer.wake());
    }

    /// The time by the clock that deadlines refer to.
    pub(crate) fn now(&self) -> Instant {
        self.pacer.get().map_or_else(Instant::now, |pacer| pacer.now())
    }

    /// Takes those of `wanted` that are raised now.
    pub(crate) fn take(&self, wanted: Signals) -> Signals {
        take(&mut self.raised.lock(), wanted)
    }

    /// Sleeps until one of `wanted` is raised, and takes those that are. There are none if the deadline came first.
    pub(crate) fn wait(&self, wanted: Signals, deadline: Option<Instant>) -> Signals {
        if let Some(pacer) = self.pacer.get() {
            while !self.raised.lock().intersects(wanted) && pacer.sleep(deadline) {}
            return self.take(wanted);
        }
        let mut raised = self.raised.lock();
        while !raised.intersects(wanted) {
            match deadline {
                None => self.changed.wait(&mut raised),
                Some(deadline) if self.changed.wait_until(&mut raised, deadline).timed_out() => break,
                Some(_) => {}
            }
        }
        take(&mut raised, wanted)
    }
}

fn take(raised: &mut Signals, wanted: Signals) -> Signals {
    let taken = *raised & wanted;
    raised.remove(wanted);
    taken
}
