//! The checked way to use the heap. Misuse panics, as indexing a slice does, and never damages the heap.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use tenure_alloc::{Address, Bytes};

use crate::layout::Layout;
use crate::{Exhausted, Global, Mutator, ObjRef, ShapeId, Slot, Strength};

/// A local root of one mutator. It survives collections, until the [`scope`](Mutator::scope) that made it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(usize);

/// A reference that borrows its mutator, so that it cannot be kept across a safepoint.
///
/// ```
/// # use tenure_gc::*;
/// let heap = Heap::new(&HeapConfig::default())?;
/// let cell = heap.define_shape(Shape::Object { size: 16, references: &[] })?;
/// let mut mutator = heap.attach();
/// let handle = mutator.new_object(cell)?;
/// mutator.get(handle).write(8, 42_u64);
/// mutator.collect_young(Cause::Requested("example"));
/// assert_eq!(mutator.get(handle).read::<u64>(8), 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// The compiler rejects a use of the object's old address:
///
/// ```compile_fail,E0502
/// # use tenure_gc::*;
/// # fn example(mutator: &mut Mutator, handle: Handle) {
/// let stale = mutator.get(handle);
/// mutator.collect_young(Cause::Requested("example"));
/// stale.read::<u64>(8);
/// # }
/// ```
#[derive(Clone, Copy)]
pub struct Ref<'m> {
    object: ObjRef,
    mutator: &'m Mutator,
}

/// A number that can be a field or an element.
pub trait Plain: Copy + sealed::Access {}

mod sealed {
    use super::Address;

    /// Relaxed atomic access, so that a race between mutators gives a stale value and nothing worse.
    pub trait Access {
        /// # Safety
        /// `address` is aligned, and is plain data in a live object.
        unsafe fn load(address: Address) -> Self;
        /// # Safety
        /// As for `load`.
        unsafe fn store(self, address: Address);
    }
}

macro_rules! plain {
    ($($atomic:ident: $($number:ident)*;)*) => {$($(
        impl Plain for $number {}
        impl sealed::Access for $number {
            #[inline(always)]
            unsafe fn load(address: Address) -> Self {
                // SAFETY: the caller's promise.
                Self::from_ne_bytes(unsafe { $atomic::from_ptr(address.as_ptr()) }.load(Relaxed).to_ne_bytes())
            }
            #[inline(always)]
            unsafe fn store(self, address: Address) {
                // SAFETY: the caller's promise.
                unsafe { $atomic::from_ptr(address.as_ptr()).store(std::mem::transmute_copy(&self), Relaxed) }
            }
        }
    )*)*};
}

plain! { AtomicU8: u8 i8; AtomicU16: u16 i16; AtomicU32: u32 i32 f32; AtomicU64: u64 i64 f64; }

impl Mutator {
    /// Makes a zeroed object of `shape`, which is not an array's.
    #[inline]
    pub fn new_object(&mut self, shape: ShapeId) -> Result<Handle, Exhausted> {
        let size = self.heap().shapes.defined(shape).object_size().expect("the shape is an array's");
        // SAFETY: the size is the shape's, and the object is rooted at once.
        unsafe { self.allocate(shape, size).map(|object| self.adopt(object).root()) }
    }

    /// Makes a zeroed array of `shape`. No heap has room for more than `i32::MAX` elements.
    #[inline]
    pub fn new_array(&mut self, shape: ShapeId, length: usize) -> Result<Handle, Exhausted> {
        let length = i32::try_from(length).map_err(|_| Exhausted)?.cast_unsigned();
        let size = self.heap().shapes.defined(shape).array_size(length).expect("the shape is not an array's");
        // SAFETY: the size is the array's, and the array is rooted at once.
        unsafe { self.allocate_array(shape, size, length).map(|array| self.adopt(array).root()) }
    }

    /// Runs `work`, then drops the handles that it made.
    #[inline]
    pub fn scope<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.mark_locals();
        let result = work(self);
        self.truncate_locals(mark);
        result
    }

    /// The object that `handle` roots.
    #[inline]
    pub fn get(&self, handle: Handle) -> Ref<'_> {
        self.adopt(self.slot_of(handle).load().expect("the handle was released"))
    }

    /// Makes `handle` root `value` instead.
    #[inline]
    pub fn set(&self, handle: Handle, value: Ref<'_>) {
        self.slot_of(handle).store(self.own(Some(value)));
    }

    /// The object that `global` roots, if any.
    pub fn get_global(&self, global: &Global) -> Option<Ref<'_>> {
        assert!(self.heap().globals.holds(global), "the global is a root of another heap");
        global.cell().load().map(|object| self.adopt(object))
    }

    /// Makes `global` root `value` instead.
    pub fn set_global(&self, global: &Global, value: Option<Ref<'_>>) {
        global.store(self, self.own(value));
    }

    /// The checked form of a raw reference.
    #[inline(always)]
    pub fn adopt(&self, object: ObjRef) -> Ref<'_> {
        Ref { object, mutator: self }
    }

    #[inline]
    fn slot_of(&self, handle: Handle) -> Slot {
        self.private(|private| private.locals.get(handle.0)).expect("the handle's scope has ended")
    }

    #[inline]
    fn own(&self, value: Option<Ref<'_>>) -> Option<ObjRef> {
        value.map(|value| {
            assert!(std::sync::Arc::ptr_eq(value.mutator.heap(), self.heap()), "the object is in another heap");
            value.object
        })
    }
}

