//! Entering, leaving, waiting on and notifying the monitor of a heap object.
//!
//! To enter: 1. take a free lock with one compare-and-swap, or find it in the lock stack; 2. spin for a bounded time;
//! 3. queue on the fat monitor, sleep until given a turn, and compete again from 2.
//!
//! A waiter keeps its records in the lock stack and gives up only the lock bits, so the depth needs no saving.

use std::hint::cold_path;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tenure_alloc::sync::{AtomicWord, bounded, spin_loop};
use tenure_gc::{ObjRef, header};

use crate::lock_stack::LockStack;
use crate::parker::Signals;
use crate::{Host, LocalThread, Lockable, ThreadState, Wake, lock_word};

/// How often a thread looks at a held lock before it sleeps.
const SPIN_ROUNDS: usize = bounded(4, 0);
/// The pauses before each look. Looking takes the lock's cache line from its holder, so it is done seldom.
const PAUSES_PER_ROUND: usize = 64;

/// The thread does not own the monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("current thread is not owner")]
pub struct NotOwner;

impl LocalThread {
    /// The lock stack. The reference to the host shows that the thread is running, and keeps it so.
    #[inline(always)]
    fn locks<'a>(&'a mut self, _running: &'a impl Host) -> &'a mut LockStack {
        // SAFETY: a running thread owns its lock stack (H1), and a handle has only one `LocalThread`.
        unsafe { &mut *self.handle.0.locks.get() }
    }

    /// Enters the monitor if it is free or was entered lately. It is never a safepoint. On `false`, use `enter`.
    #[inline(always)]
    pub fn try_enter<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> bool {
        let object = object.locate(host, self);
        let locks = self.locks(host);
        if locks.newest() == Some(object) {
            locks.push(object, false);
            return true;
        }
        // The record comes first, so that its loads overlap with the header's and do not wait for the atomic.
        locks.push(object, true);
        if lock_word::try_lock(host.header(object)) {
            return true;
        }
        locks.pop(object);
        let entered = locks.contains_nearby(object);
        if entered {
            locks.push(object, false);
        }
        entered
    }

    /// Leaves the monitor if it is the one last entered and no thread needs waking. On `false`, use `exit`.
    #[inline(always)]
    pub fn try_exit<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> bool {
        let object = object.locate(host, self);
        let locks = self.locks(host);
        let Some(outermost) = locks.pop(object) else { return false };
        let left = !outermost || lock_word::try_unlock(host.header(object));
        if !left {
            cold_path();
            locks.push(object, true);
        }
        left
    }

    /// Enters the monitor, blocking while another thread owns it. The object may move meanwhile.
    #[inline]
    pub fn enter<H: Host>(&mut self, host: &mut H, object: impl Lockable<H>) {
        let object = object.locate(host, self);
        if !self.try_enter(host, object) {
            self.enter_slow(host, object);
        }
    }

    #[cold]
    fn enter_slow(&mut self, host: &mut impl Host, mut object: ObjRef) {
        let outermost = !self.locks(host).contains(object);
        if outermost && !self.spin(|| lock_word::try_lock(host.header(object))) {
            self.set_blocker(host, object);
            object = self.compete(host, false);
        }
        self.locks(host).push(object, outermost);
    }

    /// Leaves the monitor once. Monitors may be left in any order. It is never a safepoint.
    #[inline]
    pub fn exit<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> Result<(), NotOwner> {
        let object = object.locate(host, self);
        if self.try_exit(host, object) { Ok(()) } else { self.exit_slow(host, object) }
    }

    #[cold]
    fn exit_slow(&mut self, host: &impl Host, object: ObjRef) -> Result<(), NotOwner> {
        let outermost = self.locks(host).remove(object).ok_or(NotOwner)?;
        if outermost && !lock_word::try_unlock(host.header(object)) {
            self.monitors.unlock(host, object, None);
        }
        Ok(())
    }

    /// Leaves every monitor, as a thread must before it detaches. It is never a safepoint.
    pub fn exit_all(&mut self, host: &impl Host) {
        self.check_host(host);
        while let Some(object) = self.locks(host).newest() {
            self.exit(host, object).expect("the object is in the lock stack");
        }
    }

