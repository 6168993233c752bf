//! `InternalError` for an access through `Unsafe` that faults, as one does past the end of a mapped file.
//!
//! The signal's handler skips the instruction, marks the thread and makes its next poll due. The error is thrown where one
//! can be: at once if an intrinsic made the access, and after compiled code at the next call, native method or loop.
//! Compiled code has no check for this, so until then it computes with whatever the skipped load has left.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence};

use crate::compiled::CodeIndex;
use crate::{Exception, Java, Thread};

/// Only the thread and its signal handlers use this, so Relaxed will do.
#[derive(Default)]
pub(crate) struct AccessFaults {
    is_accessing: AtomicBool,
    has_faulted: AtomicBool,
}

impl Thread {
    /// Runs `access`, whose instructions can each be skipped. There is no result if an error is due.
    #[inline(always)]
    pub(crate) fn fallibly<R>(&self, access: impl FnOnce() -> R) -> Option<R> {
        self.faults.is_accessing.store(true, Relaxed);
        compiler_fence(SeqCst);
        // The compiler must not put a load off until its result is used.
        let result = std::hint::black_box(access());
        compiler_fence(SeqCst);
        self.faults.is_accessing.store(false, Relaxed);
        (!self.has_faulted()).then_some(result)
    }

    /// For a signal's handler: whether the instruction at `pc`, which has faulted on this thread, is an access for Java. If it
    /// is, the handler must skip it, and the thread throws.
    pub fn absorb_fault(&self, pc: usize) -> bool {
        let is_access = self.faults.is_accessing.load(Relaxed) || CodeIndex::covers(pc);
        if is_access {
            self.faults.has_faulted.store(true, Relaxed);
            self.mutator().request_poll();
        }
        is_access
    }

    #[inline(always)]
    pub(crate) fn has_faulted(&self) -> bool {
        self.faults.has_faulted.load(Relaxed)
    }

    /// Throws the error, if one is due.
    #[inline(always)]
    pub(crate) fn check_faults(&mut self) -> Java<()> {
        if self.has_faulted() { Err(self.throw_fault()) } else { Ok(()) }
    }

    #[cold]
    fn throw_fault(&mut self) -> crate::Throw {
        self.faults.has_faulted.store(false, Relaxed);
        self.throw(Exception::Internal, "a fault occurred in an unsafe memory access operation")
    }
}
