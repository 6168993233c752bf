//! `StackOverflowError` and `OutOfMemoryError`, which must be thrown with no stack or no heap to spare.
//!
//! Neither runs a constructor. An `OutOfMemoryError` is taken from a small reserve that has room for a stack trace, and
//! that is topped up whenever the heap has room again. While the reserve is empty, one shared error with no trace serves.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenure_classfile::Utf8;
use tenure_gc::{Global, Strength};

use super::exceptions::MESSAGE;
use crate::{Exception, Handle, Java, Thread, Throw, vm};

const RESERVED_ERRORS: usize = 4;
const RESERVED_FRAMES: usize = 64;
/// How much of the reserve for C the VM's own short recursions may take.
const NATIVE_OVERDRAFT: usize = 32 << 10;

/// What has run out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// The heap.
    Heap,
    /// Metaspace.
    Metaspace,
    /// The 22 bits of a header that name the class.
    ClassIndices,
    /// The range of an array's length.
    ArrayLength,
}

impl Shortage {
    const ALL: [Self; 4] = [Self::Heap, Self::Metaspace, Self::ClassIndices, Self::ArrayLength];

    /// The error's message.
    pub fn message(self) -> &'static str {
        match self {
            Self::Heap => "Java heap space",
            Self::Metaspace => "Metaspace",
            Self::ClassIndices => "Compressed class space",
            Self::ArrayLength => "Requested array size exceeds VM limit",
        }
    }
}

#[derive(Default)]
pub(crate) struct ErrorReserve {
    /// The traceless error of each [`Shortage`].
    shared: Mutex<Vec<Global>>,
    spare: Mutex<Vec<Global>>,
}

impl Thread {
    /// Initialises the two error classes and fills the reserve. Booting calls it as soon as `Throwable` can be used.
    pub fn prepare_for_exhaustion(&mut self) -> Java<()> {
        let overflow = Exception::StackOverflow.class().get(self)?;
        self.initialize(overflow)?;
        for shortage in Shortage::ALL {
            let error = self.blank_error(Exception::OutOfMemory)?;
            let message = self.intern_utf8(Utf8::new(shortage.message().as_bytes()))?;
            self.set(error, &MESSAGE, Some(message));
            vm().errors.shared.lock().push(self.new_global(error, Strength::Strong));
        }
        self.top_up_errors()
    }

    fn blank_error(&mut self, exception: Exception) -> Java<Handle> {
        let class = exception.class().get(self)?;
        self.initialize(class)?;
        self.allocate(class)
    }

    fn top_up_errors(&mut self) -> Java<()> {
        while vm().errors.spare.lock().len() < RESERVED_ERRORS {
            let error = self.blank_error(Exception::OutOfMemory)?;
            self.reserve_stack_trace(error, RESERVED_FRAMES)?;
            vm().errors.spare.lock().push(self.new_global(error, Strength::Strong));
        }
        Ok(())
    }

    /// Refills the reserve if the heap has room to spare.
    pub(crate) fn replenish_errors(&mut self) {
        let errors = &vm().errors;
        let wanted = errors.spare.lock().len() < RESERVED_ERRORS && errors.shared.lock().len() == Shortage::ALL.len();
        let has_room = || {
            let old = vm().heap().usage().old;
            old.used < old.max - old.max / 8
        };
        if wanted && !self.refilling_errors && self.pending().is_none() && has_room() {
            self.refilling_errors = true;
            self.scope(|thread| thread.top_up_errors().unwrap_or_else(|throw| thread.discard(throw)));
            self.refilling_errors = false;
        }
    }

    /// Throws `OutOfMemoryError`.
    #[cold]
    pub fn throw_out_of_memory(&mut self, shortage: Shortage) -> Throw {
        // A failure to refill the reserve is not the program's, and is thrown away.
        if !self.refilling_errors {
            vm().host.out_of_memory(self, shortage);
            self.replenish_errors();
            self.clear_caches();
        }
        let errors = &vm().errors;
        let shared = errors.shared.lock().get(shortage as usize).and_then(|global| self.upgrade(global));
        let Some(shared) = shared else { vm().host.abort_boot(shortage) };
        let spare = errors.spare.lock().pop_if(|_| !self.refilling_errors);
        let Some(error) = spare.and_then(|global| self.upgrade(&global)) else { return self.throw_object(shared) };
        self.set(error, &MESSAGE, self.get(shared, &MESSAGE));
        self.fill_reserved_stack_trace(error);
        self.throw_object(error)
    }

    /// How many frames it had at a recent overflow of its stack, if there has been one.
    pub fn overflow_depth(&self) -> Option<usize> {
        self.overflow.map(|(_, depth)| depth)
    }

    /// The size of each of its two stacks.
    pub fn stack_size(&self) -> tenure_alloc::Bytes {
        self.bounds.vm.end - self.bounds.vm.start
    }

    /// Throws `StackOverflowError`.
    #[cold]
    pub fn throw_stack_overflow(&mut self) -> Throw {
        // A program that catches the error at the top of its stack and tries again must not pay for each count.
        if self.overflow.is_none_or(|(counted, _)| counted.elapsed() > Duration::from_millis(50)) {
            let depth = self.frames().count();
            self.overflow = Some((Instant::now(), depth));
        }
        self.clear_caches();
        self.throw_new(|thread| {
            let error = thread.blank_error(Exception::StackOverflow)?;
            thread.fill_in_stack_trace(error).map(|()| error)
        })
    }

    /// Throws `StackOverflowError` if only the reserve for C is left of the native stack.
    #[inline]
    pub fn check_native_stack(&mut self) -> Java<()> {
        self.check_native_limit(self.bounds.native.start.0)
    }

    /// The same check for a step that should not fail once [`check_native_stack`](Self::check_native_stack) has let the
    /// whole begin. It fails only for an absurdly deep recursion.
    pub(crate) fn check_native_reserve(&mut self) -> Java<()> {
        self.check_native_limit(self.bounds.native.start.0 - NATIVE_OVERDRAFT)
    }

    /// How many bytes of the native stack are left, besides the reserve for C.
    pub(crate) fn native_stack_left(&self) -> usize {
        let marker = 0u8;
        (&raw const marker as usize).saturating_sub(self.bounds.native.start.0)
    }

    #[inline(always)]
    fn check_native_limit(&mut self, limit: usize) -> Java<()> {
        let marker = 0u8;
        if (&raw const marker as usize) < limit { Err(self.throw_stack_overflow()) } else { Ok(()) }
    }
}
