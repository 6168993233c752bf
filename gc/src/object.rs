//! Raw references, and the places that hold them.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use tenure_alloc::{Address, Bytes};

use crate::{ShapeId, header};

/// A reference to an object: its address divided by 8. `Option<ObjRef>` is 32 bits, and null is zero.
///
/// Whoever obtains one promises to keep [the raw rule](crate).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ObjRef(NonZeroU32);

impl ObjRef {
    /// An address is a reference shifted left by this much.
    pub const SHIFT: u32 = header::ALIGNMENT.trailing_zeros();

    /// The reference that `bits` encodes, or `None` for zero.
    ///
    /// # Safety
    /// `bits` is zero or refers to an object, and the caller keeps [the raw rule](crate).
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u32) -> Option<Self> {
        match NonZeroU32::new(bits) {
            Some(bits) => Some(Self(bits)),
            None => None,
        }
    }

    /// The reference to the object at `address`.
    ///
    /// # Safety
    /// An object starts at `address`, and the caller keeps [the raw rule](crate).
    #[inline(always)]
    pub unsafe fn from_address(address: Address) -> Self {
        // SAFETY: every heap lies above address zero and below 32 GiB.
        unsafe {
            std::hint::assert_unchecked(address.0 < 1 << (32 + Self::SHIFT) && address.0.is_multiple_of(8));
            Self(NonZeroU32::new_unchecked((address.0 >> Self::SHIFT) as u32))
        }
    }

    /// The 32 bits that a slot holds for this reference.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        self.0.get()
    }

    /// The 32 bits that a slot holds for `value`.
    #[inline(always)]
    pub const fn encode(value: Option<Self>) -> u32 {
        match value {
            Some(object) => object.bits(),
            None => 0,
        }
    }

    /// Where the object starts.
    #[inline(always)]
    pub const fn address(self) -> Address {
        Address((self.0.get() as usize) << Self::SHIFT)
    }

    /// The object's [`header`]. Like the reference, it is good until the next safepoint.
    #[inline(always)]
    pub fn header<'a>(self) -> &'a AtomicU64 {
        // SAFETY: by the raw rule an object, and so an aligned header, is at this address.
        unsafe { AtomicU64::from_ptr(self.address().as_ptr()) }
    }

    /// The object's shape.
    #[inline(always)]
    pub fn shape(self) -> ShapeId {
        // Relaxed: the shape never changes, and was published with the reference.
        header::shape(self.header().load(Relaxed))
    }

    /// The length of an array. [The raw rule](crate) forbids it for any other object.
    #[inline(always)]
    pub fn array_length(self) -> u32 {
        // SAFETY: an array's length is at this offset and never changes.
        unsafe { (self.address() + Bytes(header::LENGTH_OFFSET)).read() }
    }

    /// The reference field or element at `offset`.
    ///
    /// # Safety
    /// The object has a reference at `offset`, and the caller keeps [the raw rule](crate) for the slot too.
    #[inline(always)]
    pub unsafe fn slot(self, offset: usize) -> Slot {
        Slot(self.address() + Bytes(offset))
    }
}

impl fmt::Debug for ObjRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.address().fmt(f)
    }
}

/// The place of a reference: a field, an element or a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Slot(Address);

impl Slot {
    /// The size of a slot.
    pub const SIZE: Bytes = Bytes(4);

    /// The slot at `address`.
    ///
    /// # Safety
    /// Whenever the slot is used, `address` is aligned and holds an `Option<ObjRef>`. The caller keeps
    /// [the raw rule](crate) for what it loads.
    #[inline(always)]
    pub const unsafe fn at(address: Address) -> Self {
        Self(address)
    }

    /// Where the slot is.
    #[inline(always)]
    pub const fn address(self) -> Address {
        self.0
    }

    /// The slot as an atomic, for volatile accesses and compare-and-swap.
    #[inline(always)]
    pub fn atomic<'a>(self) -> &'a AtomicU32 {
        // SAFETY: the promise made when the slot was created.
        unsafe { AtomicU32::from_ptr(self.0.as_ptr()) }
    }

    /// Reads the slot.
    #[inline(always)]
    pub fn load(self) -> Option<ObjRef> {
        // Acquire: pairs with `store`, so the object's header and initial contents are visible.
        NonZeroU32::new(self.atomic().load(Acquire)).map(ObjRef)
    }

    /// Writes the slot with no barrier, as suits a thread's root or a new object. Otherwise use
    /// [`Mutator::write`](crate::Mutator::write).
    #[inline(always)]
    pub fn store(self, value: Option<ObjRef>) {
        // Release: pairs with `load`.
        self.atomic().store(ObjRef::encode(value), Release);
    }

    /// The slot in `cell`, which holds only null or references.
    #[inline(always)]
    pub(crate) fn of(cell: &AtomicU32) -> Self {
        Self(Address::from_ptr(cell))
    }

    /// The slot `count` places further on, in a run of slots that is known to be that long.
    #[inline(always)]
    pub(crate) fn skip(self, count: usize) -> Self {
        Self(self.0 + Self::SIZE * count)
    }
}

/// The address at which the young generation starts. It is the top of the heap, so one comparison tells a young
/// reference from an old or null one.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(crate) struct Boundary(pub(crate) Address);

impl Boundary {
    #[inline(always)]
    pub(crate) fn young(self, value: Option<ObjRef>) -> Option<ObjRef> {
        let bits = ObjRef::encode(value);
        // SAFETY: the boundary is above zero, so `bits` is not null.
        (bits >= (self.0.0 >> ObjRef::SHIFT) as u32).then(|| ObjRef(unsafe { NonZeroU32::new_unchecked(bits) }))
    }

    #[inline(always)]
    pub(crate) fn is_young(self, object: ObjRef) -> bool {
        self.young(Some(object)).is_some()
    }

    /// Whether `slot`, which is in the heap, is in the old generation.
    #[inline(always)]
    pub(crate) fn is_old(self, slot: Slot) -> bool {
        slot.0 < self.0
    }
}
