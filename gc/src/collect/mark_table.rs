//! The side table of a full collection: which words are alive, and where they will go.
//!
//! Marking sets one bit for *every* word of a live object. Each block of 64 words then gets the new address of its
//! first live word, so an object's new address is that plus a count of bits. No object needs a forwarding pointer, and
//! any slot can be updated at any time, even after its target has moved.
//!
//! The bits do not say where objects start. So that threads can slide *chunks* separately, marking also notes the
//! object that straddles the start of each chunk.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use tenure_alloc::sync::AtomicWord;
use tenure_alloc::{Address, Bytes, MapError, Purpose, Region};

use crate::config::HEAP_ALIGNMENT;
use crate::{ObjRef, ShapeId, header};

const BLOCK_WORDS: usize = u64::BITS as usize;
const BLOCK: Bytes = Bytes(BLOCK_WORDS * header::ALIGNMENT);
/// A chunk and its destination fit in a processor's own cache together.
pub(super) const CHUNK: Bytes = Bytes::kib(128);

#[repr(C)]
struct Block {
    bits: AtomicU64,
    /// The word that the block's first live word moves to.
    destination: AtomicU32,
}

/// An object that starts before a chunk and ends in or after it. All zeroes means that there is none.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Straddler {
    pub(super) start: Address,
    pub(super) end: Address,
    /// The length, if the object is an array.
    pub(super) length: u32,
    pub(super) shape: ShapeId,
}

pub(crate) struct MarkTable {
    blocks: Region,
    straddlers: Region,
    heap_start: Address,
}

impl MarkTable {
    pub(super) fn new(heap: Range<Address>, old: Range<Address>) -> Result<Self, MapError> {
        let table_for = |range: Range<Address>| Bytes(size_of::<Block>()) * ((range.end - range.start).0 / BLOCK.0);
        let blocks = Region::zeroed(table_for(heap.clone()))?.used_for(Purpose::Collector);
        let straddlers = Region::zeroed(Bytes(size_of::<Straddler>()) * ((heap.end - heap.start).0 / CHUNK.0 + 1))?
            .used_for(Purpose::Collector);
        // A small heap uses only the start of the table, and would pay more to clear a huge page than it gained.
        blocks.prefer_huge_pages(blocks.start() + HEAP_ALIGNMENT / 4..blocks.start() + table_for(old));
        Ok(Self { blocks, straddlers, heap_start: heap.start })
    }

    pub(super) fn view(&self) -> Marks<'_> {
        let bias = |table: &Region, unit: Bytes, entry: usize| {
            table.start().0.wrapping_sub(self.heap_start.0 / unit.0 * entry)
        };
        Marks {
            blocks: bias(&self.blocks, BLOCK, size_of::<Block>()),
            straddlers: bias(&self.straddlers, CHUNK, size_of::<Straddler>()),
            table: std::marker::PhantomData,
        }
    }

    /// Clears the table by giving its memory back.
    pub(super) fn clear(&mut self) {
        for table in [&self.blocks, &self.straddlers] {
            // SAFETY: no view is left, and all zeroes is the empty table.
            unsafe { table.discard(table.range()) };
        }
    }
}

/// The places that address zero would have in the table. Every address passed in is in the heap.
#[derive(Clone, Copy)]
pub(super) struct Marks<'t> {
    blocks: usize,
    straddlers: usize,
    table: std::marker::PhantomData<&'t MarkTable>,
}

#[inline(always)]
fn word_of(address: Address) -> usize {
    address.0 >> ObjRef::SHIFT
}

/// The lowest `count` bits, for a count from 1 to 64.
#[inline(always)]
fn low_bits(count: usize) -> u64 {
    u64::MAX >> (BLOCK_WORDS - count)
}

