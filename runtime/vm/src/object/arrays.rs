//! Reading and writing arrays from Rust.

use tenure_gc::{Bytes, ObjRef};

use super::{FieldValue, Place, RawObject};
use crate::{Class, Exception, Handle, Java, KnownClass, Primitive, Thread, Throw, Value, vm};

/// The Rust type of the elements of a primitive array. A `byte[]` can be seen as `i8` or `u8`, a `boolean[]` as `u8`.
pub trait ArrayElement: Copy {
    /// The element type of a new array.
    const TYPE: Primitive;
}

impl ArrayElement for u8 {
    const TYPE: Primitive = Primitive::Byte;
}

macro_rules! array_elements {
    ($($rust:ty),*) => {$(
        impl ArrayElement for $rust {
            const TYPE: Primitive = <$rust as FieldValue>::TYPE.unwrap();
        }
    )*};
}

array_elements!(i8, u16, i16, i32, i64, f32, f64);

/// The place of an element, and its type.
fn locate(array: ObjRef, index: usize) -> (Place, &'static Class) {
    let class = array.class();
    let (component, (base, size)) = class.component().zip(class.array_layout()).expect("an array is needed");
    assert!(index < array.array_length() as usize, "index {index} is outside the array");
    // SAFETY: the index is in bounds, and each caller goes by the component type.
    (unsafe { Place::at(array.address() + Bytes(base as usize + index * size as usize)) }, component)
}

/// `array`, once it is known to hold plain data of the size of `T`.
fn primitive_array<T>(array: Handle) -> ObjRef {
    let primitive = array.raw().class().component().and_then(Class::primitive);
    assert_eq!(primitive.map(Primitive::size), Some(size_of::<T>() as u32), "another type of array is needed");
    array.raw()
}

impl Thread {
    /// The length of `array`. This and the methods below panic on an object of the wrong type or a bad index.
    pub fn array_length(&self, array: Handle) -> usize {
        assert!(self.class_of(array).component().is_some(), "an array is needed");
        array.raw().array_length() as usize
    }

    /// An element of any array.
    pub fn element_value(&self, array: Handle, index: usize) -> Value {
        let (place, component) = locate(array.raw(), index);
        self.read(place, component.primitive())
    }

    /// Stores into any array. The class of a reference is not checked.
    pub fn set_element_value(&self, array: Handle, index: usize, value: Value) {
        let (place, component) = locate(array.raw(), index);
        self.write(place, component.primitive(), value);
    }

    /// An element of an array of references.
    pub fn element(&self, array: Handle, index: usize) -> Option<Handle> {
        self.element_value(array, index).object()
    }

    /// Stores into an array of references, with no check of the class.
    pub fn set_element(&self, array: Handle, index: usize, value: Option<Handle>) {
        self.set_element_value(array, index, value.into());
    }

    /// The elements of a primitive array. The borrow keeps the thread from a safepoint.
    pub fn elements<T: ArrayElement>(&self, array: Handle) -> &[T] {
        // SAFETY: the elements are plain data of the size of `T`, and the slice borrows the thread.
        unsafe { primitive_array::<T>(array).elements() }
    }

    /// The elements of a primitive array, to write.
    pub fn elements_mut<T: ArrayElement>(&mut self, array: Handle) -> &mut [T] {
        // SAFETY: as in `elements`.
        unsafe { primitive_array::<T>(array).elements() }
    }

    /// Makes a primitive array that holds `values`.
    pub fn new_primitive_array<T: ArrayElement>(&mut self, values: &[T]) -> Java<Handle> {
        let class = self.array_class(vm().primitive(T::TYPE))?;
        let array = self.new_array(class, values.len().try_into().unwrap_or(i32::MAX))?;
        self.elements_mut(array).copy_from_slice(values);
        Ok(array)
    }

    /// Makes an array of `component` that holds `values`, whose classes are not checked.
    pub fn new_array_of(&mut self, component: &KnownClass, values: &[Option<Handle>]) -> Java<Handle> {
        self.collect_array(component, values.iter(), |_, &value| Ok(value))
    }

    /// Makes an array of `component` with what `make` gives for each of `items`, each in a scope of its own.
    pub fn collect_array<I: IntoIterator<IntoIter: ExactSizeIterator>>(
        &mut self,
        component: &KnownClass,
        items: I,
        mut make: impl FnMut(&mut Self, I::Item) -> Java<Option<Handle>>,
    ) -> Java<Handle> {
        let (items, component) = (items.into_iter(), component.get(self)?);
        let class = self.array_class(component)?;
        let array = self.new_array(class, items.len().try_into().unwrap_or(i32::MAX))?;
        for (index, item) in items.enumerate() {
            self.scope(|thread| make(thread, item).map(|value| thread.set_element(array, index, value)))?;
        }
        Ok(array)
    }

    /// Throws the `ArrayIndexOutOfBoundsException` of an array instruction.
    pub fn throw_out_of_bounds(&mut self, index: i32, length: usize) -> Throw {
        self.throw(Exception::ArrayIndexOutOfBounds, format_args!("Index {index} out of bounds for length {length}"))
    }
}
