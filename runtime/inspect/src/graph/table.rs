//! Large arrays that go straight back to the kernel, and whose absence is an error and not an abort.

use std::ops::{Deref, DerefMut};

use tenure_alloc::{Bytes, Region};

use super::Exceeded;

/// An array of numbers that start at zero. Only the pages that are written take memory.
pub(crate) struct Table {
    region: Region,
    length: usize,
}

impl Table {
    pub fn zeroed(length: usize) -> Result<Self, Exceeded> {
        let region = Region::zeroed(Bytes(length * size_of::<u32>())).map_err(|_| Exceeded::Memory)?;
        // Accesses are at random, so most would miss the TLB too.
        region.prefer_huge_pages(region.range());
        Ok(Self { region, length })
    }
}

impl Deref for Table {
    type Target = [u32];

    #[inline(always)]
    fn deref(&self) -> &[u32] {
        // SAFETY: the region is this table's alone, and holds that many numbers.
        unsafe { std::slice::from_raw_parts(self.region.start().as_ptr(), self.length) }
    }
}

impl DerefMut for Table {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u32] {
        // SAFETY: as in `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.region.start().as_ptr(), self.length) }
    }
}
