//! The code cache's memory: mapped once to write and once to execute.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tenure_alloc::{Bytes, MapError, Purpose, Region};
use tenure_vm::compiled::{CodeIndex, Routine};

use crate::lower::{Callee, MachineCode};

/// The cache begins with a jump to each routine, so that code reaches them all by 32-bit displacements.
const PAD_SIZE: usize = 16;
const PADS_END: usize = (Routine::ALL.len() * PAD_SIZE).next_multiple_of(CodeIndex::GRANULE);
/// `jmp [rip]`, which the address follows.
const JUMP_THROUGH_NEXT: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];

/// Free ranges, which are handed out by best fit and joined when they meet.
#[derive(Default)]
struct FreeList {
    by_start: BTreeMap<usize, usize>,
    by_size: BTreeSet<(usize, usize)>,
}

impl FreeList {
    fn remove(&mut self, start: usize) -> Option<usize> {
        self.by_start.remove(&start).inspect(|&size| _ = self.by_size.remove(&(size, start)))
    }

    fn give(&mut self, Range { mut start, mut end }: Range<usize>) {
        end += self.remove(end).unwrap_or(0);
        if let Some((&before, _)) = self.by_start.range(..start).next_back().filter(|(at, size)| *at + *size == start) {
            self.remove(before);
            start = before;
        }
        if start < end {
            self.by_start.insert(start, end - start);
            self.by_size.insert((end - start, start));
        }
    }

    fn take(&mut self, size: usize) -> Option<usize> {
        let &(found, start) = self.by_size.range((size, 0)..).next()?;
        self.remove(start);
        self.give(start + size..start + found);
        Some(start)
    }
}

pub struct CodeMemory {
    writable: Region,
    executable: Region,
    pub index: &'static CodeIndex,
    free: FreeList,
    pub used: usize,
    pub peak: usize,
    /// How far it has ever been written.
    pub touched: usize,
}

impl CodeMemory {
    pub fn new(size: Bytes) -> Result<Self, MapError> {
        let [writable, executable] =
            Region::writable_and_executable(size)?.map(|region| region.used_for(Purpose::Code));
        let (index, mut free) = (CodeIndex::create(executable.start().0..executable.end().0)?, FreeList::default());
        free.give(PADS_END..size.0 - size.0 % CodeIndex::GRANULE);
        let mut this = Self { writable, executable, index, free, used: PADS_END, peak: PADS_END, touched: PADS_END };
        for (pad, routine) in this.unused(0..PADS_END).chunks_mut(PAD_SIZE).zip(Routine::ALL) {
            let jump = [&JUMP_THROUGH_NEXT[..], &routine.address().to_le_bytes()].concat();
            pad[..jump.len()].copy_from_slice(&jump);
        }
        Ok(this)
    }

    /// The bytes at these offsets, where no thread runs.
    fn unused(&mut self, range: Range<usize>) -> &mut [u8] {
        // SAFETY: the region is writable throughout, and this is the only view of it as data.
        let all = unsafe { std::slice::from_raw_parts_mut(self.writable.start().as_ptr(), self.writable.size().0) };
        &mut all[range]
    }

    /// Copies `code` in, and returns its addresses, if there is room.
    pub fn place(&mut self, code: &MachineCode) -> Option<Range<usize>> {
        let size = code.bytes.len().next_multiple_of(CodeIndex::GRANULE);
        let offset = self.free.take(size)?;
        let bytes = self.unused(offset..offset + code.bytes.len());
        bytes.copy_from_slice(&code.bytes);
        for &(at, callee, addend) in &code.relocations {
            let pad = Routine::ALL.iter().position(|&routine| Callee::Routine(routine) == callee);
            let distance = pad.map_or(offset, |pad| pad * PAD_SIZE) as i64 + addend - (offset + at) as i64;
            bytes[at..][..4].copy_from_slice(&(distance as i32).to_le_bytes());
        }
        self.used += size;
        (self.peak, self.touched) = (self.peak.max(self.used), self.touched.max(offset + size));
        let start = self.executable.start().0 + offset;
        Some(start..start + code.bytes.len())
    }

    /// Frees what [`place`](Self::place) has returned.
    pub fn release(&mut self, range: &Range<usize>) {
        let (offset, size) =
            (range.start - self.executable.start().0, range.len().next_multiple_of(CodeIndex::GRANULE));
        self.used -= size;
        self.free.give(offset..offset + size);
    }
}

#[test]
fn freed_ranges_join_and_none_is_handed_out_twice() {
    let (mut random, mut free, mut taken) =
        (fastrand::Rng::with_seed(1), FreeList::default(), Vec::<Range<usize>>::new());
    free.give(0..10_000);
    for _ in 0..5000 {
        let size = random.usize(1..300);
        match free.take(size).map(|start| start..start + size) {
            Some(range) => {
                assert!(
                    range.end <= 10_000
                        && taken.iter().all(|other| other.end <= range.start || range.end <= other.start)
                );
                taken.push(range);
            }
            None => free.give(taken.swap_remove(random.usize(..taken.len()))),
        }
    }
    taken.into_iter().for_each(|range| free.give(range));
    assert_eq!(free.take(10_000), Some(0));
}
