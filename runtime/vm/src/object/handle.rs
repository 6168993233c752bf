//! References that stay right when their object moves.

use std::ffi::c_void;

use tenure_gc::{Address, Global, ObjRef, Slot, Strength};

use super::RawObject;
use crate::{Class, Thread};

/// A reference, never null, that survives collections: the address of a root.
///
/// It is valid on the thread that made it until the innermost [`Thread::scope`] or native method around its making
/// ends. A JNI local reference is the same thing.
#[derive(Clone, Copy)]
pub struct Handle(Slot);

impl Handle {
    /// The handle that is `slot` itself, or `None` if that holds null.
    #[inline(always)]
    pub(crate) fn in_slot(slot: Slot) -> Option<Self> {
        slot.load().map(|_| Self(slot))
    }

    /// The address of the root.
    #[inline]
    pub fn as_ptr(self) -> *mut c_void {
        self.0.address().as_ptr()
    }

    /// The handle whose root is at `pointer`, or `None` if the pointer or the root is null.
    ///
    /// # Safety
    /// `pointer` is null, or the address of a valid handle or of a [`Global`]. The root stays set while the result is
    /// in use, and the thread is not in native code.
    pub unsafe fn from_ptr(pointer: *mut c_void) -> Option<Self> {
        // SAFETY: the caller's promise.
        if pointer.is_null() { None } else { Self::in_slot(unsafe { Slot::at(Address::from_ptr(pointer)) }) }
    }

    /// The object, until the next safepoint.
    #[inline(always)]
    pub fn raw(self) -> ObjRef {
        self.0.load().expect("a handle is used only within its scope")
    }
}

impl Thread {
    /// A handle to `object` in the current scope.
    #[inline]
    pub fn handle(&self, object: ObjRef) -> Handle {
        // SAFETY: the rule on `Handle` keeps it from being used once its scope has ended.
        Handle(unsafe { self.mutator().push_local(Some(object)) })
    }

    /// Runs `work`, and releases the handles that it made. The result must hold none of them.
    #[inline]
    pub fn scope<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.mutator().mark_locals();
        let result = work(self);
        self.mutator().truncate_locals(mark);
        result
    }

    /// Releases one handle before its scope ends.
    pub fn release(&self, handle: Handle) {
        self.mutator().release_local(handle.0);
    }

    /// A root for `object` that belongs to no thread or scope.
    pub fn new_global(&self, object: Handle, strength: Strength) -> Global {
        self.mutator().new_global(Some(object.raw()), strength)
    }

    /// A handle to the object of `global`, unless that has been cleared.
    pub fn upgrade(&self, global: &Global) -> Option<Handle> {
        // SAFETY: this thread is running, and roots the reference at once.
        unsafe { global.load() }.map(|object| self.handle(object))
    }

    /// Java's `==`.
    pub fn same(&self, first: Option<Handle>, second: Option<Handle>) -> bool {
        first.map(Handle::raw) == second.map(Handle::raw)
    }

    /// The class of `object`.
    #[inline]
    pub fn class_of(&self, object: Handle) -> &'static Class {
        object.raw().class()
    }

    /// What `System.identityHashCode` gives.
    pub fn identity_hash(&self, object: Handle) -> i32 {
        self.mutator().identity_hash(object.raw()) as i32
    }
}
