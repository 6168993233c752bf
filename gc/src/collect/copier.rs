//! One thread's part in a [young collection](super::young).
//!
//! A task is a slot. Its target is copied and scanned when the slot leaves the stack, or the [queue](super::lookahead).
//!
//! Invariant Y1: a slot on the stack refers to eden or the survivor space in use, and is on no other stack.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::{Address, Bytes, Tlab};

use super::islands::Islands;
use super::lookahead::{Queue, are_close};
use super::work::{Run, Task, Tracer};
use super::{forwarding, references};
use crate::arch::{prefetch, prefetch_around, prefetch_neighbours};
use crate::cards::{Card, Cards};
use crate::header::{self, AGE_SHIFT, MAX_AGE, SELF_FORWARDED};
use crate::layout::{Kind, Layout, LayoutCache};
use crate::object::Boundary;
use crate::roots::RootSink;
use crate::{Heap, ObjRef, ReferenceKind, Slot, filler};

/// How much of a space a copier claims at a time.
const BUFFER: Bytes = Bytes::kib(32);
/// Copying this many bytes counts as a step of the trace, so that a few large objects are shared out too.
const BYTES_PER_STEP: usize = 128;
/// A survivor space that cannot take an object this small is full.
const SMALL: Bytes = Bytes(256);

/// The bytes copied, by their age before the collection.
#[derive(Default)]
pub(crate) struct Copied {
    /// To the survivor space.
    pub(crate) kept: [Bytes; MAX_AGE as usize + 1],
    /// To the old generation.
    pub(crate) promoted: [Bytes; MAX_AGE as usize + 1],
    /// What was left in eden instead.
    pub(crate) passed_over: Bytes,
    /// Of all three, what came from the quarter of eden that was filled first.
    pub(crate) oldest_quarter: Bytes,
}

pub(super) struct Copier<'a> {
    heap: &'a Heap,
    layouts: LayoutCache<'a>,
    boundary: Boundary,
    cards: Cards,
    /// The cards that were dirty when the collection began.
    queued_cards: &'a [Card],
    spare: Range<Address>,
    oldest_quarter_end: Address,
    /// Objects of this age and above are promoted.
    threshold: u8,
    old_is_full: bool,
    stack: Vec<Task>,
    steps_left: usize,
    survivor_buffer: Tlab,
    old_buffer: Tlab,
    copied: Copied,
    /// The cards that will be dirty when it ends.
    dirty_cards: Vec<Card>,
    pub(super) discovered: Vec<ObjRef>,
    /// The objects for which there was no room.
    stuck: Vec<ObjRef>,
    /// What the last collection left in eden, or `None` if this one may leave nothing.
    earlier_islands: Option<&'a Islands>,
    islands: Islands,
}

fn abandon(gap: Range<Address>) {
    // SAFETY: the gap is part of what this copier claimed, and no larger than an object.
    unsafe { filler::fill(gap) }
}

/// Copies all of an object but its header.
///
/// # Safety
/// Both ranges are `size` bytes, and they do not overlap.
#[inline(always)]
unsafe fn copy_body(from: Address, to: Address, size: Bytes) {
    /// Copies the first and the last `T` of the object, which together cover it.
    #[inline(always)]
    unsafe fn both_ends<T: Copy>(from: Address, to: Address, size: Bytes) {
        let last = size - Bytes(size_of::<T>());
        // SAFETY: the caller checked that the object is at least as large as `T`.
        unsafe {
            to.write(from.read::<T>());
            (to + last).write((from + last).read::<T>());
        }
    }
    // SAFETY: the caller's promise. The old header comes along, and the caller overwrites it.
    unsafe {
        match size.0 {
            16..=32 => both_ends::<[u64; 2]>(from, to, size),
            33..=64 => both_ends::<[u64; 4]>(from, to, size),
            65.. => from.as_ptr::<u8>().copy_to_nonoverlapping(to.as_ptr(), size.0),
            _ => {}
        }
    }
}

#[inline(always)]
fn slot_of(task: Task) -> Option<Slot> {
    // SAFETY: this collector's single tasks are all slots.
    task.as_single().map(|address| unsafe { Slot::at(address) })
}

