//! Monitors, sleep, parking and interrupts, with the exceptions that Java gives them.

use std::time::Duration;

use tenure_gc::{Mutator, ObjRef};
use tenure_threads::{NotOwner, Wake};

use super::{THREAD, ThreadRecord};
use crate::object::RawObject;
use crate::schedule::Blocking;
use crate::{Exception, Handle, Java, KnownField, Thread};

/// The interrupt flag itself. Java code sets it, and then has the VM wake the thread.
static INTERRUPTED: KnownField<bool> = KnownField::new(THREAD, "interrupted");

fn is_interrupted(record: &ThreadRecord, _running: &Mutator) -> bool {
    // SAFETY: the thread is running, and the object is a `java.lang.Thread`.
    unsafe {
        let object = record.object.get().and_then(|global| global.load());
        object.is_some_and(|object| object.place(INTERRUPTED.field().offset()).load_ordered::<u8>(true) != 0)
    }
}

impl Thread {
    /// Enters the monitor of `object` if that needs no safepoint.
    #[inline(always)]
    pub(crate) fn try_lock(&mut self, object: ObjRef) -> bool {
        self.local.try_enter(&self.mutator, object)
    }

    /// Leaves the monitor of `object` if no thread needs waking.
    #[inline(always)]
    pub(crate) fn try_unlock(&mut self, object: ObjRef) -> bool {
        self.local.try_exit(&self.mutator, object)
    }

    /// Enters the monitor of `object`.
    pub fn lock(&mut self, object: Handle) {
        self.may_block(Blocking::Monitor);
        self.local.enter(&mut self.mutator, object.raw());
    }

    /// Leaves the monitor of `object`.
    pub fn unlock(&mut self, object: Handle) -> Java<()> {
        let outcome = self.local.exit(&self.mutator, object.raw());
        self.require_owner(outcome)
    }

    /// Runs `work` inside the monitor of `object`.
    pub fn synchronized<R>(&mut self, object: Handle, work: impl FnOnce(&mut Self) -> Java<R>) -> Java<R> {
        self.lock(object);
        let result = work(self);
        self.unlock(object).and(result)
    }

    /// `Thread.holdsLock`.
    pub fn holds_lock(&mut self, object: Handle) -> bool {
        self.local.holds(&self.mutator, object.raw())
    }

    /// `Object.wait`.
    pub fn wait(&mut self, object: Handle, timeout: Option<Duration>) -> Java<()> {
        self.may_block(Blocking::Wait);
        let outcome = self.local.wait(&mut self.mutator, object.raw(), timeout, |m| is_interrupted(&self.record, m));
        match self.require_owner(outcome)? {
            Wake::Interrupted => self.throw_interrupted(None),
            _ => Ok(()),
        }
    }

    /// `Object.notify`, or `notifyAll`, unless that would throw.
    #[inline]
    pub(crate) fn try_notify(&mut self, object: ObjRef, all: bool) -> Option<()> {
        if all { self.local.notify_all(&self.mutator, object) } else { self.local.notify(&self.mutator, object) }.ok()
    }

    /// `Object.notify`.
    pub fn notify(&mut self, object: Handle) -> Java<()> {
        let outcome = self.local.notify(&self.mutator, object.raw());
        self.require_owner(outcome)
    }

    /// `Object.notifyAll`.
    pub fn notify_all(&mut self, object: Handle) -> Java<()> {
        let outcome = self.local.notify_all(&self.mutator, object.raw());
        self.require_owner(outcome)
    }

    /// `Thread.sleep`.
    pub fn sleep(&mut self, duration: Duration) -> Java<()> {
        self.may_block(Blocking::Sleep);
        match self.local.sleep(&mut self.mutator, duration, |m| is_interrupted(&self.record, m)) {
            Wake::Interrupted => self.throw_interrupted(Some("sleep interrupted")),
            _ => Ok(()),
        }
    }

    /// `LockSupport.park`.
    pub fn park(&mut self, timeout: Option<Duration>) {
        self.may_block(Blocking::Park);
        self.local.park(&mut self.mutator, timeout, |m| is_interrupted(&self.record, m));
    }

    fn require_owner<T>(&mut self, outcome: Result<T, NotOwner>) -> Java<T> {
        outcome.map_err(|NotOwner| self.throw(Exception::IllegalMonitorState, "current thread is not owner"))
    }

    fn throw_interrupted(&mut self, message: Option<&str>) -> Java<()> {
        self.object().inspect(|&object| self.set(object, &INTERRUPTED, false));
        Err(self.throw_new(|thread| thread.new_exception(Exception::Interrupted, message)))
    }
}
