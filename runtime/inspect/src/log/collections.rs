//! The lines about the heap and its collections, in the words of HotSpot's serial collector.

use std::fmt::{self, Display};
use std::time::Duration;

use parking_lot::Mutex;
use tenure_gc::{Bytes, Cause, PauseKind, PauseRecord, SpaceUsage, Tenuring};
use tenure_vm::vm;

use super::Level::{Debug, Info, Trace};
use super::{Batch, Level, TagSet, events, is_enabled};
use crate::{heap, history, identity};

pub(crate) fn heap_created() {
    let (mut batch, now, settings) = (Batch::default(), tenure_jdk::uptime(), vm().heap().settings());
    batch.add(TagSet::Gc, Info, now, "Using Serial");
    if is_enabled(TagSet::GcInit, Info) {
        let switch = |on| if on { "Enabled" } else { "Disabled" };
        let memory = vm().options().heap.machine_memory.unwrap_or_default();
        let facts = [
            format!("Version: {} (tenure {})", identity::jdk_version(), identity::property("java.vm.version")),
            format!("CPUs: {0} total, {0} available", settings.processors),
            format!("Memory: {}M", memory.0 >> 20),
            "Compressed Oops: Enabled (Zero based)".to_owned(),
            format!("Heap Min Capacity: {}M", settings.initial_heap.0 >> 20),
            format!("Heap Initial Capacity: {}M", settings.initial_heap.0 >> 20),
            format!("Heap Max Capacity: {}M", settings.max_heap.0 >> 20),
            format!("Pre-touch: {}", switch(settings.always_pre_touch)),
            format!("Adaptive Size Policy: {}", switch(settings.adaptive)),
            format!("Parallel Workers: {}", settings.parallel_gc_threads),
        ];
        facts.iter().for_each(|fact| batch.add(TagSet::GcInit, Info, now, fact));
    }
    batch.write();
}

pub(super) fn heap_at_exit() {
    if is_enabled(TagSet::GcHeapExit, Info) && history::has_begun() {
        let (mut batch, now) = (Batch::default(), tenure_jdk::uptime());
        ["Heap"]
            .into_iter()
            .chain(heap::summary().lines())
            .for_each(|line| batch.add(TagSet::GcHeapExit, Info, now, line));
        batch.write();
    }
}

fn title(record: &PauseRecord) -> impl Display {
    fmt::from_fn(|f| write!(f, "Pause {:?} ({})", record.kind, record.cause))
}

fn millis(time: Duration) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{}.{:03}ms", time.as_millis(), time.as_micros() % 1000))
}

/// The one line that sums up a collection.
pub(crate) fn headline(record: &PauseRecord) -> impl Display {
    fmt::from_fn(|f| {
        let [before, after, size] =
            [record.before.used(), record.after.used(), record.after.committed()].map(|it| it.0 >> 20);
        write!(f, "{} {before}M->{after}M({size}M) {}", title(record), millis(record.duration))
    })
}

/// The use and the capacity of some spaces together, before and after.
fn change<const N: usize>(before: [SpaceUsage; N], after: [SpaceUsage; N]) -> impl Display {
    fmt::from_fn(move |f| {
        let kib = |spaces: [SpaceUsage; N], figure: fn(SpaceUsage) -> Bytes| {
            spaces.map(figure).into_iter().sum::<Bytes>().0 >> 10
        };
        let [before, after] = [before, after].map(|spaces| (kib(spaces, |it| it.used), kib(spaces, |it| it.capacity)));
        write!(f, "{}K({}K)->{}K({}K)", before.0, before.1, after.0, after.1)
    })
}

/// The lines of one collection.
struct Report<'a> {
    record: &'a PauseRecord,
    batch: Batch,
    /// The uptime that the next line is about.
    clock: Duration,
}

pub(crate) fn collection_ended(record: &PauseRecord) {
    let processor_time = events::take_processor_time();
    let wanted = |set: &TagSet| (set.name().starts_with("gc") || *set == TagSet::Safepoint) && is_enabled(*set, Info);
    if !TagSet::ALL.iter().any(wanted) {
        return;
    }
    let start = history::start_of(record).min(tenure_jdk::uptime().saturating_sub(record.duration));
    let mut report = Report { record, batch: Batch::default(), clock: start };
    report.add(TagSet::GcStart, Info, title(record));
    report.tlabs();
    report.phases();
    report.clock = start + record.duration;
    record.tenuring.inspect(|tenuring| report.ages(tenuring));
    report.spaces();
    report.metaspace();
    report.add(TagSet::Gc, Info, headline(record));
    if let Some([user, system]) = processor_time {
        let real = record.duration.as_secs_f64();
        report.add(TagSet::GcCpu, Info, format_args!("User={user:.2}s Sys={system:.2}s Real={real:.2}s"));
    }
    let operation = if record.cause == Cause::AllocationFailure { "GenCollectForAllocation" } else { "GenCollectFull" };
    events::add_safepoint(&mut report.batch, operation, record.time_to_safepoint, record.duration, report.clock);
    report.batch.write();
}