    /// Whether this thread owns the monitor.
    pub fn holds<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> bool {
        self.owned(host, object).is_ok()
    }

    /// Gives up the monitor until notified, and returns once it is entered again to the same depth.
    ///
    /// A thread that is both notified and interrupted returns [`Wake::Signalled`], so no notification is lost.
    pub fn wait<H: Host>(
        &mut self,
        host: &mut H,
        object: impl Lockable<H>,
        timeout: Option<Duration>,
        interrupted: impl Fn(&H) -> bool,
    ) -> Result<Wake, NotOwner> {
        let object = self.owned(host, object)?;
        if interrupted(host) {
            return Ok(Wake::Interrupted);
        }
        self.set_blocker(host, object);
        self.handle.0.set_state(if timeout.is_some() { ThreadState::TimedWaiting } else { ThreadState::Waiting });
        self.monitors.unlock(host, object, Some(&self.handle));
        let mut wake = self.wait_for(host, Signals::TURN, timeout, interrupted);
        if wake != Wake::Signalled && !self.monitors.stop_waiting(host, self.blocker(), &self.handle) {
            self.await_turn(host);
            wake = Wake::Signalled;
        }
        self.compete(host, wake == Wake::Signalled);
        Ok(wake)
    }

    /// Notifies the thread that has waited longest, if there is one. It is never a safepoint.
    pub fn notify<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> Result<(), NotOwner> {
        self.notify_up_to(host, object, 1)
    }

    /// Notifies every waiting thread. It is never a safepoint.
    pub fn notify_all<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> Result<(), NotOwner> {
        self.notify_up_to(host, object, usize::MAX)
    }

    fn notify_up_to<H: Host>(&mut self, host: &H, object: impl Lockable<H>, count: usize) -> Result<(), NotOwner> {
        let object = self.owned(host, object)?;
        // A waiter gives the object a hash before it lets go of the lock, so without one there is no waiter.
        if header::hash(host.header(object).load(Relaxed)) != 0 {
            self.monitors.notify(host, object, count);
        }
        Ok(())
    }

    fn owned<H: Host>(&mut self, host: &H, object: impl Lockable<H>) -> Result<ObjRef, NotOwner> {
        let object = object.locate(host, self);
        (lock_word::is_locked(host.header(object)) && self.locks(host).contains(object))
            .then_some(object)
            .ok_or(NotOwner)
    }

    /// Takes the blocker's lock, sleeping as often as needed, and returns where the object is then.
    fn compete(&self, host: &mut impl Host, mut counted_as_blocked: bool) -> ObjRef {
        while !self.monitors.lock_or_queue(host, self.blocker(), &self.handle) {
            if !std::mem::replace(&mut counted_as_blocked, true) {
                self.handle.0.set_state(ThreadState::Blocked);
            }
            self.await_turn(host);
            // A successor must not take the lock as a thin one: it answers for the other entrants (F1).
            let header = host.header(self.blocker());
            let _ = !lock_word::is_locked(header) || self.spin(|| !lock_word::is_locked(header));
        }
        let object = self.blocker();
        self.handle.0.blocker().store(None);
        self.handle.0.set_state(ThreadState::Running);
        object
    }

    fn await_turn(&self, host: &mut impl Host) {
        host.blocking(|| self.handle.0.parker.wait(Signals::TURN, None));
    }

    /// Whether `done` comes true within the bounded spin.
    fn spin(&self, done: impl Fn() -> bool) -> bool {
        self.monitors.spinning_pays
            && std::iter::repeat_n(PAUSES_PER_ROUND, SPIN_ROUNDS).any(|pauses| {
                (0..pauses).for_each(|_| spin_loop());
                done()
            })
    }

    fn set_blocker(&self, host: &impl Host, object: ObjRef) {
        self.check_host(host);
        self.handle.0.blocker().store(Some(object));
    }

    fn blocker(&self) -> ObjRef {
        self.handle.0.blocker().load().expect("the blocker is set until the lock is taken")
    }
}
