//! The first pass of a full collection: mark every reachable object in the [side table](super::mark_table).

use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::Bytes;

use super::crew::Helpers;
use super::lookahead::{Queue, are_close};
use super::mark_table::{Marks, Pen};
use super::references::{self, Liveness};
use super::work::{self, Run, Task, Tracer};
use crate::arch::{prefetch, prefetch_around};
use crate::layout::{Kind, Layout, LayoutCache, Layouts};
use crate::mutator::Record;
use crate::safepoint::Pause;
use crate::{Heap, ObjRef, PauseKind, ReferenceKind, RootVisitor, Slot, Strength};

/// What marking found.
pub(super) struct Marked {
    /// Each root that is no global, with its value. The pair makes a second update of one slot harmless.
    pub(super) roots: Vec<(Slot, ObjRef)>,
    /// Whether a soft reference was followed, so that clearing them all might free more.
    pub(super) kept_soft: bool,
    pub(super) workers: usize,
}

/// Marks the heap. A soft reference is followed if it was used after `soft_cutoff` on the soft clock.
pub(super) fn mark(
    heap: &Heap,
    pause: &Pause<'_, Record>,
    marks: Marks<'_>,
    helpers: &mut Helpers,
    soft_cutoff: i64,
) -> Marked {
    let number = (heap.collections(PauseKind::Full) % u64::from(u32::MAX)) as u32 + 1;
    let mut leader =
        Leader { marker: Marker::new(heap.shapes.view(), marks, number, soft_cutoff), helpers, workers: 1 };
    let mut roots = Vec::new();
    let mut sink = |slot: Option<Slot>, object| {
        roots.extend(slot.map(|slot| (slot, object)));
        leader.marker.push(Some(object));
        object
    };
    let mut visitor = RootVisitor::new(&mut sink, heap.spaces.boundary(), true);
    pause.all().for_each(|record| record.visit_roots(pause, &mut visitor));
    heap.globals.for_each(Strength::Strong, |_, object, _| leader.marker.push(Some(object)));
    leader.marker.push(heap.pending.head().load());
    leader.trace();
    references::process(heap, &mut leader);
    roots.extend(heap.pending.head().load().map(|head| (heap.pending.head(), head)));
    Marked { roots, kept_soft: leader.marker.kept_soft, workers: leader.workers }
}

struct Marker<'a> {
    layouts: Layouts<'a>,
    marks: Marks<'a>,
    /// This collection's number, which is never zero.
    number: u32,
    soft_cutoff: i64,
    stack: Vec<Task>,
    discovered: Vec<ObjRef>,
    kept_soft: bool,
}

impl<'a> Marker<'a> {
    fn new(layouts: Layouts<'a>, marks: Marks<'a>, number: u32, soft_cutoff: i64) -> Self {
        Self { layouts, marks, number, soft_cutoff, stack: Vec::new(), discovered: Vec::new(), kept_soft: false }
    }

    #[inline(always)]
    fn push(&mut self, value: Option<ObjRef>) {
        if let Some(object) = value {
            self.stack.push(Task::single(object.address()));
        }
    }

    /// Marks and scans `object`. Returns a neighbour that it refers to, and pushes all else.
    #[inline(always)]
    fn visit<const PARALLEL: bool>(
        &mut self,
        pen: &mut Pen<'_, PARALLEL>,
        layouts: &mut LayoutCache<'_>,
        object: ObjRef,
    ) -> Option<ObjRef> {
        if pen.move_to(object) {
            return None;
        }
        let layout = layouts.get(object.shape());
        let size = layout.size_of(object);
        // A reference must be discovered only once, so the table itself decides who scans it.
        let noted = layout.kind != Kind::Complex && pen.try_mark(object, size);
        if !noted && !self.marks.mark::<PARALLEL>(object, size) {
            return None;
        }
        if layout.met_in.load(Relaxed) != self.number {
            self.meet(layout);
        }
        let mut neighbour = None;
        layout.for_each_near_slot(object, |slot| match slot.load() {
            Some(target) if are_close(object, target) => self.push(neighbour.replace(target)),
            target => self.push(target),
        });
        if layout.kind == Kind::Complex {
            self.scan_extra(object, layout);
        } else if let Some((first, length)) = layout.reference_elements(object) {
            Task::push_slots(&mut self.stack, first, length);
        }
        neighbour
    }

