//! Allocation, from the fast path to the slow: the cached part of the TLAB, the whole TLAB, a new TLAB or eden
//! itself, and at last a pause, which also makes the allocation so that no other thread takes the room first.
//!
//! The fast path makes one comparison. Whatever else must send an object the slow way (`PretenureSizeThreshold`,
//! `-XX:-UseTLAB`, `-XX:StressGC`) does so by shortening the part of the TLAB that the fast path sees.

use std::ops::Range;
use std::time::Instant;

use tenure_alloc::{Address, Bytes};

use super::Mutator;
use crate::arch::zero_uncached;
use crate::collect::Goal;
use crate::{Cause, Exhausted, ObjRef, ShapeId, header};

/// The fast path clears this many bytes after a header whatever the object's size, so it stops short of the TLAB's end.
pub(super) const EAGER_ZEROES: Bytes = Bytes(32);
/// What follows a copy this large is the spare room of a grown array, and would leave the cache before it is used.
const LARGE_COPY: Bytes = Bytes::kib(256);
const HEADER: Bytes = Bytes(header::SIZE);

/// Moves `top` on by `size`, unless that would pass `end`.
#[inline(always)]
fn bump(top: &mut Address, end: Address, size: Bytes) -> Option<Address> {
    // The sum cannot wrap: addresses and the sizes of shapes are both far below 2^63.
    let next = *top + size;
    (next <= end).then(|| std::mem::replace(top, next))
}

/// Writes the header, and the length of an array.
///
/// # Safety
/// The memory at `start` is the caller's, and large enough for the object.
#[inline(always)]
unsafe fn stamp(start: Address, shape: ShapeId, length: Option<u32>) -> ObjRef {
    // SAFETY: the caller's promise.
    unsafe {
        start.write(header::new(shape));
        if let Some(length) = length {
            (start + Bytes(header::LENGTH_OFFSET)).write(length);
        }
        ObjRef::from_address(start)
    }
}

/// Every method here returns a raw reference. Each `size` counts the header, and is that of the shape, or what
/// [`array_size`](crate::array_size) gives. A length is at most `i32::MAX`.
impl Mutator {
    #[inline(always)]
    fn bump(&self, size: Bytes) -> Option<Address> {
        let mut top = self.top.get();
        bump(&mut top, self.end.get(), size).inspect(|_| self.top.set(top))
    }

    #[inline(always)]
    fn bump_zeroed(&self, size: Bytes) -> Option<Address> {
        let start = self.bump(size)?;
        // SAFETY: the TLAB holds the object, and `EAGER_ZEROES` free bytes after it.
        unsafe {
            (start + HEADER).zero(EAGER_ZEROES);
            if size > HEADER + EAGER_ZEROES {
                (start + HEADER + EAGER_ZEROES).zero(size - HEADER - EAGER_ZEROES);
            }
        }
        Some(start)
    }

    /// Makes a zeroed young object if the TLAB has room. It is never a safepoint.
    ///
    /// # Safety
    /// `size` is that of `shape`, which is not an array's, and the caller keeps [the raw rule](crate).
    #[inline(always)]
    pub unsafe fn try_allocate(&self, shape: ShapeId, size: Bytes) -> Option<ObjRef> {
        // SAFETY: the memory was just claimed.
        self.bump_zeroed(size).map(|start| unsafe { stamp(start, shape, None) })
    }

    /// Makes a zeroed young array if the TLAB has room. It is never a safepoint.
    ///
    /// # Safety
    /// `size` is that of an array of `shape` and `length`, and the caller keeps [the raw rule](crate).
    #[inline(always)]
    pub unsafe fn try_allocate_array(&self, shape: ShapeId, size: Bytes, length: u32) -> Option<ObjRef> {
        // SAFETY: the memory was just claimed.
        self.bump_zeroed(size).map(|start| unsafe { stamp(start, shape, Some(length)) })
    }

    /// As [`try_allocate`](Self::try_allocate), or with a `length` as
    /// [`try_allocate_array`](Self::try_allocate_array), but nothing is zeroed.
    ///
    /// # Safety
    /// As for those. The caller also writes every field or element before the next safepoint, with no barrier needed.
    #[inline(always)]
    pub unsafe fn try_allocate_uninit(&self, shape: ShapeId, size: Bytes, length: Option<u32>) -> Option<ObjRef> {
        // SAFETY: the memory was just claimed.
        self.bump(size).map(|start| unsafe { stamp(start, shape, length) })
    }

