//! Making objects and arrays.

use std::ptr;

use tenure_classfile::Access;
use tenure_gc::{Bytes, Exhausted, Mutator, ObjRef, ShapeId, array_size, header};

use super::RawObject;
use crate::thread::Shortage;
use crate::{Class, Exception, Handle, Java, KnownMethod, Thread};

/// The greatest length of an array, which is the same as on HotSpot.
const MAX_ARRAY_LENGTH: i32 = i32::MAX - 2;
/// The most elements in nested arrays that are made in one go.
const SMALL_NEST: i32 = 1024;

#[inline(always)]
fn array_shape(class: &Class, length: u32) -> (ShapeId, Bytes) {
    let (shape, (base, element_size)) = class.shape.zip(class.array_layout()).expect("an array class is needed");
    (shape, array_size(base, element_size.trailing_zeros(), length))
}

/// Makes an array of the array class `class` if that needs no safepoint.
#[inline(always)]
pub(crate) fn try_allocate_array(mutator: &Mutator, class: &Class, length: i32) -> Option<ObjRef> {
    let length = u32::try_from(length).ok()?;
    let (shape, size) = array_shape(class, length);
    // SAFETY: the size is that of the shape and length.
    unsafe { mutator.try_allocate_array(shape, size, length) }
}

/// Makes as many levels of arrays as there are `lengths`, if that needs no safepoint.
fn try_allocate_nested(mutator: &Mutator, class: &Class, lengths: &[i32]) -> Option<ObjRef> {
    let array = try_allocate_array(mutator, class, lengths[0])?;
    for index in (0..lengths[0]).take_while(|_| lengths.len() > 1) {
        let inner = match lengths[1..] {
            [length] => try_allocate_array(mutator, class.component()?, length)?,
            _ => try_allocate_nested(mutator, class.component()?, &lengths[1..])?,
        };
        // SAFETY: it is an array of arrays.
        mutator.write(unsafe { array.element::<u32>(index) }?.slot(), Some(inner));
    }
    Some(array)
}

/// Makes an array of the array class `class`, collecting if need be. No array has a length that is out of range.
pub(crate) fn allocate_array(mutator: &mut Mutator, class: &Class, length: i32) -> Result<ObjRef, Exhausted> {
    // SAFETY: every element is cleared.
    unsafe { allocate_array_to_fill(mutator, class, length, Bytes(header::SIZE)) }
}

/// As [`allocate_array`], but what lies before the offset `uncleared` may hold anything.
///
/// # Safety
/// The offset is within the array or at its end, and the caller writes the elements before it without a safepoint.
pub(crate) unsafe fn allocate_array_to_fill(
    mutator: &mut Mutator,
    class: &Class,
    length: i32,
    uncleared: Bytes,
) -> Result<ObjRef, Exhausted> {
    let length = (0..=MAX_ARRAY_LENGTH).contains(&length).then_some(length as u32).ok_or(Exhausted)?;
    let (shape, size) = array_shape(class, length);
    // SAFETY: the size is that of the shape and length, and the rest is the caller's promise.
    unsafe { mutator.allocate_array_to_fill(shape, size, length, uncleared) }
}

/// The shape and size of `object`, and its length if it is an array.
#[inline(always)]
fn measure(mutator: &Mutator, object: ObjRef) -> (ShapeId, Bytes, Option<u32>) {
    (object.shape(), mutator.heap().size_of(object), object.class().component().map(|_| object.array_length()))
}

/// Copies all but the header to `copy`, which was just allocated with the original's `size`.
#[inline(always)]
fn copy_content(original: ObjRef, copy: ObjRef, size: Bytes) {
    let [from, to] = [original, copy].map(|object| (object.address() + Bytes(header::SIZE)).as_ptr::<u8>());
    // SAFETY: they are distinct objects of this size.
    unsafe { ptr::copy_nonoverlapping(from, to, size.0 - header::SIZE) };
}

/// Makes a shallow copy of `original` if that needs no safepoint.
#[inline]
pub(crate) fn try_clone(mutator: &Mutator, original: ObjRef) -> Option<ObjRef> {
    let (shape, size, length) = measure(mutator, original);
    // SAFETY: the size is the original's, and the copy is filled at once.
    unsafe { mutator.try_allocate_uninit(shape, size, length) }.inspect(|&copy| copy_content(original, copy, size))
}

