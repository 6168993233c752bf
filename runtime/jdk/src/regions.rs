//! Parts of arrays and of direct buffers, as native code names them.

use std::ops::Range;

use tenure_vm::{Exception, Java, KnownField, Thread};

pub static BUFFER_ADDRESS: KnownField<i64> = KnownField::new("java/nio/Buffer", "address");
pub static BUFFER_CAPACITY: KnownField<i32> = KnownField::new("java/nio/Buffer", "capacity");

/// The `count` indices from `start`, if they lie within `length`.
pub fn within(start: i32, count: i32, length: usize) -> Option<Range<usize>> {
    let (start, count) = (usize::try_from(start).ok()?, usize::try_from(count).ok()?);
    (start + count <= length).then_some(start..start + count)
}

/// Like [`within`], but throws `ArrayIndexOutOfBoundsException`.
pub fn checked_region(thread: &mut Thread, start: i32, count: i32, length: usize) -> Java<Range<usize>> {
    within(start, count, length).ok_or_else(|| {
        let message = match count {
            ..0 => format!("Length {count} is negative"),
            _ => format!(
                "Array region {start}..{} out of bounds for length {length}",
                i64::from(start) + i64::from(count)
            ),
        };
        thread.throw(Exception::ArrayIndexOutOfBounds, message)
    })
}