#[inline(always)]
fn target(slot: Slot) -> ObjRef {
    // SAFETY: a task's slot holds a young reference (Y1).
    unsafe { slot.load().unwrap_unchecked() }
}

#[inline(always)]
fn destination(header: u64, object: ObjRef) -> Option<ObjRef> {
    // SAFETY: a settled header refers to the object or its copy, and so is not null.
    forwarding::destination(header, object.bits()).map(|bits| unsafe { ObjRef::from_bits(bits).unwrap_unchecked() })
}

impl<'a> Copier<'a> {
    pub(super) fn new(
        heap: &'a Heap,
        queued_cards: &'a [Card],
        threshold: u8,
        earlier_islands: Option<&'a Islands>,
    ) -> Self {
        Self {
            heap,
            layouts: LayoutCache::new(heap.shapes.view()),
            boundary: heap.spaces.boundary(),
            cards: heap.cards.view(),
            queued_cards,
            spare: heap.spaces.spare().reserved(),
            oldest_quarter_end: heap.spaces.eden.bump.start() + heap.spaces.eden.bump.used() / 4,
            threshold,
            old_is_full: false,
            stack: Vec::with_capacity(128),
            steps_left: 0,
            survivor_buffer: Tlab::default(),
            old_buffer: Tlab::default(),
            copied: Copied::default(),
            dirty_cards: Vec::new(),
            discovered: Vec::new(),
            stuck: Vec::new(),
            earlier_islands,
            islands: Islands::default(),
        }
    }

