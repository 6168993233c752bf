//! What happens in a collection pause: which collections run, in what order, and what is reported.
//!
//! An allocation that finds no room tries, in turn: a young collection, the free part of the old generation, a full
//! collection, and a full collection that clears soft references. Only then is the heap exhausted.

mod copier;
pub mod crew;
pub mod forwarding;
mod full;
pub mod gate;
mod islands;
mod lookahead;
mod mark;
pub mod mark_table;
mod references;
mod slide;
pub mod work;
mod young;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use tenure_alloc::{Address, Bytes, MapError};

pub(crate) use self::copier::Copied;
use self::crew::Helpers;
use self::islands::Islands;
use self::mark_table::MarkTable;
use crate::cards::Card;
use crate::mutator::Record;
use crate::policy::Policy;
use crate::safepoint::Pause;
use crate::spaces::Spaces;
use crate::{Cause, Heap, PauseKind, PauseRecord, Settings, verify};

/// What a pause is for.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Young,
    Full {
        clear_soft: bool,
    },
    /// To find `size` bytes, in the old generation if `old`.
    Allocate {
        size: Bytes,
        old: bool,
    },
}

impl Goal {
    /// The kind of collection that meets this goal, whichever thread runs it.
    pub(crate) fn served_by(self) -> Option<PauseKind> {
        match self {
            Self::Young => Some(PauseKind::Young),
            Self::Full { clear_soft: false } => Some(PauseKind::Full),
            _ => None,
        }
    }
}

/// What lasts from one collection to the next.
pub(crate) struct Collector {
    /// The dirty cards that are in no mutator's queue.
    pub(crate) dirty_cards: Vec<Card>,
    policy: Policy,
    islands: Islands,
    marks: MarkTable,
    helpers: Helpers,
}

impl Collector {
    pub(crate) fn new(settings: &Settings, spaces: &Spaces) -> Result<Self, MapError> {
        Ok(Self {
            dirty_cards: Vec::new(),
            policy: Policy::new(settings, spaces),
            islands: Islands::default(),
            marks: MarkTable::new(spaces.reserved(), spaces.old.reserved())?,
            helpers: Helpers::new(settings.parallel_gc_threads),
        })
    }
}

/// Ends the process if a panic unwinds past it: a half-collected heap must never be used.
struct AbortOnPanic;

impl Drop for AbortOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() && !cfg!(loom) {
            std::process::abort();
        }
    }
}

/// Takes the TLABs and the card queues of the mutators that have run. The others have neither.
pub(crate) fn gather(heap: &Heap, pause: &Pause<'_, Record>, collector: &mut Collector) {
    let mut stats = heap.stats.lock();
    for record in pause.recent() {
        record.stopped(pause, |private| {
            private.retire(heap, &mut stats);
            collector.dirty_cards.append(&mut private.dirty_cards);
        });
    }
}

/// Pursues `goal`, ends the pause, and reports. Returns the memory that the goal asked for, if there is any.
pub(crate) fn run(heap: &Heap, mut pause: Pause<'_, Record>, goal: Goal, cause: Cause) -> Option<Address> {
    let abort = AbortOnPanic;
    let mut collector = heap.collector.lock();
    gather(heap, &pause, &mut collector);
    let listeners = Arc::clone(&heap.listeners.lock());
    let traced = tracing::enabled!(target: "gc", tracing::Level::INFO);
    let mut records = (traced || !listeners.is_empty()).then(Vec::new);
    let (began, time_to_safepoint) = (pause.began, pause.time_to_safepoint);
    let mut cycle = Cycle {
        heap,
        pause: &mut pause,
        collector: &mut collector,
        cause,
        began,
        time_to_safepoint,
        records: &mut records,
    };
    let found = cycle.pursue(goal);
    drop((collector, pause));

    heap.pending.announce();
    for record in records.iter().flatten() {
        trace_event(record);
        listeners.iter().for_each(|listener| listener(record));
    }
    // The memory that was found has no header yet, so a listener's panic would leave the heap damaged too.
    drop(abort);
    found
}

/// Surrounds one collection, inside the pause, so that a subscriber can measure its processor time.
fn collection_span() -> tracing::span::EnteredSpan {
    tracing::info_span!(target: "gc,cpu", "collection").entered()
}

fn trace_event(record: &PauseRecord) {
    tracing::info!(
        target: "gc",
        id = record.id,
        kind = ?record.kind,
        cause = %record.cause,
        used_before = record.before.used().0,
        used_after = record.after.used().0,
        committed = record.after.committed().0,
        promoted = record.promoted.0,
        threshold = record.tenuring.map(|tenuring| tenuring.threshold),
        time_to_safepoint_ns = record.time_to_safepoint.as_nanos() as u64,
        duration_ns = record.duration.as_nanos() as u64,
        "pause"
    );
}

/// The collections of one pause.
struct Cycle<'a, 's> {
    heap: &'a Heap,
    pause: &'a mut Pause<'s, Record>,
    collector: &'a mut Collector,
    cause: Cause,
    /// When the next collection begins, and how long it waited for the threads.
    began: Instant,
    time_to_safepoint: Duration,
    /// The records to deliver, if anyone listens.
    records: &'a mut Option<Vec<PauseRecord>>,
}

impl Cycle<'_, '_> {
    fn pursue(&mut self, goal: Goal) -> Option<Address> {
        match goal {
            Goal::Allocate { size, old } => return self.allocate(size, old),
            Goal::Young => {
                if !self.young(Bytes::ZERO, false) {
                    self.full(false, Bytes::ZERO, false);
                }
            }
            Goal::Full { clear_soft } => _ = self.full(clear_soft, Bytes::ZERO, false),
        }
        None
    }