impl Thread {
    /// Shows a new object to the [sampler](crate::Vm::sample_allocations), if there is one and the object took a refill.
    #[inline]
    pub(crate) fn sample_allocation(&self, object: ObjRef) {
        if let Some(sampler) = self.mutator().take_refilled().then(|| crate::vm().allocation_sampler.get()).flatten() {
            sampler(self, object);
        }
    }

    pub(super) fn root_new(&mut self, outcome: Result<ObjRef, Exhausted>) -> Java<Handle> {
        let object = outcome.inspect(|&object| self.sample_allocation(object)).map(|object| self.handle(object));
        self.unload_dead_classes();
        object.map_err(|Exhausted| self.throw_out_of_memory(Shortage::Heap))
    }

    /// Makes an instance of `class` with every field zero. The class is not initialised, and no constructor runs.
    ///
    /// # Errors
    /// `InstantiationError` unless it is a concrete class, or `OutOfMemoryError`.
    pub fn allocate(&mut self, class: &'static Class) -> Java<Handle> {
        let Some(shape) = class.shape.filter(|_| !class.access.contains(Access::ABSTRACT)) else {
            return Err(self.throw(Exception::Instantiation, class));
        };
        // SAFETY: the size is that of the shape, and the reference is rooted at once.
        let outcome = unsafe { self.mutator_mut().allocate(shape, Bytes(class.instance_size() as usize)) };
        self.root_new(outcome)
    }

    /// Makes an array of the array class `class`.
    ///
    /// # Errors
    /// `NegativeArraySizeException` or `OutOfMemoryError`.
    pub fn new_array(&mut self, class: &'static Class, length: i32) -> Java<Handle> {
        match length {
            ..0 => return Err(self.throw(Exception::NegativeArraySize, length)),
            0..=MAX_ARRAY_LENGTH => {}
            _ => return Err(self.throw_out_of_memory(Shortage::ArrayLength)),
        }
        let outcome = allocate_array(self.mutator_mut(), class, length);
        self.root_new(outcome)
    }

    /// Makes an array of the array class `class`, with as many levels of arrays as there are `lengths`.
    pub fn new_multi_array(&mut self, class: &'static Class, lengths: &[i32]) -> Java<Handle> {
        if let Some(negative) = lengths.iter().find(|&&length| length < 0) {
            return Err(self.throw(Exception::NegativeArraySize, negative));
        }
        // What a failed attempt has made is garbage, so only a small one is worth the risk.
        let elements = lengths.iter().try_fold(1i32, |product, &length| product.checked_mul(length.max(1)));
        let is_small = elements.is_some_and(|elements| elements <= SMALL_NEST);
        if let Some(array) = is_small.then(|| try_allocate_nested(self.mutator(), class, lengths)).flatten() {
            return Ok(self.handle(array));
        }
        let array = self.new_array(class, lengths[0])?;
        if let Some(component) = class.component().filter(|_| lengths.len() > 1) {
            for index in 0..lengths[0] as usize {
                self.scope(|thread| {
                    let inner = thread.new_multi_array(component, &lengths[1..])?;
                    thread.set_element(array, index, Some(inner));
                    Ok(())
                })?;
            }
        }
        Ok(array)
    }

    /// Makes a shallow copy of `original`, whatever its class says about cloning.
    pub fn clone_object(&mut self, original: Handle) -> Java<Handle> {
        let (shape, size, length) = measure(self.mutator(), original.raw());
        // SAFETY: the size is the original's, and the copy is filled before any safepoint.
        let outcome = unsafe { self.mutator_mut().allocate_uninit(shape, size, length) };
        let outcome = outcome.inspect(|&copy| copy_content(original.raw(), copy, size));
        let copy = self.root_new(outcome)?;
        if copy.raw().class().finalizable {
            self.register_finalizer(copy)?;
        }
        Ok(copy)
    }

    /// Has `finalize` called on `object` once it is unreachable.
    pub(crate) fn register_finalizer(&mut self, object: Handle) -> Java<()> {
        static REGISTER: KnownMethod = KnownMethod::new("java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");
        self.invoke(&REGISTER, &[object.into()]).map(drop)
    }
}
