//! A link that is filled in later.

use std::ptr;

use tenure_alloc::sync::atomic::AtomicPtr;
use tenure_alloc::sync::atomic::Ordering::{AcqRel, Acquire, Release};

/// An `Option<&'static T>` that threads share, in one word.
#[repr(transparent)]
pub struct OnceRef<T: 'static>(AtomicPtr<T>);

impl<T> OnceRef<T> {
    /// An empty link.
    #[cfg(not(loom))]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// An empty link. Loom's atomics cannot be made in a constant.
    #[cfg(loom)]
    pub fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    /// The target, if there is one yet.
    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: only a `&'static T` is ever stored, and Acquire pairs with the store that published it.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    /// Links to `value` unless another thread was first, and returns the target that holds.
    pub fn publish(&self, value: &'static T) -> &'static T {
        let _ = self.0.compare_exchange(ptr::null_mut(), ptr::from_ref(value).cast_mut(), AcqRel, Acquire);
        self.get().unwrap_or(value)
    }

    /// Links to `value` if it links to `expected`.
    pub fn replace_if(&self, expected: &'static T, value: &'static T) {
        let [expected, value] = [expected, value].map(|target| ptr::from_ref(target).cast_mut());
        let _ = self.0.compare_exchange(expected, value, AcqRel, Acquire);
    }

    /// Links to nothing.
    pub fn clear(&self) {
        self.0.store(ptr::null_mut(), Release);
    }

    /// Links to `value`, whatever was there.
    pub fn replace(&self, value: &'static T) {
        self.0.store(ptr::from_ref(value).cast_mut(), Release);
    }
}

impl<T> Default for OnceRef<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<&'static T> for OnceRef<T> {
    fn from(value: &'static T) -> Self {
        Self(AtomicPtr::new(ptr::from_ref(value).cast_mut()))
    }
}