/// Sets `bits` in `block`, and returns whether they were clear.
#[inline(always)]
pub fn set_marks<const PARALLEL: bool>(block: &impl AtomicWord, bits: u64) -> bool {
    // Relaxed: a mark publishes nothing, since objects do not change while they are marked.
    let before = if PARALLEL { block.fetch_or(bits, Relaxed) } else { block.load(Relaxed) };
    if !PARALLEL {
        block.store(before | bits, Relaxed);
    }
    before & bits == 0
}

/// The bits of `object`, if it lies in one block.
#[inline(always)]
fn bits_in_block(object: ObjRef, size: Bytes) -> Option<u64> {
    let (place, words) = (object.bits() as usize % BLOCK_WORDS, size.0 >> ObjRef::SHIFT);
    (place + words <= BLOCK_WORDS).then(|| low_bits(words) << place)
}

/// One thread's marks in the block that it is working in, which reach the table when it moves on or is dropped.
///
/// Neighbours thus cost one atomic operation between them. The price is that two threads may both scan an object.
pub(super) struct Pen<'t, const PARALLEL: bool> {
    marks: Marks<'t>,
    /// The first word of the block.
    word: usize,
    /// The bits that the table had when the pen came here, and those with the pen's own added.
    found: u64,
    bits: u64,
}

impl<'t, const PARALLEL: bool> Pen<'t, PARALLEL> {
    #[inline(always)]
    pub(super) fn new(marks: Marks<'t>) -> Self {
        Self { marks, word: 0, found: 0, bits: 0 }
    }

    /// Moves to `object`'s block, and returns whether the object is known to be marked.
    #[inline(always)]
    pub(super) fn move_to(&mut self, object: ObjRef) -> bool {
        let (word, place) = (object.bits() as usize & !(BLOCK_WORDS - 1), object.bits() as usize % BLOCK_WORDS);
        if word != self.word {
            self.flush();
            self.found = self.marks.block(word).bits.load(Relaxed);
            (self.word, self.bits) = (word, self.found);
        }
        self.bits >> place & 1 != 0
    }

    /// Marks `object`, which the pen has moved to, unless it runs past the block. Returns whether it did.
    #[inline(always)]
    pub(super) fn try_mark(&mut self, object: ObjRef, size: Bytes) -> bool {
        bits_in_block(object, size).map(|bits| self.bits |= bits).is_some()
    }

    #[inline(always)]
    fn flush(&self) {
        if self.bits != self.found {
            self.marks.set::<PARALLEL>(self.word, self.bits);
        }
    }
}

impl<const PARALLEL: bool> Drop for Pen<'_, PARALLEL> {
    #[inline(always)]
    fn drop(&mut self) {
        self.flush();
    }
}

impl<'t> Marks<'t> {
    #[inline(always)]
    pub(super) fn place(self, word: usize) -> Address {
        Address(self.blocks.wrapping_add(word / BLOCK_WORDS * size_of::<Block>()))
    }