    /// Makes further copiers for the same collection.
    pub(super) fn recruiter(&self) -> impl Fn() -> Self + Sync + use<'a> {
        let Self { heap, queued_cards, threshold, earlier_islands, .. } = *self;
        move || Self::new(heap, queued_cards, threshold, earlier_islands)
    }

    /// Ends the collection, and returns what it copied and what it left in eden. `None` means that an object found no room.
    pub(super) fn finish(mut self, dirty_cards: &mut Vec<Card>) -> (Copied, Option<Islands>) {
        self.retire_buffers();
        // SAFETY: an island is an object.
        let islands = self.islands.places().map(|place| unsafe { ObjRef::from_address(place.start) });
        for object in islands.chain(self.stuck.iter().copied()) {
            object.header().store(object.header().load(Relaxed) & !SELF_FORWARDED, Relaxed);
        }
        *dirty_cards = self.dirty_cards;
        self.copied.passed_over = self.islands.size();
        (self.copied, self.stuck.is_empty().then_some(self.islands))
    }

    fn retire_buffers(&mut self) {
        self.survivor_buffer.retire(&self.heap.spaces.spare().bump, abandon);
        self.old_buffer.retire(&self.heap.spaces.old.bump, abandon);
    }

    #[inline(always)]
    fn is_copy(&self, object: ObjRef) -> bool {
        self.spare.contains(&object.address())
    }

    /// Where `object` is now, if the trace has reached it or it is old.
    pub(super) fn survivor(&self, object: ObjRef) -> Option<ObjRef> {
        let at_risk = self.boundary.is_young(object) && !self.is_copy(object);
        if at_risk { destination(object.header().load(Relaxed), object) } else { Some(object) }
    }

    /// Returns where `object`, which is young and no copy, ends up. If this call settles that, it scans the object.
    #[inline(always)]
    fn evacuate<const PARALLEL: bool>(&mut self, object: ObjRef) -> ObjRef {
        let seen = object.header().load(Relaxed);
        if let Some(settled) = destination(seen, object) {
            return settled;
        }
        prefetch_around(object.address());
        let layout = self.layouts.get(header::shape(seen));
        let (size, age) = (layout.size_of(object), header::age(seen));
        let buffer = if age < self.threshold { &mut self.survivor_buffer } else { &mut self.old_buffer };
        // A closure here is not inlined.
        let start = match buffer.bump(size) {
            Some(start) => start,
            None => match self.place_slowly(object, seen, layout) {
                ControlFlow::Continue(start) => start,
                ControlFlow::Break(settled) => return settled,
            },
        };
        let stays_young = start >= self.boundary.0;
        // SAFETY: `size` bytes were just claimed at `start`.
        let copy = unsafe {
            copy_body(object.address(), start, size);
            start.write(seen + (u64::from(stays_young) << AGE_SHIFT));
            ObjRef::from_address(start)
        };
        if let Err(winner) = forwarding::settle::<PARALLEL>(object.header(), seen, forwarding::moved_to(copy.bits())) {
            return self.take_back(start..start + size, winner, object);
        }
        self.count_if_oldest(object, size);
        let totals = if stays_young { &mut self.copied.kept } else { &mut self.copied.promoted };
        totals[usize::from(age)] += size;
        self.scan(copy, layout);
        copy
    }

    #[inline(always)]
    fn count_if_oldest(&mut self, object: ObjRef, size: Bytes) {
        self.copied.oldest_quarter += if object.address() < self.oldest_quarter_end { size } else { Bytes::ZERO };
    }

    /// Finds room for an object that its buffer cannot take, or else settles that it stays where it is.
    #[cold]
    fn place_slowly(&mut self, object: ObjRef, seen: u64, layout: &Layout) -> ControlFlow<ObjRef, Address> {
        let size = layout.size_of(object);
        let place = object.address()..object.address() + size;
        let earlier = self.earlier_islands.filter(|_| layout.kind == Kind::PlainArray);
        let island = earlier.and_then(|earlier| self.islands.admit(place, earlier, &self.heap.spaces.eden));
        if island.is_none()
            && let Some(start) = self.find_room(size, header::age(seen))
        {
            // This pays for the objects that will fill the new buffer, too.
            self.steps_left = self.steps_left.saturating_sub(size.max(BUFFER).0 / BYTES_PER_STEP);
            return ControlFlow::Continue(start);
        }
        if let Err(winner) = forwarding::settle::<true>(object.header(), seen, forwarding::staying(seen)) {
            return ControlFlow::Break(destination(winner, object).expect("only settling changes a header in a pause"));
        }
        if let Some(island) = island {
            self.count_if_oldest(object, size);
            self.islands.add(island);
        } else {
            self.stuck.push(object);
            self.scan(object, layout);
        }
        ControlFlow::Break(object)
    }

    fn find_room(&mut self, size: Bytes, age: u8) -> Option<Address> {
        let spaces = &self.heap.spaces;
        if age < self.threshold {
            let spare = &spaces.spare().bump;
            match self.survivor_buffer.allocate(spare, size, BUFFER.min(spare.capacity() / 16), abandon) {
                Some(start) => {
                    spaces.fault_ahead(spaces.spare());
                    return Some(start);
                }
                None if size <= SMALL => self.threshold = 0,
                None => {}
            }
        }
        while !self.old_is_full {
            let seen = spaces.old.bump.capacity();
            if let Some(start) = self.old_buffer.allocate(&spaces.old.bump, size, BUFFER, abandon) {
                spaces.fault_ahead(&spaces.old);
                return Some(start);
            }
            self.old_is_full = !spaces.grow_old(seen, size);
        }
        None
    }

    /// Gives up a `copy` of `object` that lost the race.
    #[cold]
    fn take_back(&mut self, copy: Range<Address>, winner: u64, object: ObjRef) -> ObjRef {
        let buffer = if copy.start >= self.boundary.0 { &mut self.survivor_buffer } else { &mut self.old_buffer };
        if buffer.top() == copy.end {
            buffer.set_top(copy.start)
        } else {
            abandon(copy)
        }
        destination(winner, object).expect("only settling changes a header in a pause")
    }

    #[inline(always)]
    fn scan(&mut self, object: ObjRef, layout: &Layout) {
        layout.for_each_near_slot(object, |slot| self.push_if_young(slot));
        if layout.kind == Kind::Complex {
            self.scan_extra(object, layout);
        } else if let Some((first, length)) = layout.reference_elements(object) {
            Task::push_slots(&mut self.stack, first, length);
        }
    }

    #[inline(never)]
    fn scan_extra(&mut self, object: ObjRef, layout: &Layout) {
        layout.for_each_far_slot(object, |slot| self.push_if_young(slot));
        let Some(fields) = layout.reference() else { return };
        // Only a full collection knows how much memory is free, so only it clears soft references.
        if matches!(fields.kind, ReferenceKind::Soft { .. }) || !references::is_active(object, fields) {
            self.push_if_young(fields.referent_of(object));
        } else if self.boundary.young(fields.referent_of(object).load()).is_some() {
            self.discovered.push(object);
        }
    }

    #[inline(always)]
    pub(super) fn push_if_young(&mut self, slot: Slot) {
        if self.boundary.young(slot.load()).is_some() {
            self.stack.push(Task::single(slot.address()));
        }
    }

    /// Stores `value` in a slot of the heap, and keeps invariant C1.
    #[inline(always)]
    pub(super) fn store(&mut self, slot: Slot, value: Option<ObjRef>) {
        slot.store(value);
        if self.boundary.is_old(slot) && self.boundary.young(value).is_some() {
            self.cards.mark(slot, &mut self.dirty_cards);
        }
    }

    /// The slot to follow after the one that held `last`: a neighbour's from the stack, or else the oldest in `queue`.
    #[inline(always)]
    fn take(&mut self, queue: &mut Queue<Slot>, last: Option<ObjRef>) -> Option<Slot> {
        while let Some(task) = self.stack.pop() {
            let Some(slot) = slot_of(task) else {
                match task.split(&mut self.stack) {
                    Run::Slots(first, count) => {
                        (0..count).rev().for_each(|index| self.push_if_young(first.skip(index)))
                    }
                    Run::Cards(start, count) => self.scan_cards(&self.queued_cards[start..][..count]),
                }
                continue;
            };
            let object = target(slot);
            if last.is_some_and(|last| are_close(last, object)) {
                return Some(slot);
            }
            prefetch_neighbours(object.address());
            if queue.push(slot) {
                break;
            }
        }
        queue.pop()
    }

    /// Each of the first two passes starts the cache misses of the next.
    fn scan_cards(&mut self, cards: &[Card]) {
        cards.iter().for_each(|&card| prefetch(self.cards.place(card)));
        let base = self.stack.len();
        for &card in cards.iter().rev() {
            self.cards.take(card, |slot| {
                prefetch(slot.address());
                self.stack.push(Task::single(slot.address()));
            });
        }
        let mut kept = base;
        for index in base..self.stack.len() {
            let task = self.stack[index];
            let Some(slot) = slot_of(task) else { continue };
            match self.boundary.young(slot.load()) {
                // This collection promoted the slot's object onto a card that was still waiting in the queue.
                Some(object) if self.is_copy(object) => self.cards.mark(slot, &mut self.dirty_cards),
                Some(_) => {
                    self.stack[kept] = task;
                    kept += 1;
                }
                None => {}
            }
        }
        self.stack.truncate(kept);
    }
}