    /// Makes a zeroed object, collecting if need be. It may be born old, so stores into it need the barrier.
    ///
    /// # Safety
    /// As for [`try_allocate`](Self::try_allocate).
    #[inline]
    pub unsafe fn allocate(&mut self, shape: ShapeId, size: Bytes) -> Result<ObjRef, Exhausted> {
        // SAFETY: the caller's promise.
        unsafe {
            self.try_allocate(shape, size).map_or_else(|| self.allocate_zeroed(shape, HEADER..size, None, false), Ok)
        }
    }

    /// Makes a zeroed array, collecting if need be. It may be born old, so stores into it need the barrier.
    ///
    /// # Safety
    /// As for [`try_allocate_array`](Self::try_allocate_array).
    #[inline]
    pub unsafe fn allocate_array(&mut self, shape: ShapeId, size: Bytes, length: u32) -> Result<ObjRef, Exhausted> {
        // SAFETY: the caller's promise, and every element is cleared.
        unsafe { self.allocate_array_to_fill(shape, size, length, HEADER) }
    }

    /// As [`allocate_array`](Self::allocate_array), but what lies before the offset `uncleared` may hold anything.
    ///
    /// # Safety
    /// As for that method. `uncleared` is at most `size`, and the caller writes the elements before it, none of which is
    /// a reference, before they are read.
    #[inline]
    pub unsafe fn allocate_array_to_fill(
        &mut self,
        shape: ShapeId,
        size: Bytes,
        length: u32,
        uncleared: Bytes,
    ) -> Result<ObjRef, Exhausted> {
        // SAFETY: the caller's promise.
        unsafe {
            let fast = self.try_allocate_array(shape, size, length);
            fast.map_or_else(|| self.allocate_zeroed(shape, uncleared..size, Some(length), false), Ok)
        }
    }

    /// Makes a zeroed object, or with a `length` an array, in the old generation. Only when that is full is it young.
    ///
    /// # Safety
    /// As for [`try_allocate`](Self::try_allocate) or [`try_allocate_array`](Self::try_allocate_array).
    pub unsafe fn allocate_old(
        &mut self,
        shape: ShapeId,
        size: Bytes,
        length: Option<u32>,
    ) -> Result<ObjRef, Exhausted> {
        // SAFETY: the caller's promise.
        unsafe { self.allocate_zeroed(shape, HEADER..size, length, true) }
    }

    /// As [`try_allocate_uninit`](Self::try_allocate_uninit), but collecting if need be. The first stores need no
    /// barrier even if the object is born old.
    ///
    /// # Safety
    /// As for that method.
    pub unsafe fn allocate_uninit(
        &mut self,
        shape: ShapeId,
        size: Bytes,
        length: Option<u32>,
    ) -> Result<ObjRef, Exhausted> {
        let start = self.bump(size).map_or_else(|| self.claim(size, false), Ok)?;
        // SAFETY: the memory was just claimed.
        let object = unsafe { stamp(start, shape, length) };
        self.remember_all(object);
        Ok(object)
    }