    fn allocate(&mut self, size: Bytes, old: bool) -> Option<Address> {
        let spaces = &self.heap.spaces;
        let old = old || (size > spaces.eden.bump.capacity() && !self.heap.settings.adaptive);
        let in_eden = || spaces.claim_eden(size);
        let in_old = || spaces.claim_old(size);
        if !old && let Some(start) = self.allocate_young(size) {
            return Some(start);
        }
        let place = || if old { in_old().or_else(in_eden) } else { in_eden().or_else(in_old) };
        let kept_soft = self.full(false, size, old);
        if !self.collector.policy.thrashing.is_hopeless()
            && let Some(start) = place()
        {
            return Some(start);
        }
        if kept_soft {
            self.full(true, size, old);
        }
        if self.collector.policy.thrashing.give_up() { None } else { place() }
    }

    /// Finds `size` bytes, if young collections are enough for that.
    fn allocate_young(&mut self, size: Bytes) -> Option<Address> {
        let Heap { spaces, settings, .. } = self.heap;
        self.young(size, settings.adaptive).then_some(())?;
        if self.collector.islands.size() != Bytes::ZERO {
            if let Some(start) = spaces.claim_eden(size) {
                return Some(start);
            }
            self.young(size, false).then_some(())?;
        }
        let start = spaces.claim_eden(size).or_else(|| spaces.old.claim(size))?;
        if self.collector.policy.wants_lanes(settings, size) {
            spaces.eden_lanes.open(&spaces.eden.bump);
        }
        Some(start)
    }

    /// Runs a young collection if it is likely to succeed, and makes eden ready for an object of size `wanted`.
    /// Returns whether the heap can do without a full collection.
    fn young(&mut self, wanted: Bytes, may_pass_over: bool) -> bool {
        let heap = self.heap;
        if !self.collector.policy.expects_room(&heap.spaces) {
            return false;
        }
        let _span = collection_span();
        let mut record = self.begin(PauseKind::Young);
        let outcome = young::collect(heap, self.pause, self.collector, may_pass_over);
        record.promoted = outcome.copied.promoted.into_iter().sum();
        record.promotion_failed = outcome.failed;
        (record.scanned_mutators, record.scanned_cards) = (outcome.scanned_mutators, outcome.scanned_cards);
        record.workers = outcome.workers;
        if !outcome.failed {
            self.verify();
        }
        heap.spaces.eden_lanes.open_over(self.collector.islands.gaps(&heap.spaces.eden));
        let ended = Instant::now();
        record.duration = ended - self.began;
        let least = (wanted * 4).max(self.collector.islands.eden_for(wanted, &heap.spaces.eden) * 4 / 3);
        record.tenuring =
            Some(self.collector.policy.after_young(heap, &record, &outcome.copied, outcome.weak_time, least));
        let has_grown = heap.spaces.old.bump.capacity() > record.before.old.capacity;
        let outgrown = has_grown && self.collector.policy.is_outgrown(heap, ended - heap.created);
        self.finish(record, ended);
        !outcome.failed && !outgrown
    }

    /// Runs a full collection, and sizes the heap for an object of size `wanted` that is to be `old` or not. Returns
    /// whether soft references were kept.
    fn full(&mut self, clear_soft: bool, wanted: Bytes, old: bool) -> bool {
        let heap = self.heap;
        let _span = collection_span();
        let mut record = self.begin(PauseKind::Full);
        self.collector.islands = Islands::default();
        let soft_cutoff = if clear_soft { i64::MAX } else { self.collector.policy.soft_cutoff(heap) };
        let outcome = full::collect(heap, self.pause, self.collector, soft_cutoff);
        (record.phases, record.workers) = (Some(outcome.phases), outcome.workers);
        record.scanned_mutators = self.pause.all().len();
        self.verify();
        record.duration = self.began.elapsed();
        self.collector.policy.after_full(heap, &record, wanted, old);
        let ended = Instant::now();
        record.duration = ended - self.began;
        self.finish(record, ended);
        outcome.kept_soft
    }

    fn verify(&self) {
        if self.heap.settings.verify_after_gc
            && let Err(damage) = verify::check(self.heap, self.pause, &self.collector.dirty_cards)
        {
            panic!("the heap is damaged after a collection ({}): {damage}", self.cause);
        }
    }

    fn begin(&mut self, kind: PauseKind) -> PauseRecord {
        let before = self.heap.usage();
        self.heap.spaces.close_lanes();
        self.heap.stats.lock().in_progress = Some(self.cause);
        PauseRecord {
            id: self.heap.collections(PauseKind::Young) + self.heap.collections(PauseKind::Full),
            kind,
            cause: self.cause,
            start: self.began - self.heap.created,
            time_to_safepoint: std::mem::take(&mut self.time_to_safepoint),
            duration: Duration::ZERO,
            before,
            after: before,
            promoted: Bytes::ZERO,
            promotion_failed: false,
            tenuring: None,
            phases: None,
            scanned_mutators: 0,
            scanned_cards: 0,
            workers: 1,
        }
    }

    fn finish(&mut self, mut record: PauseRecord, ended: Instant) {
        let heap = self.heap;
        self.began = ended;
        record.after = heap.usage();
        heap.stats.lock().add(&record);
        heap.collections[record.kind as usize].store(heap.collections(record.kind) + 1, Relaxed);
        let clock = (ended - heap.created).as_millis() as u64;
        heap.soft_clock.store(clock, Relaxed);
        if let Some((holder, offset)) = heap.soft_clock_field.get()
            && let Some(holder) = holder.cell().load()
        {
            // SAFETY: the promise made to `Heap::publish_soft_clock`, and the world is stopped.
            unsafe { (holder.address() + Bytes(*offset)).write(clock) };
        }
        if let Some(records) = self.records {
            records.push(record);
        }
    }
}