impl Tracer for Copier<'_> {
    fn stack(&mut self) -> &mut Vec<Task> {
        &mut self.stack
    }

    #[inline(always)]
    fn step<const PARALLEL: bool>(&mut self, steps: usize) {
        let (mut queue, mut last) = (Queue::new(), None);
        self.steps_left = steps;
        while let Some(left) = self.steps_left.checked_sub(1) {
            self.steps_left = left;
            let Some(slot) = self.take(&mut queue, last) else { return };
            let object = target(slot);
            last = Some(object);
            let copy = self.evacuate::<PARALLEL>(object);
            self.store(slot, Some(copy));
        }
        self.stack.extend(std::iter::from_fn(|| queue.pop()).map(|slot| Task::single(slot.address())));
    }

    fn absorb(&mut self, mut helper: Self) {
        helper.retire_buffers();
        for age in 0..self.copied.kept.len() {
            self.copied.kept[age] += helper.copied.kept[age];
            self.copied.promoted[age] += helper.copied.promoted[age];
        }
        self.copied.oldest_quarter += helper.copied.oldest_quarter;
        self.dirty_cards.append(&mut helper.dirty_cards);
        self.discovered.append(&mut helper.discovered);
        self.stuck.append(&mut helper.stuck);
        self.islands.absorb(helper.islands);
    }
}

impl RootSink for Copier<'_> {
    fn root(&mut self, slot: Option<Slot>, object: ObjRef) -> ObjRef {
        let copy = if self.is_copy(object) { object } else { self.evacuate::<false>(object) };
        if let Some(slot) = slot {
            slot.store(Some(copy));
        }
        copy
    }
}