    /// Takes the bump pointer out of the mutator, so that a hot loop can keep it in a register.
    #[inline(always)]
    pub fn cursor(&mut self) -> Cursor<'_> {
        Cursor { top: self.top.get(), end: self.end.get(), mutator: self }
    }

    /// # Safety
    /// `zeroed` ends at the size of `shape` and `length`.
    #[cold]
    unsafe fn allocate_zeroed(
        &mut self,
        shape: ShapeId,
        zeroed: Range<Bytes>,
        length: Option<u32>,
        old: bool,
    ) -> Result<ObjRef, Exhausted> {
        let start = self.claim(zeroed.end, old)?;
        let (first, end, spaces) = (start + zeroed.start, start + zeroed.end, &self.heap.spaces);
        // Memory that has never been used is zero already, and need not be made resident.
        let space = if start < self.boundary.0 { &spaces.old } else { &spaces.eden };
        let fresh = space.bump.untouched().clamp(first, end);
        // SAFETY: the memory was just claimed.
        unsafe {
            if zeroed.start >= LARGE_COPY {
                zero_uncached(first..fresh)
            } else {
                first.zero(fresh - first)
            }
            Ok(stamp(start, shape, length))
        }
    }

    /// Whether an allocation has left the fast path since the last call. Sampling those favours no size of object.
    #[inline]
    pub fn take_refilled(&self) -> bool {
        self.refilled.take()
    }

    /// Finds `size` bytes, in the old generation if `old`.
    #[cold]
    fn claim(&mut self, size: Bytes, old: bool) -> Result<Address, Exhausted> {
        self.poll();
        self.refilled.set(self.refilled.get() || !old);
        let old = old || size > self.heap.spaces.largest_young_object;
        loop {
            self.write_back();
            let found = self.private(|private| private.claim(&self.heap, size, old));
            self.reload();
            if let Some(start) = found {
                return Ok(start);
            }
            self.hold_back();
            let asked = Instant::now();
            let found = if self.in_critical() {
                self.heap.spaces.claim_old(size)
            } else {
                let Some(found) = self.try_collect(Goal::Allocate { size, old }, Cause::AllocationFailure) else {
                    continue;
                };
                found
            };
            match found {
                Some(_) => {
                    self.refusals = 0;
                    self.private(|private| private.count_outside_tlab(size));
                }
                None => self.note_refusal(asked),
            }
            return found.ok_or(Exhausted);
        }
    }

    /// Writes the cached bump pointer back to the TLAB (M2).
    #[inline(always)]
    pub(super) fn write_back(&self) {
        self.private(|private| private.tlab.set_top(self.top.get()));
    }

    /// Caches the part of the TLAB that the fast path may use (M2).
    pub(super) fn reload(&self) {
        let (top, free) = self.private(|private| (private.tlab.top(), private.tlab.free()));
        let largest = if self.stress == 0 { self.heap.spaces.largest_young_object } else { Bytes::ZERO };
        self.top.set(top);
        self.end.set(top + free.saturating_sub(EAGER_ZEROES).min(largest));
    }
}

/// A mutator whose bump pointer is in local variables. Dropping the cursor puts it back.
pub struct Cursor<'m> {
    top: Address,
    end: Address,
    mutator: &'m mut Mutator,
}

impl Cursor<'_> {
    /// As [`Mutator::allocate_uninit`]. If there is a pause, the references in `live` are roots and are updated, as
    /// the registers of compiled code would be.
    ///
    /// # Safety
    /// As for that method.
    #[inline(always)]
    pub unsafe fn allocate_uninit<const N: usize>(
        &mut self,
        shape: ShapeId,
        size: Bytes,
        length: Option<u32>,
        live: &mut [Option<ObjRef>; N],
    ) -> Result<ObjRef, Exhausted> {
        match bump(&mut self.top, self.end, size) {
            // SAFETY: the memory was just claimed.
            Some(start) => Ok(unsafe { stamp(start, shape, length) }),
            // SAFETY: the caller's promise.
            None => self.safepoint(live, move |mutator| unsafe { mutator.allocate_uninit(shape, size, length) }),
        }
    }

    /// As [`Mutator::poll`], with the references in `live` as roots.
    #[inline(always)]
    pub fn poll<const N: usize>(&mut self, live: &mut [Option<ObjRef>; N]) {
        if self.mutator.is_poll_due() {
            self.safepoint(live, Mutator::poll);
        }
    }

    /// As [`Mutator::write`].
    #[inline(always)]
    pub fn write(&self, slot: crate::Slot, value: Option<ObjRef>) {
        self.mutator.write(slot, value);
    }

    /// Runs `work` out of line. Everything goes by value, so that neither the cursor nor `live` needs an address.
    #[inline(always)]
    fn safepoint<const N: usize, R>(
        &mut self,
        live: &mut [Option<ObjRef>; N],
        work: impl FnOnce(&mut Mutator) -> R,
    ) -> R {
        #[cold]
        #[inline(never)]
        fn spilled<const N: usize, R>(
            mutator: &mut Mutator,
            live: [Option<ObjRef>; N],
            work: impl FnOnce(&mut Mutator) -> R,
        ) -> ([Option<ObjRef>; N], R) {
            let mark = mutator.mark_locals();
            // SAFETY: the slots are read once, before the scope is closed.
            let slots = live.map(|value| unsafe { mutator.push_local(value) });
            let result = work(mutator);
            let live = slots.map(crate::Slot::load);
            mutator.truncate_locals(mark);
            (live, result)
        }
        self.mutator.top.set(self.top);
        let result;
        (*live, result) = spilled(self.mutator, *live, work);
        (self.top, self.end) = (self.mutator.top.get(), self.mutator.end.get());
        result
    }
}

impl Drop for Cursor<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.mutator.top.set(self.top);
    }
}
