//! The second pass of a full collection: update every slot and slide the live objects down, keeping their order.
//!
//! The old generation is packed first. Each young space follows it there if it fits, and is otherwise packed where it
//! is. Objects in the *dense prefix*, before the first dead word, stay put, and references to them need no lookup.
//!
//! A thread takes one chunk at a time. It updates the chunk's slots in place, waits at the [`Gate`] until the chunk's
//! destination is vacated, and copies the live words there while they are still in its cache.

use std::ops::Range;

use tenure_alloc::{Address, Bytes};

use super::crew::Helpers;
use super::gate::Gate;
use super::mark_table::{CHUNK, Marks, Straddler};
use crate::layout::{Kind, LayoutCache, Layouts};
use crate::spaces::Spaces;
use crate::{ObjRef, Slot, arch};

/// With fewer live chunks than this, the pass is over before a helper wakes.
const PARALLEL_FROM: usize = 8;
/// How far ahead of the object being updated memory is prefetched.
const LOOKAHEAD: Bytes = Bytes::kib(4);

/// A chunk that has live words.
struct Chunk {
    source: Range<Address>,
    live: Bytes,
    destination: Address,
}

/// Where everything goes.
pub(super) struct Plan<'a> {
    marks: Marks<'a>,
    chunks: Vec<Chunk>,
    dense_end: Address,
    /// How much each space holds afterwards, in address order.
    pub(super) used: [Bytes; 4],
}

impl<'a> Plan<'a> {
    /// Computes every new address, and commits the old generation's share.
    #[inline(always)]
    pub(super) fn new(spaces: &Spaces, marks: Marks<'a>) -> Self {
        let mut chunks = Vec::new();
        let mut live = [Bytes::ZERO; 4];
        let mut ends = [0; 4];
        for (number, space) in spaces.all().into_iter().enumerate() {
            let used = space.used();
            for start in (used.start.0..used.end.0).step_by(CHUNK.0).map(Address) {
                let source = start..used.end.min(start + CHUNK);
                let chunk = Chunk { live: marks.live(source.clone()), source, destination: Address::NULL };
                live[number] += chunk.live;
                chunks.extend((chunk.live != Bytes::ZERO).then_some(chunk));
            }
            ends[number] = chunks.len();
        }
        let total: Bytes = live.into_iter().sum();
        // If the young generation is emptied it can shrink, and the old one may take its memory.
        let wanted = if total <= spaces.old.max { total } else { spaces.old_limit() };
        if wanted > spaces.old.bump.capacity() {
            spaces.resize_if_possible(&spaces.old, wanted, false);
        }
        let mut used = [Bytes::ZERO; 4];
        let mut first = 0;
        for number in 0..used.len() {
            let target = if used[0] + live[number] <= spaces.old.bump.capacity() { 0 } else { number };
            for chunk in &mut chunks[first..ends[number]] {
                chunk.destination = spaces.all()[target].bump.start() + used[target];
                marks.assign(chunk.source.clone(), chunk.destination);
                used[target] += chunk.live;
            }
            first = ends[number];
        }
        Self { marks, chunks, dense_end: marks.find(false, spaces.old.used()), used }
    }

    /// Where `object`, which is alive, moves to.
    #[inline(always)]
    pub(super) fn forward(&self, object: ObjRef) -> ObjRef {
        // SAFETY: the object will be there when the pause ends.
        unsafe { ObjRef::from_address(self.marks.forward(object.address())) }
    }

    /// Carries out the plan for the heap's own slots and objects.
    pub(super) fn slide(&self, layouts: Layouts<'_>, helpers: &mut Helpers) {
        let gate = Gate::new(self.chunks.len());
        let work = || {
            while let Some(number) = gate.claim() {
                arch::with_bit_instructions(
                    #[inline(always)]
                    || self.slide_chunk(number, layouts, &gate),
                );
            }
        };
        if helpers.workers > 1 && self.chunks.len() >= PARALLEL_FROM { helpers.run(&work, work) } else { work() }
    }

    #[inline(always)]
    fn slide_chunk(&self, number: usize, layouts: Layouts<'_>, gate: &Gate) {
        let Chunk { ref source, live, destination } = self.chunks[number];
        Updater { marks: self.marks, layouts, dense_end: self.dense_end }.update_chunk(source);
        let first = self.chunks.partition_point(|other| other.source.end <= destination);
        let end = self.chunks.partition_point(|other| other.source.start < destination + live);
        gate.pass(number, first..end, || {
            let (mut next, mut to) = (source.start, destination);
            while let Some(run) = self.marks.first_run(next..source.end) {
                let size = run.end - run.start;
                if to != run.start {
                    // SAFETY: the destination is committed, and holds nothing live but this chunk's own words.
                    unsafe { run.start.as_ptr::<u8>().copy_to(to.as_ptr(), size.0) };
                }
                (next, to) = (run.end, to + size);
            }
        });
    }
}

#[derive(Clone, Copy)]
struct Updater<'a> {
    marks: Marks<'a>,
    layouts: Layouts<'a>,
    dense_end: Address,
}

impl Updater<'_> {
    #[inline(always)]
    fn update(self, slot: Slot) {
        // Null is below the dense prefix's end too.
        let address = Address((ObjRef::encode(slot.load()) as usize) << ObjRef::SHIFT);
        if address >= self.dense_end {
            // SAFETY: a live object refers only to live objects, and this one will be there when the pause ends.
            slot.store(Some(unsafe { ObjRef::from_address(self.marks.forward(address)) }));
        }
    }

    /// Updates the slots that lie in `chunk`. It reads nothing outside, where other threads may be moving things.
    #[inline(always)]
    fn update_chunk(self, chunk: &Range<Address>) {
        let entering = self.marks.straddler(chunk.start);
        let leaving = self.marks.straddler(chunk.start + CHUNK).filter(|straddler| straddler.start >= chunk.start);
        for straddler in [entering, leaving].into_iter().flatten() {
            self.update_part(straddler, chunk);
        }
        let mut next = entering.map_or(chunk.start, |straddler| straddler.end);
        let end = leaving.map_or(chunk.end, |straddler| straddler.start);
        let mut layouts = LayoutCache::new(self.layouts);
        while let Some(run) = self.marks.first_run(next..end) {
            next = run.start;
            while next < run.end {
                arch::prefetch(next + LOOKAHEAD);
                // SAFETY: a run of live words is a row of whole objects.
                let object = unsafe { ObjRef::from_address(next) };
                let layout = layouts.get(object.shape());
                next += layout.size_of(object);
                layout.for_each_slot(
                    object,
                    #[inline(always)]
                    |slot| self.update(slot),
                );
            }
        }
    }

    #[inline(always)]
    fn update_part(self, straddler: Straddler, chunk: &Range<Address>) {
        let layout = self.layouts.get(straddler.shape);
        if layout.kind == Kind::ReferenceArray {
            let first = straddler.start + layout.array_base();
            let end = first + Slot::SIZE * straddler.length as usize;
            for address in (first.max(chunk.start).0..end.min(chunk.end).0).step_by(Slot::SIZE.0) {
                // SAFETY: the address is that of an element.
                self.update(unsafe { Slot::at(Address(address)) });
            }
        } else {
            // SAFETY: for all but arrays of references, listing the slots does not read the object.
            layout.for_each_slot(unsafe { ObjRef::from_address(straddler.start) }, |slot| {
                if chunk.contains(&slot.address()) {
                    self.update(slot);
                }
            });
        }
    }
}