    #[inline(always)]
    fn block(self, word: usize) -> &'t Block {
        // SAFETY: the table has a block for every word of the heap.
        unsafe { &*self.place(word).as_ptr() }
    }

    fn straddler_place(self, address: Address) -> Address {
        Address(self.straddlers.wrapping_add(address.0 / CHUNK.0 * size_of::<Straddler>()))
    }

    #[inline(always)]
    pub(super) fn is_marked(self, object: ObjRef) -> bool {
        let word = object.bits() as usize;
        self.block(word).bits.load(Relaxed) >> (word % BLOCK_WORDS) & 1 != 0
    }

    /// Sets `bits` in the block of `word`, and returns whether they were clear.
    #[inline(always)]
    fn set<const PARALLEL: bool>(self, word: usize, bits: u64) -> bool {
        set_marks::<PARALLEL>(&self.block(word).bits, bits)
    }

    /// Marks `object` at once, and returns whether this call was the first to.
    #[inline(never)]
    pub(super) fn mark<const PARALLEL: bool>(self, object: ObjRef, size: Bytes) -> bool {
        let word = object.bits() as usize;
        let inside = bits_in_block(object, size);
        let first = self.set::<PARALLEL>(word, inside.unwrap_or(u64::MAX << (word % BLOCK_WORDS)));
        if first && inside.is_none() {
            self.mark_rest::<PARALLEL>(object, size);
        }
        first
    }

    /// Marks the part of `object` that lies beyond its first block.
    fn mark_rest<const PARALLEL: bool>(self, object: ObjRef, size: Bytes) {
        let (start, end) = (object.address(), object.address() + size);
        let mut word = word_of(start.align_down(BLOCK) + BLOCK);
        while word + BLOCK_WORDS < word_of(end) {
            self.block(word).bits.store(u64::MAX, Relaxed);
            word += BLOCK_WORDS;
        }
        self.set::<PARALLEL>(word, low_bits(word_of(end) - word));
        let mut chunk = start.align_down(CHUNK) + CHUNK;
        while chunk < end {
            let straddler = Straddler { start, end, length: object.array_length(), shape: object.shape() };
            // SAFETY: the table has a place for every chunk, and only one object straddles a chunk's start.
            unsafe { self.straddler_place(chunk).write(straddler) };
            chunk += CHUNK;
        }
    }

    /// The live object that straddles `chunk_start`, once marking is over.
    pub(super) fn straddler(self, chunk_start: Address) -> Option<Straddler> {
        // SAFETY: the table has a place for every chunk, and for the heap's end.
        let found = unsafe { self.straddler_place(chunk_start).read::<Straddler>() };
        (found.start != Address::NULL).then_some(found)
    }

    /// The blocks of `range`, which starts on a block.
    #[inline(always)]
    fn blocks(self, range: Range<Address>) -> impl Iterator<Item = &'t Block> {
        (word_of(range.start)..word_of(range.end)).step_by(BLOCK_WORDS).map(move |word| self.block(word))
    }

    /// The live bytes in `range`, which starts on a block.
    #[inline(always)]
    pub(super) fn live(self, range: Range<Address>) -> Bytes {
        let mut words = 0;
        for block in self.blocks(range) {
            words += block.bits.load(Relaxed).count_ones() as usize;
        }
        Bytes(words << ObjRef::SHIFT)
    }

    /// Decides that the live words of `range`, which starts on a block, move to `destination` and after.
    #[inline(always)]
    pub(super) fn assign(self, range: Range<Address>, destination: Address) {
        let mut next = word_of(destination) as u32;
        for block in self.blocks(range) {
            let bits = block.bits.load(Relaxed);
            if bits != 0 {
                block.destination.store(next, Relaxed);
                next = next.wrapping_add(bits.count_ones());
            }
        }
    }

    /// Where the live word at `address` moves to.
    #[inline(always)]
    pub(super) fn forward(self, address: Address) -> Address {
        let (block, place) = (self.block(word_of(address)), word_of(address) % BLOCK_WORDS);
        let before = (block.bits.load(Relaxed) & !(u64::MAX << place)).count_ones();
        Address(((block.destination.load(Relaxed) + before) as usize) << ObjRef::SHIFT)
    }

    /// The first address in `range` whose word is alive if `alive` and dead if not, or else the end.
    #[inline(always)]
    pub(super) fn find(self, alive: bool, range: Range<Address>) -> Address {
        let mut word = word_of(range.start);
        while word < word_of(range.end) {
            let bits = self.block(word).bits.load(Relaxed);
            let rest = (if alive { bits } else { !bits }) >> (word % BLOCK_WORDS);
            if rest != 0 {
                return Address((word + rest.trailing_zeros() as usize) << ObjRef::SHIFT).min(range.end);
            }
            word = (word / BLOCK_WORDS + 1) * BLOCK_WORDS;
        }
        range.end
    }

    /// The first unbroken stretch of live words in `range`.
    #[inline(always)]
    pub(super) fn first_run(self, range: Range<Address>) -> Option<Range<Address>> {
        let start = self.find(true, range.clone());
        (start < range.end).then(|| start..self.find(false, start..range.end))
    }
}
