//! `jobject`s. One is the address of a root, whose two low bits say whether it is local, global or weak.

use std::ffi::c_void;

use jni_sys::jobjectRefType::{self, JNIGlobalRefType, JNIInvalidRefType, JNILocalRefType, JNIWeakGlobalRefType};
use tenure_gc::{Address, Global, Strength};
use tenure_vm::{Handle, Thread};

use super::check;

const TAG_MASK: usize = 3;
const WEAK: usize = 1;
const GLOBAL: usize = 2;

/// A `jobject`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub(crate) struct Ref(usize);

impl Ref {
    /// The local reference that `handle` is.
    #[inline(always)]
    pub fn local(handle: Option<Handle>) -> Self {
        Self(handle.map_or(0, |handle| handle.as_ptr() as usize))
    }

    /// A new global reference, which is weak unless it is `Strong`.
    pub(super) fn global(thread: &Thread, object: Handle, strength: Strength) -> Self {
        let tag = if strength == Strength::Strong { GLOBAL } else { WEAK };
        let reference = Self(thread.new_global(object, strength).into_raw().0 | tag);
        check::remember_global(reference);
        reference
    }

    #[inline(always)]
    pub(super) fn from_bits(bits: u64) -> Self {
        Self(bits as usize)
    }

    #[inline(always)]
    pub(super) fn bits(self) -> u64 {
        self.0 as u64
    }

    pub(super) fn root(self) -> Address {
        Address(self.0 & !TAG_MASK)
    }

    pub(super) fn sort(self) -> jobjectRefType {
        match self.0 & TAG_MASK {
            0 if self.0 != 0 => JNILocalRefType,
            WEAK => JNIWeakGlobalRefType,
            GLOBAL => JNIGlobalRefType,
            _ => JNIInvalidRefType,
        }
    }

    /// Its object. That of a weak reference gets a new handle, so that it stays while it is in use.
    ///
    /// # Safety
    /// It is null, or a reference that `thread` may use and that has not been deleted.
    #[inline(always)]
    pub unsafe fn object(self, thread: &Thread) -> Option<Handle> {
        if check::enabled() {
            check::reference(thread, self);
        }
        // SAFETY: the caller's promise. Whoever has a `&Thread` is not in native code.
        let handle = unsafe { Handle::from_ptr(self.root().as_ptr::<c_void>()) }?;
        Some(if self.0 & WEAK == 0 { handle } else { thread.handle(handle.raw()) })
    }

    /// Releases its root, if it is of this sort.
    ///
    /// # Safety
    /// As for [`object`](Self::object), and it is not used again.
    pub(super) unsafe fn delete(self, thread: &Thread, sort: jobjectRefType) {
        if self.0 == 0 {
            return;
        }
        if check::enabled() {
            check::deletion(thread, self, sort);
        }
        // SAFETY: the caller's promise. A tagged reference came from `Global::into_raw`.
        unsafe {
            match (self.sort(), sort) {
                (JNILocalRefType, JNILocalRefType) => {
                    self.object(thread).into_iter().for_each(|own| thread.release(own))
                }
                (JNIGlobalRefType, JNIGlobalRefType) | (JNIWeakGlobalRefType, JNIWeakGlobalRefType) => {
                    drop(Global::from_raw(self.root()));
                }
                _ => {}
            }
        }
    }
}
