//! Dead objects that plug the gaps which buffers leave, so that a space can be walked.

use std::ops::Range;

use tenure_alloc::{Address, Bytes};

use crate::ShapeId;
use crate::header::{self, ALIGNMENT, LENGTH_OFFSET};

// Index 0 is no shape at all.
pub(crate) const WORD_FILLER: ShapeId = ShapeId::from_index(1);
pub(crate) const ARRAY_FILLER: ShapeId = ShapeId::from_index(2);
pub(crate) const ARRAY_FILLER_BASE: u32 = 16;

pub(crate) fn is_filler(shape: ShapeId) -> bool {
    shape == WORD_FILLER || shape == ARRAY_FILLER
}

/// Turns `gap` into a dead object.
///
/// # Safety
/// `gap` is heap memory that belongs to the caller, aligned, not empty and below 16 GiB in size.
pub(crate) unsafe fn fill(gap: Range<Address>) {
    let elements = (gap.end - gap.start).0.checked_sub(ARRAY_FILLER_BASE as usize).map(|size| size / ALIGNMENT);
    // SAFETY: the caller's promise. A gap with a length to write is at least 16 bytes.
    unsafe {
        gap.start.write(header::new(elements.map_or(WORD_FILLER, |_| ARRAY_FILLER)));
        if let Some(elements) = elements {
            (gap.start + Bytes(LENGTH_OFFSET)).write(elements as u32);
        }
    }
}
