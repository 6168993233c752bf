//! Memory outside the heap: the copies that are lent to C code, and direct buffers.

use std::ptr;

use tenure_vm::{Exception, Handle, Java, KnownClass, Thread};

use crate::jni::check;
use crate::jni::convert::Buffer;
use crate::regions::{BUFFER_ADDRESS, BUFFER_CAPACITY};

/// A copy of some elements that C code has until it gives the pointer to [`take_back`].
pub(super) struct Loan<T>(*mut T);

impl<T: Copy> Loan<T> {
    pub fn of(elements: &[T]) -> Self {
        let size = size_of_val(elements);
        let guard = if check::enabled() { &check::GUARD[..] } else { &[] };
        // SAFETY: the allocation, if there is one, has room for the elements and the guard.
        unsafe {
            let copy = libc::malloc((size + guard.len()).max(1)).cast::<u8>();
            if !copy.is_null() {
                copy.copy_from_nonoverlapping(elements.as_ptr().cast(), size);
                copy.add(size).copy_from_nonoverlapping(guard.as_ptr(), guard.len());
                if check::enabled() {
                    check::remember_buffer(copy, size);
                }
            }
            Self(copy.cast())
        }
    }

    /// The pointer for C code, which is told through `is_copy` that it is a copy.
    pub fn hand_over(self, thread: &mut Thread, is_copy: Buffer<u8>) -> Java<*mut T> {
        is_copy.fill(&[1]);
        match self.0.is_null() {
            true => Err(thread.throw(Exception::OutOfMemory, "no native memory for a copy that JNI lends")),
            false => Ok(self.0),
        }
    }
}

/// Lets `read` see a loan, and frees it if `ending`.
pub(super) fn take_back<T>(
    thread: &mut Thread,
    loan: Buffer<T>,
    ending: bool,
    read: impl FnOnce(&mut Thread, &Buffer<T>),
) {
    if loan.0.is_null() {
        return;
    }
    if check::enabled() {
        check::returned_buffer(thread, loan.0.cast(), ending);
    }
    read(thread, &loan);
    if ending {
        // SAFETY: JNI requires the pointer to be one that was lent, which came from `malloc`.
        unsafe { libc::free(loan.0.cast()) };
    }
}

pub fn new_direct(thread: &mut Thread, address: i64, capacity: i64) -> Java<Handle> {
    let capacity = i32::try_from(capacity).map_err(|_| {
        thread.throw(Exception::IllegalArgument, format_args!("capacity {capacity} is outside the range of an int"))
    })?;
    (crate::release::release().wrap_memory)(thread, address, capacity)
}

fn if_direct(thread: &mut Thread, buffer: Option<Handle>) -> Java<Option<Handle>> {
    static DIRECT: KnownClass = KnownClass::new("sun/nio/ch/DirectBuffer");
    let direct = DIRECT.get(thread)?;
    Ok(buffer.filter(|&buffer| thread.class_of(buffer).is_subtype_of(direct)))
}

pub fn direct_address(thread: &mut Thread, buffer: Option<Handle>) -> Java<*mut u8> {
    Ok(if_direct(thread, buffer)?.map_or(ptr::null_mut(), |buffer| thread.get(buffer, &BUFFER_ADDRESS) as *mut u8))
}

pub fn direct_capacity(thread: &mut Thread, buffer: Option<Handle>) -> Java<i64> {
    Ok(if_direct(thread, buffer)?.map_or(-1, |buffer| thread.get(buffer, &BUFFER_CAPACITY).into()))
}
