//! What the protocols need from the heap. A [`Mutator`] provides it, and so does the stand-in of the loom models,
//! whose atomics cannot lie in mapped memory.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use tenure_alloc::sync::AtomicWord;
use tenure_gc::{Handle, Mutator, ObjRef, StackRoots};

use crate::LocalThread;

/// A thread's attachment to a heap. Whoever holds a reference to it is running.
pub trait Host {
    /// The type of an object's header.
    type Word: AtomicWord;

    /// A number that tells this attachment from all others.
    fn id(&self) -> u64;

    /// As [`ObjRef::header`].
    fn header(&self, object: ObjRef) -> &Self::Word;

    /// As [`Mutator::identity_hash`].
    fn identity_hash(&self, object: ObjRef) -> u32;

    /// As [`Mutator::blocking`].
    fn blocking<R>(&mut self, wait: impl FnOnce() -> R) -> R;

    /// As [`Mutator::add_stack_roots`].
    fn add_stack_roots(&self, roots: Arc<dyn StackRoots>);
}

impl Host for Mutator {
    type Word = AtomicU64;

    fn id(&self) -> u64 {
        Mutator::id(self).0
    }

    #[inline(always)]
    fn header(&self, object: ObjRef) -> &AtomicU64 {
        object.header()
    }

    fn identity_hash(&self, object: ObjRef) -> u32 {
        Mutator::identity_hash(self, object)
    }

    fn blocking<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        Mutator::blocking(self, wait)
    }

    fn add_stack_roots(&self, roots: Arc<dyn StackRoots>) {
        Mutator::add_stack_roots(self, roots);
    }
}

/// A way to name the object whose monitor is meant: a raw [`ObjRef`], or a checked [`Handle`].
pub trait Lockable<H>: Copy {
    /// Where the object is now.
    fn locate(self, host: &H, thread: &LocalThread) -> ObjRef;
}

impl<H> Lockable<H> for ObjRef {
    #[inline(always)]
    fn locate(self, _: &H, _: &LocalThread) -> ObjRef {
        self
    }
}

impl Lockable<Mutator> for Handle {
    #[inline]
    fn locate(self, mutator: &Mutator, thread: &LocalThread) -> ObjRef {
        thread.check_host(mutator);
        // SAFETY: the monitors use the reference at once, or keep it in a root of this same mutator.
        unsafe { mutator.get(self).raw() }
    }
}
