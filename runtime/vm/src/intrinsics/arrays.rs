//! Copying, filling and comparing arrays.

use std::{ptr, slice};

use tenure_gc::{Address, Bytes, ObjRef, Slot};

use super::elements::{elements, part_mut};
use super::signature::Operand;
use super::{Intrinsic, Table, intrinsics};
use crate::object::RawObject;
use crate::{Class, Exception, Handle, Java, NativeTable, Thread, natives};

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/System" { "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V" => copy_quickly, }
    "java/util/Arrays" {
        "fill" "([BB)V" => fill::<i8>,
        "fill" "([ZZ)V" => fill::<i8>,
        "fill" "([CC)V" => fill::<u16>,
        "fill" "([SS)V" => fill::<i16>,
        "fill" "([II)V" => fill::<i32>,
        "fill" "([JJ)V" => fill::<i64>,
        "fill" "([FF)V" => fill::<f32>,
        "fill" "([DD)V" => fill::<f64>,
        "fill" "([BIIB)V" => fill_range::<i8>,
        "fill" "([CIIC)V" => fill_range::<u16>,
        "fill" "([IIII)V" => fill_range::<i32>,
        "fill" "([JIIJ)V" => fill_range::<i64>,
        "equals" "([B[B)Z" => equal::<u8>,
        "equals" "([C[C)Z" => equal::<u16>,
        "equals" "([I[I)Z" => equal::<i32>,
    }
    "jdk/internal/util/ArraysSupport" {
        "vectorizedMismatch" "(Ljava/lang/Object;JLjava/lang/Object;JII)I" => mismatch_within,
    }
};

pub(super) static NATIVES: NativeTable = natives! {
    "java/lang/System" { "arraycopy" "(Ljava/lang/Object;ILjava/lang/Object;II)V" => copy, }
};

fn fill<T: Operand + Copy>(thread: &mut Thread, array: ObjRef, value: T) -> Option<()> {
    fill_range(thread, array, 0, array.array_length() as i32, value)
}

fn fill_range<T: Operand + Copy>(_: &mut Thread, array: ObjRef, from: i32, to: i32, value: T) -> Option<()> {
    part_mut(array, from, to.checked_sub(from)?).map(|range| range.fill(value))
}

pub(super) fn equal<T: Eq>(_: &mut Thread, first: ObjRef, second: ObjRef) -> Option<bool> {
    Some(first == second || elements::<T>(first) == elements::<T>(second))
}

/// The first index at which both have a byte, and not the same.
#[inline]
pub(super) fn mismatch(first: &[u8], second: &[u8]) -> Option<usize> {
    let chunks = first.as_chunks::<16>().0.iter().zip(second.as_chunks().0);
    let skipped = chunks.take_while(|(left, right)| left == right).count() * 16;
    first[skipped..].iter().zip(&second[skipped..]).position(|(left, right)| left != right).map(|at| skipped + at)
}

/// What comparing arrays and buffers comes down to. Memory outside the heap, which may fault, is left to the JDK.
fn mismatch_within(
    _: &mut Thread,
    first: ObjRef,
    first_offset: i64,
    second: ObjRef,
    second_offset: i64,
    length: i32,
    shift: i32,
) -> Option<i32> {
    let size = usize::try_from(length).ok()? << shift;
    let [first, second] = [(first, first_offset), (second, second_offset)].map(|(array, offset)| {
        // SAFETY: the method's callers have checked the ranges.
        unsafe { slice::from_raw_parts((array.address() + Bytes(offset as usize)).as_ptr(), size) }
    });
    Some(mismatch(first, second).map_or(-1, |at| (at >> shift) as i32))
}

/// The address of `count` elements of `array` from `start` on, if it is an array and has them.
#[inline(always)]
fn range(array: ObjRef, class: &Class, start: i32, count: i32) -> Option<Address> {
    let (base, size) = class.array_layout()?;
    let fits = (start | count) >= 0 && start as u32 + count as u32 <= array.array_length();
    fits.then(|| array.address() + Bytes(base as usize + start as usize * size as usize))
}