    /// The next object to visit after `last`: a neighbour straight from the stack, or else the oldest in `queue`.
    #[inline(always)]
    fn take(&mut self, queue: &mut Queue<ObjRef>, last: Option<ObjRef>) -> Option<ObjRef> {
        while let Some(task) = self.stack.pop() {
            if let Some(address) = task.as_single() {
                // SAFETY: this collector's single tasks are all objects.
                let object = unsafe { ObjRef::from_address(address) };
                if last.is_some_and(|last| are_close(last, object)) {
                    return Some(object);
                }
                prefetch(address);
                prefetch(self.marks.place(object.bits() as usize));
                if queue.push(object) {
                    break;
                }
            } else if let Run::Slots(first, count) = task.split(&mut self.stack) {
                (0..count).rev().for_each(|index| self.push(first.skip(index).load()));
            }
        }
        queue.pop()
    }

    /// Keeps the owner of a shape alive. Two threads may both do so, which does no harm.
    #[cold]
    fn meet(&mut self, layout: &Layout) {
        layout.met_in.store(self.number, Relaxed);
        self.push(layout.owner());
    }

    #[inline(never)]
    fn scan_extra(&mut self, object: ObjRef, layout: &Layout) {
        layout.for_each_far_slot(object, |slot| self.push(slot.load()));
        let Some(fields) = layout.reference() else { return };
        let Some(referent) = fields.referent_of(object).load().filter(|&referent| !self.marks.is_marked(referent))
        else {
            return;
        };
        // SAFETY: the offset was checked when the shape was defined.
        let last_use = |offset: u32| unsafe { (object.address() + Bytes(offset as usize)).read::<i64>() };
        let is_fresh =
            matches!(fields.kind, ReferenceKind::Soft { timestamp } if last_use(timestamp) > self.soft_cutoff);
        self.kept_soft |= is_fresh;
        if is_fresh || !references::is_active(object, fields) {
            self.push(Some(referent))
        } else {
            self.discovered.push(object)
        }
    }
}

impl Tracer for Marker<'_> {
    fn stack(&mut self) -> &mut Vec<Task> {
        &mut self.stack
    }

    #[inline(always)]
    fn step<const PARALLEL: bool>(&mut self, steps: usize) {
        let (mut pen, mut queue) = (Pen::<PARALLEL>::new(self.marks), Queue::new());
        let mut layouts = LayoutCache::new(self.layouts);
        let (mut last, mut next) = (None, None);
        for _ in 0..steps {
            last = if next.is_some() { next } else { self.take(&mut queue, last) };
            let Some(object) = last else { return };
            prefetch_around(object.address());
            next = self.visit(&mut pen, &mut layouts, object);
        }
        std::iter::from_fn(|| queue.pop()).chain(next).for_each(|object| self.push(Some(object)));
    }

    fn absorb(&mut self, mut helper: Self) {
        self.discovered.append(&mut helper.discovered);
        self.kept_soft |= helper.kept_soft;
    }
}

/// The collecting thread's tracer, which can call for help.
struct Leader<'a> {
    marker: Marker<'a>,
    helpers: &'a mut Helpers,
    workers: usize,
}

impl Liveness for Leader<'_> {
    fn survivor(&self, object: ObjRef) -> Option<ObjRef> {
        self.marker.marks.is_marked(object).then_some(object)
    }

    fn store(&mut self, slot: Slot, value: Option<ObjRef>) {
        slot.store(value);
    }

    fn revive(&mut self, slot: Slot) {
        self.marker.push(slot.load());
    }

    fn trace(&mut self) {
        let Marker { layouts, marks, number, soft_cutoff, .. } = self.marker;
        let workers = work::trace(&mut self.marker, self.helpers, || Marker::new(layouts, marks, number, soft_cutoff));
        self.workers = self.workers.max(workers);
    }

    fn take_discovered(&mut self) -> Vec<ObjRef> {
        std::mem::take(&mut self.marker.discovered)
    }
}