impl<'m> Ref<'m> {
    /// Roots the object in the current scope.
    #[inline]
    pub fn root(self) -> Handle {
        Handle(self.mutator.private(|private| private.locals.push(Some(self.object)).0))
    }

    /// Roots the object in a new global.
    pub fn to_global(self, strength: Strength) -> Global {
        self.mutator.new_global(Some(self.object), strength)
    }

    /// The raw reference.
    ///
    /// # Safety
    /// The caller keeps [the raw rule](crate).
    #[inline(always)]
    pub unsafe fn raw(self) -> ObjRef {
        self.object
    }

    /// The object's shape.
    #[inline]
    pub fn shape(self) -> ShapeId {
        self.object.shape()
    }

    /// Whether the object is in the young generation.
    pub fn is_young(self) -> bool {
        self.mutator.heap().is_young(self.object)
    }

    /// As [`Mutator::identity_hash`].
    pub fn identity_hash(self) -> u32 {
        self.mutator.identity_hash(self.object)
    }

    /// The length of an array.
    #[inline]
    pub fn length(self) -> usize {
        assert!(self.layout().is_array(), "the object is not an array");
        self.object.array_length() as usize
    }

    /// Reads the reference field at `offset`.
    #[inline]
    pub fn field(self, offset: u32) -> Option<Ref<'m>> {
        self.field_slot(offset).load().map(|object| self.mutator.adopt(object))
    }

    /// Writes the reference field at `offset`.
    #[inline]
    pub fn set_field(self, offset: u32, value: Option<Ref<'_>>) {
        self.mutator.write(self.field_slot(offset), self.mutator.own(value));
    }

    /// Reads an element of an array of references.
    #[inline]
    pub fn element(self, index: usize) -> Option<Ref<'m>> {
        self.element_slot(index).load().map(|object| self.mutator.adopt(object))
    }

    /// Writes an element of an array of references.
    #[inline]
    pub fn set_element(self, index: usize, value: Option<Ref<'_>>) {
        self.mutator.write(self.element_slot(index), self.mutator.own(value));
    }

    /// Reads the number at `offset`.
    #[inline]
    pub fn read<T: Plain>(self, offset: u32) -> T {
        // SAFETY: `plain_field` checked the place.
        unsafe { T::load(self.plain_field::<T>(offset)) }
    }

    /// Writes the number at `offset`.
    #[inline]
    pub fn write<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: `plain_field` checked the place.
        unsafe { value.store(self.plain_field::<T>(offset)) }
    }

    /// Reads an element of an array of numbers.
    #[inline]
    pub fn read_element<T: Plain>(self, index: usize) -> T {
        // SAFETY: `plain_element` checked the place.
        unsafe { T::load(self.plain_element::<T>(index)) }
    }

    /// Writes an element of an array of numbers.
    #[inline]
    pub fn write_element<T: Plain>(self, index: usize, value: T) {
        // SAFETY: `plain_element` checked the place.
        unsafe { value.store(self.plain_element::<T>(index)) }
    }

    #[inline(always)]
    fn layout(self) -> &'m Layout {
        self.mutator.heap().shapes.of(self.object)
    }

    #[inline]
    fn field_slot(self, offset: u32) -> Slot {
        assert!(self.layout().has_slot_at(offset), "there is no reference field at offset {offset}");
        // SAFETY: checked above.
        unsafe { self.object.slot(offset as usize) }
    }

    #[inline]
    fn element_slot(self, index: usize) -> Slot {
        let (first, length) =
            self.layout().reference_elements(self.object).expect("the object is no array of references");
        assert!(index < length, "index {index} is outside an array of length {length}");
        first.skip(index)
    }

    #[inline]
    fn plain_field<T>(self, offset: u32) -> Address {
        let size = size_of::<T>() as u32;
        assert!(self.layout().has_plain_at(offset, size), "there is no {size}-byte number at offset {offset}");
        self.object.address() + Bytes(offset as usize)
    }

    #[inline]
    fn plain_element<T>(self, index: usize) -> Address {
        let base = self.layout().plain_elements(size_of::<T>()).expect("the object is no array of such numbers");
        let length = self.object.array_length() as usize;
        assert!(index < length, "index {index} is outside an array of length {length}");
        self.object.address() + base + Bytes(size_of::<T>()) * index
    }
}

impl PartialEq for Ref<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.object == other.object
    }
}

impl Eq for Ref<'_> {}

impl std::fmt::Debug for Ref<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.object.fmt(f)
    }
}
