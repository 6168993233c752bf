//! Raw access to objects. Everything here is good only until the thread's next safepoint.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, fence};

use tenure_gc::{Address, Bytes, Global, ObjRef, Slot};

use crate::Class;
use crate::method_area::class_of_shape;

/// The offset of the first element of an array whose elements have this size. One-byte elements are aligned as a
/// `long` is, because programs take atomic `long` views of a `byte[]`.
#[inline]
pub(crate) const fn array_base(element_size: u32) -> u32 {
    if matches!(element_size, 1 | 8) { 16 } else { 12 }
}

/// A field, an element, or memory outside the heap.
#[derive(Clone, Copy)]
pub(crate) struct Place(Address);

impl Place {
    /// # Safety
    /// Each use of the place is for a type that the memory at `address` holds.
    #[inline(always)]
    pub unsafe fn at(address: Address) -> Self {
        Self(address)
    }

    #[inline(always)]
    pub fn address(self) -> Address {
        self.0
    }

    /// Java programs may race, so the access is volatile: it happens once, as written.
    #[inline(always)]
    pub fn load<T: Copy>(self) -> T {
        // SAFETY: the promise made to `at`.
        unsafe { self.0.as_ptr::<T>().read_volatile() }
    }

    #[inline(always)]
    pub fn store<T: Copy>(self, value: T) {
        // SAFETY: the promise made to `at`.
        unsafe { self.0.as_ptr::<T>().write_volatile(value) }
    }

    /// A load that is a Java `volatile` read if `volatile`.
    #[inline(always)]
    pub fn load_ordered<T: Copy>(self, volatile: bool) -> T {
        let value = self.load();
        if volatile {
            fence(Acquire);
        }
        value
    }

    /// A store that is a Java `volatile` write if `volatile`.
    #[inline(always)]
    pub fn store_ordered<T: Copy>(self, value: T, volatile: bool) {
        if volatile {
            fence(Release);
        }
        self.store(value);
        if volatile {
            fence(SeqCst);
        }
    }

    /// The place as one that holds a reference.
    #[inline(always)]
    pub fn slot(self) -> Slot {
        // SAFETY: the promise made to `at`.
        unsafe { Slot::at(self.0) }
    }
}

/// What the VM knows of any object.
pub(crate) trait RawObject: Copy {
    fn class(self) -> &'static Class;

    /// # Safety
    /// As for [`Place::at`].
    unsafe fn place(self, offset: u32) -> Place;

    /// # Safety
    /// The object has a `T` at `offset`.
    #[inline(always)]
    unsafe fn load<T: Copy>(self, offset: u32) -> T {
        // SAFETY: the caller's promise.
        unsafe { self.place(offset).load() }
    }

    /// The element at `index`, if there is one.
    ///
    /// # Safety
    /// The object is an array whose elements are the size of `T`.
    unsafe fn element<T>(self, index: i32) -> Option<Place>;

    /// # Safety
    /// The object is an array of `T`, and `'a` ends before the next safepoint.
    #[inline(always)]
    unsafe fn elements<'a, T>(self) -> &'a mut [T] {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.raw_elements() }
    }

    /// Where the elements are, if the object is an array of `T`.
    fn raw_elements<T>(self) -> *mut [T];
}

impl RawObject for ObjRef {
    #[inline(always)]
    fn class(self) -> &'static Class {
        class_of_shape(self.shape())
    }

    #[inline(always)]
    unsafe fn place(self, offset: u32) -> Place {
        Place(self.address() + Bytes(offset as usize))
    }

    #[inline(always)]
    unsafe fn element<T>(self, index: i32) -> Option<Place> {
        let offset = array_base(size_of::<T>() as u32) as usize + index as u32 as usize * size_of::<T>();
        ((index as u32) < self.array_length()).then(|| Place(self.address() + Bytes(offset)))
    }

    #[inline(always)]
    fn raw_elements<T>(self) -> *mut [T] {
        let first = self.address() + Bytes(array_base(size_of::<T>() as u32) as usize);
        std::ptr::slice_from_raw_parts_mut(first.as_ptr(), self.array_length() as usize)
    }
}

impl Class {
    /// The class of `object`.
    #[inline(always)]
    pub fn of(object: ObjRef) -> &'static Self {
        object.class()
    }
}

/// The slot of a global root, whose address metadata and ops may hold.
#[repr(transparent)]
pub(crate) struct RootSlot(AtomicU32);

impl RootSlot {
    /// # Safety
    /// The result is used only while `global` lives and has an object.
    pub unsafe fn of(global: &Global) -> &'static Self {
        // SAFETY: a global's slot does not move, and the caller answers for its life.
        unsafe { &*global.address().as_ptr() }
    }

    #[inline(always)]
    pub fn get(&self) -> ObjRef {
        // SAFETY: the promise made to `of`. Only a pause changes the slot.
        unsafe { ptr::from_ref(self).cast::<ObjRef>().read() }
    }
}
