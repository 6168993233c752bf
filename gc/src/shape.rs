//! How an embedder describes its objects to the collector.

use tenure_alloc::Bytes;

use crate::header;

/// The index of a [`Shape`] in its heap's table, as kept in every header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ShapeId(u32);

impl ShapeId {
    /// Every index is below this.
    pub const LIMIT: u32 = 1 << (64 - header::SHAPE_SHIFT);

    /// The shape with this index, modulo [`Self::LIMIT`].
    #[inline(always)]
    pub const fn from_index(index: u32) -> Self {
        Self(index % Self::LIMIT)
    }

    /// The index. Indices are dense, and a released one is used again.
    #[inline(always)]
    pub const fn index(self) -> u32 {
        self.0
    }
}

/// The layout of a kind of object. Sizes and offsets are in bytes, and count the header.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// An object of a fixed size.
    Object {
        /// The size, a multiple of 8.
        size: u32,
        /// The offsets of the reference fields.
        references: &'a [u32],
    },
    /// An array, whose length is at [`header::LENGTH_OFFSET`].
    Array {
        /// What it holds.
        element: Element,
        /// The offset of the first element: at least 12, and a multiple of the element's size.
        base: u32,
    },
    /// An object of a fixed size with one field that does not keep its target alive.
    Reference {
        /// The size, a multiple of 8.
        size: u32,
        /// The offsets of the reference fields. The fields named below may be listed or left out.
        references: &'a [u32],
        /// When the referent is given up.
        kind: ReferenceKind,
        /// The offset of the referent.
        referent: u32,
        /// The offset of the field that links the list of pending references.
        discovered: u32,
    },
}

/// The elements of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// References.
    Reference,
    /// Plain data of 1, 2, 4 or 8 bytes.
    Plain(u8),
}

/// The strength of a [`Shape::Reference`], strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// Cleared by a full collection once it has gone unused for long enough, and always before exhaustion.
    Soft {
        /// The offset of a 64-bit reading of [`Heap::soft_clock`](crate::Heap::soft_clock) at the last use.
        timestamp: u32,
    },
    /// Cleared once the referent is neither strongly nor softly reachable.
    Weak,
    /// Goes pending with its referent kept alive and not cleared.
    Final {
        /// The offset of a reference field that is null while this reference is active. The collector points it at
        /// the reference itself, and from then on the referent is an ordinary field.
        next: u32,
    },
    /// Cleared once not even a final reference can bring the referent back.
    Phantom,
}

/// Why a shape was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ShapeError {
    /// The size is below a header's or is not a multiple of 8.
    #[error("an object's size must be a positive multiple of 8, not {0}")]
    Size(u32),
    /// A field is misaligned, overlaps the header or a field with another role, or lies outside the object.
    #[error("no such field fits at offset {0}")]
    Offset(u32),
    /// An element's size is not 1, 2, 4 or 8.
    #[error("an element's size must be 1, 2, 4 or 8, not {0}")]
    ElementSize(u8),
    /// Every index is in use.
    #[error("all {} shapes are in use", ShapeId::LIMIT)]
    TooMany,
}

/// The size of an array of `length` elements, each `1 << element_shift` bytes, that start at offset `base`.
#[inline(always)]
pub const fn array_size(base: u32, element_shift: u32, length: u32) -> Bytes {
    let unaligned = base as usize + ((length as usize) << element_shift);
    Bytes((unaligned + header::ALIGNMENT - 1) & !(header::ALIGNMENT - 1))
}
