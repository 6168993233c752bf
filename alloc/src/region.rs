//! Address space that is reserved at once and backed by memory piece by piece.
//!
//! Reserved pages fault when touched. Committed pages read as zero at first and become resident when written.
//! Uncommitting gives them back to the kernel.

use std::io;
use std::ops::Range;

use memmap2::{MmapOptions, MmapRaw};

use crate::purpose::PURPOSES;
use crate::{Address, Bytes, Purpose};

/// The size of the kernel's small pages.
pub fn page_size() -> Bytes {
    // SAFETY: `sysconf` has no preconditions, and this query cannot fail.
    Bytes(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize)
}

/// The kernel refused address space or memory.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {size} of memory: {source}")]
pub struct MapError {
    action: &'static str,
    size: Bytes,
    source: io::Error,
}

impl MapError {
    fn last(action: &'static str, size: Bytes) -> Self {
        Self { action, size, source: io::Error::last_os_error() }
    }
}

/// An anonymous mapping, unmapped on drop.
#[derive(Debug)]
pub struct Region {
    start: Address,
    size: Bytes,
    /// `None` for a mapping that memmap2 cannot make.
    mapping: Option<MmapRaw>,
}

impl Region {
    /// Maps `size` bytes, rounded up to pages, all readable and writable. Only the pages written take memory.
    pub fn zeroed(size: Bytes) -> Result<Self, MapError> {
        let size = size.max(Bytes(1)).align_up(page_size());
        let mapped = MmapOptions::new().len(size.0).no_reserve_swap().map_anon();
        let mapping = MmapRaw::from(mapped.map_err(|source| MapError { action: "reserve", size, source })?);
        Ok(Self { start: Address::from_ptr(mapping.as_mut_ptr()), size, mapping: Some(mapping) })
    }

    /// Reserves `size` bytes, rounded up to pages, with nothing committed.
    pub fn reserve(size: Bytes) -> Result<Self, MapError> {
        let region = Self::zeroed(size)?;
        region.protect(region.range(), libc::PROT_NONE, "reserve")?;
        Ok(region)
    }

    /// Reserves `size` bytes at the highest free multiple of `alignment` inside `within`.
    pub fn reserve_within(size: Bytes, alignment: Bytes, within: Range<Address>) -> Result<Self, MapError> {
        let size = size.align_up(page_size());
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_FIXED_NOREPLACE;
        let mut end = within.end;
        while end >= within.start && end - within.start >= size {
            let start = (end - size).align_down(alignment);
            if start < within.start {
                break;
            }
            // SAFETY: `MAP_FIXED_NOREPLACE` never disturbs an existing mapping.
            let mapped = unsafe { libc::mmap(start.as_ptr(), size.0, libc::PROT_NONE, flags, -1, 0) };
            if mapped != libc::MAP_FAILED {
                let region = Self { start: Address::from_ptr(mapped), size, mapping: None };
                // A kernel older than 4.17 takes the address as a hint, and may map elsewhere.
                if region.start == start {
                    return Ok(region);
                }
            } else if io::Error::last_os_error().raw_os_error() != Some(libc::EEXIST) {
                return Err(MapError::last("reserve", size));
            }
            end -= alignment;
        }
        let source = io::Error::other(format!("no free range that large below address {:?}", within.end));
        Err(MapError { action: "reserve", size, source })
    }

