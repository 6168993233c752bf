//! Arrays: elements, regions, copies on loan and critical sections.

use jni_sys::{JNI_ABORT, JNI_COMMIT};
use tenure_vm::{Class, Exception, Handle, Java, Thread, vm};

use super::buffers::{self, Loan};
use crate::jni::check;
use crate::jni::convert::{AnyArray, ArrayOf, Buffer, Element, JniType};
use crate::regions::checked_region;

type Objects = ArrayOf<Option<Handle>>;

pub fn length(thread: &mut Thread, AnyArray(array): AnyArray) -> Java<i32> {
    Ok(thread.array_length(array) as i32)
}

pub fn new<T: Element>(thread: &mut Thread, length: i32) -> Java<Handle> {
    let class = thread.array_class(vm().primitive(const { <T as JniType>::TYPE.unwrap() }))?;
    thread.new_array(class, length)
}

pub fn new_of_objects(
    thread: &mut Thread,
    length: i32,
    component: &'static Class,
    initial: Option<Handle>,
) -> Java<Handle> {
    check::require(thread, component.primitive().is_none(), "NewObjectArray received a primitive class");
    thread.initialize(component)?;
    let class = thread.array_class(component)?;
    let array = thread.new_array(class, length)?;
    if initial.is_some() {
        (0..length as usize).try_for_each(|index| store(thread, array, index, initial))?;
    }
    Ok(array)
}

fn checked_index(thread: &mut Thread, array: Handle, index: i32) -> Java<usize> {
    let length = thread.array_length(array);
    usize::try_from(index).ok().filter(|&index| index < length).ok_or_else(|| thread.throw_out_of_bounds(index, length))
}

fn store(thread: &mut Thread, array: Handle, index: usize, value: Option<Handle>) -> Java<()> {
    let component = thread.class_of(array).component().expect("it is an array");
    if let Some(class) = value.map(|value| thread.class_of(value)).filter(|class| !class.is_subtype_of(component)) {
        let message = format_args!("type mismatch: can not store {class} to {}[{index}]", component.source_name());
        return Err(thread.throw(Exception::ArrayStore, message));
    }
    thread.set_element(array, index, value);
    Ok(())
}

pub fn element(thread: &mut Thread, array: Objects, index: i32) -> Java<Option<Handle>> {
    checked_index(thread, array.0, index).map(|index| thread.element(array.0, index))
}

pub fn set_element(thread: &mut Thread, array: Objects, index: i32, value: Option<Handle>) -> Java<()> {
    let index = checked_index(thread, array.0, index)?;
    store(thread, array.0, index, value)
}

pub fn region<T: Element>(thread: &mut Thread, array: ArrayOf<T>, start: i32, count: i32, to: Buffer<T>) -> Java<()> {
    checked_region(thread, start, count, thread.array_length(array.0))
        .map(|range| to.fill(&thread.elements(array.0)[range]))
}

pub fn set_region<T: Element>(
    thread: &mut Thread,
    array: ArrayOf<T>,
    start: i32,
    count: i32,
    from: Buffer<T>,
) -> Java<()> {
    let range = checked_region(thread, start, count, thread.array_length(array.0))?;
    thread.elements_mut(array.0)[range].copy_from_slice(from.slice(count as usize));
    Ok(())
}

pub fn lend<T: Element>(thread: &mut Thread, array: ArrayOf<T>, is_copy: Buffer<u8>) -> Java<*mut T> {
    Loan::of(thread.elements(array.0)).hand_over(thread, is_copy)
}

pub fn take_back<T: Element>(thread: &mut Thread, array: ArrayOf<T>, loan: Buffer<T>, mode: i32) -> Java<()> {
    buffers::take_back(thread, loan, mode != JNI_COMMIT, |thread, loan| {
        if mode != JNI_ABORT {
            let elements = thread.elements_mut(array.0);
            elements.copy_from_slice(loan.slice(elements.len()));
        }
    });
    Ok(())
}

/// The thread counts as running until it closes the section, so the array stays where it is.
pub fn open_critical(thread: &mut Thread, AnyArray(array): AnyArray, is_copy: Buffer<u8>) -> Java<*mut u8> {
    let class = thread.class_of(array);
    let layout = class.array_layout().filter(|_| class.component().and_then(Class::primitive).is_some());
    let Some((base, _)) = layout else { check::fatal(thread, "Primitive type array expected but not received") };
    is_copy.fill(&[0]);
    thread.mutator().enter_critical();
    Ok(array.raw().address().as_ptr::<u8>().wrapping_add(base as usize))
}

pub fn close_critical(thread: &mut Thread) -> Java<()> {
    let balanced = thread.mutator().in_critical() || !check::enabled();
    check::require(thread, balanced, "ReleasePrimitiveArrayCritical called outside a critical section");
    thread.mutator().leave_critical();
    Ok(())
}