impl Report<'_> {
    fn add(&mut self, set: TagSet, level: Level, text: impl Display) {
        self.batch.add(set, level, self.clock, format_args!("GC({}) {text}", self.record.id));
    }

    fn tlabs(&mut self) {
        static LAST: Mutex<(u64, Bytes, Bytes)> = Mutex::new((0, Bytes::ZERO, Bytes::ZERO));
        if is_enabled(TagSet::GcTlab, Debug) {
            let stats = vm().heap().stats();
            let last = std::mem::replace(&mut *LAST.lock(), (stats.tlab_refills, stats.tlab_waste, stats.allocated));
            let (refills, waste, allocated) =
                (stats.tlab_refills - last.0, (stats.tlab_waste - last.1).0, (stats.allocated - last.2).0);
            let share = waste as f64 * 100.0 / (allocated + waste).max(1) as f64;
            let text =
                format_args!("TLAB totals: refills: {refills} allocated: {allocated}B waste: {share:4.1}% {waste}B");
            self.add(TagSet::GcTlab, Debug, text);
        }
    }

    fn phases(&mut self) {
        let Some(phases) = self.record.phases else { return };
        // Pointers are adjusted as objects move, so there is no phase 3.
        let named = [
            ("Phase 1: Mark live objects", phases.mark),
            ("Phase 2: Compute new object addresses", phases.plan),
            ("Phase 4: Move objects", phases.slide),
        ];
        for (name, time) in named {
            self.add(TagSet::GcPhasesStart, Info, name);
            self.clock += time;
            self.add(TagSet::GcPhases, Info, format_args!("{name} {}", millis(time)));
        }
    }

    fn ages(&mut self, tenuring: &Tenuring) {
        let (Tenuring { desired_survivor_size: Bytes(desired), threshold, ages }, mut total) = (tenuring, 0);
        let most = vm().heap().settings().max_tenuring_threshold;
        let limits = format_args!("threshold {threshold} (max threshold {most})");
        self.add(TagSet::GcAge, Debug, format_args!("Desired survivor size {desired} bytes, new {limits}"));
        self.add(TagSet::GcAge, Trace, format_args!("Age table with {limits}"));
        for (age, Bytes(size)) in ages.iter().enumerate().filter(|(_, size)| size.0 > 0) {
            total += size;
            self.add(TagSet::GcAge, Trace, format_args!("- age {age:3}: {size:10} bytes, {total:10} total"));
        }
        let PauseRecord { promoted, promotion_failed, .. } = self.record;
        self.add(TagSet::GcPromotion, Debug, format_args!("Promoted {} bytes", promoted.0));
        if *promotion_failed {
            self.add(TagSet::GcPromotion, Info, "Promotion failed");
        }
    }

    fn spaces(&mut self) {
        let PauseRecord { before, after, .. } = *self.record;
        let young = change([before.eden, before.survivor], [after.eden, after.survivor]);
        let (eden, from) = (change([before.eden], [after.eden]), change([before.survivor], [after.survivor]));
        self.add(TagSet::GcHeap, Info, format_args!("DefNew: {young} Eden: {eden} From: {from}"));
        self.add(TagSet::GcHeap, Info, format_args!("Tenured: {}", change([before.old], [after.old])));
    }

    /// Classes are freed just after the collection that finds them dead, so what stays is what the live ones use.
    fn metaspace(&mut self) {
        if is_enabled(TagSet::GcMetaspace, Info) {
            let usage = vm().metaspace_usage();
            let before = SpaceUsage { used: usage.used, capacity: usage.committed, ..SpaceUsage::default() };
            let mut after = before;
            if self.record.kind == PauseKind::Full {
                after.used = Bytes::ZERO;
                vm().for_each_class_group(|group| after.used += group.arena().used());
            }
            self.add(TagSet::GcMetaspace, Info, format_args!("Metaspace: {}", change([before], [after])));
        }
    }
}