/// Copies when the ranges are good and every element fits.
fn copy_quickly(thread: &mut Thread, source: ObjRef, from: i32, target: ObjRef, to: i32, count: i32) -> Option<()> {
    let (source_class, target_class) = (source.class(), target.class());
    let component = target_class.component()?;
    let (from, to) = (range(source, source_class, from, count)?, range(target, target_class, to, count)?);
    if !source_class.is_subtype_of(target_class) {
        if source_class.component()?.primitive().or(component.primitive()).is_some() {
            return None;
        }
        // The arrays differ, so the elements before one that does not fit can be copied again.
        return (0..count as usize).try_for_each(|index| {
            // SAFETY: both ranges are within arrays of references.
            let [from, to] = [from, to].map(|first| unsafe { Slot::at(first + Bytes(index * size_of::<u32>())) });
            let value = from.load();
            value.is_none_or(|value| value.class().is_subtype_of(component)).then(|| {
                to.store(value);
                thread.mutator().post_write(to, value);
            })
        });
    }
    // SAFETY: both ranges are within their arrays, whose elements are of one size.
    unsafe { ptr::copy(from.as_ptr::<u8>(), to.as_ptr(), count as usize * component.value_size() as usize) };
    if component.primitive().is_none() {
        // SAFETY: the range holds references.
        thread.mutator().post_write_range(unsafe { Slot::at(to) }, count as usize);
    }
    Some(())
}

/// How the messages of `arraycopy` name the elements of an array class.
fn elements_name(component: &Class) -> &'static str {
    component.primitive().map_or("object array", |primitive| primitive.name())
}

fn copy(thread: &mut Thread, source: Handle, from: i32, target: Handle, to: i32, count: i32) -> Java<()> {
    let mut component = |role, array| {
        let class = thread.class_of(array);
        let message = || format!("arraycopy: {role} type {class} is not an array");
        class.component().ok_or_else(|| thread.throw(Exception::ArrayStore, message()))
    };
    let (given, wanted) = (component("source", source)?, component("destination", target)?);
    if given.primitive() != wanted.primitive() {
        let (given, wanted) = (elements_name(given), elements_name(wanted));
        let message = format!("arraycopy: type mismatch: can not copy {given}[] into {wanted}[]");
        return Err(thread.throw(Exception::ArrayStore, message));
    }
    check_ranges(thread, [("source", source, from), ("destination", target, to)], count, elements_name(given))?;
    copy_quickly(thread, source.raw(), from, target.raw(), to, count).ok_or_else(|| {
        let message = match wanted.is_subtype_of(given) {
            true => format!(
                "arraycopy: element type mismatch: can not cast one of the elements of {given}[] to the type of the \
                 destination array, {wanted}"
            ),
            false => format!("arraycopy: type mismatch: can not copy {given}[] into {wanted}[]"),
        };
        thread.throw(Exception::ArrayStore, message)
    })
}

/// Throws unless each array, given with its role and first index, has `count` elements there.
fn check_ranges(thread: &mut Thread, ranges: [(&str, Handle, i32); 2], count: i32, elements: &str) -> Java<()> {
    let ranges = ranges.map(|(role, array, start)| (role, thread.array_length(array) as i64, i64::from(start)));
    let before = ranges.iter().find(|(.., start)| *start < 0);
    let past = ranges.iter().find(|(_, length, start)| start + i64::from(count) > *length);
    let problem = match (before, past) {
        (Some((role, length, start)), _) => format!("{role} index {start} out of bounds for {elements}[{length}]"),
        _ if count < 0 => format!("length {count} is negative"),
        (_, Some((role, length, start))) => {
            format!("last {role} index {} out of bounds for {elements}[{length}]", start + i64::from(count))
        }
        (None, None) => return Ok(()),
    };
    Err(thread.throw(Exception::ArrayIndexOutOfBounds, format_args!("arraycopy: {problem}")))
}