    /// Maps `size` bytes twice: first to be written, and then to be executed. No address allows both.
    pub fn writable_and_executable(size: Bytes) -> Result<[Self; 2], MapError> {
        let size = size.align_up(page_size());
        let own = |mapped| match mapped {
            libc::MAP_FAILED => Err(MapError::last("reserve", size)),
            _ => Ok(Self { start: Address::from_ptr(mapped), size, mapping: None }),
        };
        let (access, flags) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE);
        // SAFETY: the kernel chooses the address.
        let writable = own(unsafe { libc::mmap(std::ptr::null_mut(), size.0, access, flags, -1, 0) })?;
        // SAFETY: with an old size of zero, a shared mapping stays, and its pages are mapped again elsewhere.
        let executable = own(unsafe { libc::mremap(writable.start.as_ptr(), 0, size.0, libc::MREMAP_MAYMOVE) })?;
        executable.protect(executable.range(), libc::PROT_READ | libc::PROT_EXEC, "make executable")?;
        Ok([writable, executable])
    }

    /// Lists the region in [`regions_by_purpose`](crate::regions_by_purpose) for as long as it lives.
    #[must_use]
    pub fn used_for(self, purpose: Purpose) -> Self {
        PURPOSES.lock().insert(self.start, (self.end(), purpose));
        self
    }

    /// The first address.
    #[inline]
    pub fn start(&self) -> Address {
        self.start
    }

    /// The address after the last.
    #[inline]
    pub fn end(&self) -> Address {
        self.start + self.size
    }

    /// The reserved size.
    #[inline]
    pub fn size(&self) -> Bytes {
        self.size
    }

    /// All of the region.
    #[inline]
    pub fn range(&self) -> Range<Address> {
        self.start..self.end()
    }

    /// Makes every page that `range` touches readable and writable. Pages already committed keep their contents.
    pub fn commit(&self, range: Range<Address>) -> Result<(), MapError> {
        self.protect(self.pages_around(range), libc::PROT_READ | libc::PROT_WRITE, "commit")
    }

    /// Gives the pages wholly inside `range` back to the kernel, and makes them fault when touched.
    ///
    /// # Safety
    /// Nothing in those pages is in use.
    pub unsafe fn uncommit(&self, range: Range<Address>) -> Result<(), MapError> {
        // SAFETY: the caller's promise.
        unsafe { self.discard(range.clone()) };
        self.protect(self.pages_inside(range), libc::PROT_NONE, "uncommit")
    }

    /// Gives the pages wholly inside `range` back to the kernel. They stay committed, and read as zero.
    ///
    /// # Safety
    /// Nothing in those pages is in use.
    pub unsafe fn discard(&self, range: Range<Address>) {
        // SAFETY: the caller gives up the contents.
        unsafe { Self::advise(self.pages_inside(range), libc::MADV_DONTNEED) };
    }

    /// Asks for no transparent huge pages, even where the kernel gives them unasked.
    pub fn avoid_huge_pages(&self) {
        // SAFETY: this advice leaves the contents alone.
        unsafe { Self::advise(self.range(), libc::MADV_NOHUGEPAGE) };
    }

    /// Asks for transparent huge pages in `range`. The kernel is free to refuse.
    pub fn prefer_huge_pages(&self, range: Range<Address>) {
        // SAFETY: this advice leaves the contents alone.
        unsafe { Self::advise(self.pages_inside(range), libc::MADV_HUGEPAGE) };
    }

    /// Makes the committed pages of `range` resident now, and not at their first use. Linux before 5.14 ignores it.
    pub fn populate(&self, range: Range<Address>) {
        // SAFETY: this advice leaves the contents alone.
        unsafe { Self::advise(self.pages_around(range), libc::MADV_POPULATE_WRITE) };
    }

    /// # Safety
    /// The caller accepts what `advice` does to the contents of `pages`.
    unsafe fn advise(pages: Range<Address>, advice: libc::c_int) {
        if !pages.is_empty() {
            // SAFETY: the caller's promise.
            unsafe { libc::madvise(pages.start.as_ptr(), (pages.end - pages.start).0, advice) };
        }
    }

    fn protect(&self, pages: Range<Address>, protection: libc::c_int, action: &'static str) -> Result<(), MapError> {
        if pages.is_empty() {
            return Ok(());
        }
        let size = pages.end - pages.start;
        // SAFETY: the pages are this region's, and callers take access away only from pages that are not in use.
        match unsafe { libc::mprotect(pages.start.as_ptr(), size.0, protection) } {
            0 => Ok(()),
            _ => Err(MapError::last(action, size)),
        }
    }

    fn pages_around(&self, range: Range<Address>) -> Range<Address> {
        self.check(&range);
        if range.is_empty() { range } else { range.start.align_down(page_size())..range.end.align_up(page_size()) }
    }

    fn pages_inside(&self, range: Range<Address>) -> Range<Address> {
        self.check(&range);
        range.start.align_up(page_size())..range.end.align_down(page_size())
    }

    fn check(&self, range: &Range<Address>) {
        let inside = self.start <= range.start && range.end <= self.end();
        assert!(inside || range.is_empty(), "{range:?} is outside the region {:?}", self.range());
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        PURPOSES.lock().remove(&self.start);
        if self.mapping.is_none() {
            // SAFETY: this region made the mapping, and nothing else unmaps it.
            unsafe { libc::munmap(self.start.as_ptr(), self.size.0) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uncommitted_pages_come_back_zeroed() {
        let region = Region::reserve(Bytes::mib(1)).unwrap();
        region.commit(region.range()).unwrap();
        // SAFETY: the region is committed at each access, and is this test's alone.
        unsafe {
            region.start().write(7_u64);
            region.uncommit(region.range()).unwrap();
            region.commit(region.range()).unwrap();
            assert_eq!(region.start().read::<u64>(), 0);
        }
    }

    #[test]
    fn placed_regions_share_a_window_until_it_is_full() {
        let window = Address(Bytes::gib(8).0)..Address(Bytes::gib(8).0) + Bytes::mib(8);
        let reserve = || Region::reserve_within(Bytes::mib(4), Bytes::mib(2), window.clone());
        let (high, low) = (reserve().unwrap(), reserve().unwrap());
        assert_eq!((low.start(), low.end(), high.end()), (window.start, high.start(), window.end));
        assert!(reserve().unwrap_err().to_string().contains("no free range"));
        drop(high);
        assert_eq!(reserve().unwrap().end(), window.end);
    }
}
