//! The 8-byte word at the start of every object.
//!
//! ```text
//!  63        42 41    38 37          7 6   3        2        1    0
//! |   shape    | unused |    hash     | age | self-forwarded | lock |
//! ```
//!
//! The lock bits are the embedder's, and collections preserve them. Any thread may install the hash with a
//! compare-and-swap, so a loop that changes the lock bits must retry when other bits have changed.

use crate::ShapeId;

/// The size of a header in bytes, and so the lowest offset of a field.
pub const SIZE: usize = 8;
/// Objects start and end on multiples of this many bytes.
pub const ALIGNMENT: usize = 8;
/// The offset of an array's 32-bit length.
pub const LENGTH_OFFSET: usize = 8;

/// The two lock bits.
pub const LOCK_MASK: u64 = 0b11;
/// Lock bits: nobody holds the object's lock.
pub const UNLOCKED: u64 = 0b00;
/// Lock bits: one thread holds the lock, and none waits.
pub const THIN: u64 = 0b01;
/// Lock bits: the lock is in a side table.
pub const INFLATED: u64 = 0b10;
/// Lock bits, only in a pause: the object was copied, and the upper half of the word refers to the copy.
pub const FORWARDED: u64 = 0b11;
/// Only in a pause: there was no room to copy the object, so it stays where it is.
pub const SELF_FORWARDED: u64 = 0b100;

/// The position of the age: the number of young collections survived.
pub const AGE_SHIFT: u32 = 3;
/// The greatest age.
pub const MAX_AGE: u8 = 15;
/// The position of the identity hash, which is zero until it is first asked for.
pub const HASH_SHIFT: u32 = 7;
/// The hash's bits, once shifted down.
pub const HASH_MASK: u64 = (1 << 31) - 1;
/// The position of the shape's index, which fills the top of the word.
pub const SHAPE_SHIFT: u32 = 42;

/// The header of a new object.
#[inline(always)]
pub const fn new(shape: ShapeId) -> u64 {
    (shape.index() as u64) << SHAPE_SHIFT
}

/// The shape in `header`.
#[inline(always)]
pub const fn shape(header: u64) -> ShapeId {
    ShapeId::from_index((header >> SHAPE_SHIFT) as u32)
}

/// The age in `header`.
#[inline(always)]
pub const fn age(header: u64) -> u8 {
    (header >> AGE_SHIFT) as u8 & MAX_AGE
}

/// The identity hash in `header`, or zero if there is none yet.
#[inline(always)]
pub const fn hash(header: u64) -> u32 {
    (header >> HASH_SHIFT & HASH_MASK) as u32
}
