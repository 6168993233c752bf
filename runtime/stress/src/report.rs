//! What a run found, as a summary for people and as JSON.

use std::fmt;
use std::time::Duration;

use hdrhistogram::Histogram;
use serde_json::{Map, Value, json};
use tenure_gc::{Bytes, HeapStats, PauseKind, PauseRecord};

use crate::{Plan, Workload};

/// Why a run did not pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// A check found something wrong.
    #[error("{0}")]
    Broken(String),
    /// The workers stopped making progress.
    #[error("hung: {0}")]
    Hung(String),
    /// The heap or the OS has no room for the threads.
    #[error("{0}")]
    Resources(String),
}

/// The spread of some durations, to two significant digits. All are zero if there were none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Percentiles {
    /// The median.
    pub p50: Duration,
    /// The 90th percentile.
    pub p90: Duration,
    /// The 99th percentile.
    pub p99: Duration,
    /// The longest.
    pub max: Duration,
}

impl Percentiles {
    fn named(self) -> [(&'static str, Duration); 4] {
        [("p50", self.p50), ("p90", self.p90), ("p99", self.p99), ("max", self.max)]
    }

    fn json(self) -> Value {
        self.named().into_iter().map(|(name, time)| (name, time.as_nanos() as u64)).collect()
    }
}

/// Histograms, in nanoseconds, of young pauses, full pauses and times to safepoint.
pub(crate) struct Pauses([Histogram<u64>; 3]);

impl Pauses {
    pub(crate) fn new() -> Self {
        Self([(); 3].map(|()| Histogram::new_with_max(u64::MAX / 2, 2).expect("these bounds are valid")))
    }

    pub(crate) fn add(&mut self, record: &PauseRecord) {
        let [young, full, stopping] = &mut self.0;
        let pauses = if record.kind == PauseKind::Young { young } else { full };
        pauses.saturating_record(record.duration.as_nanos() as u64);
        // It is zero where there was nobody to stop, as for every collection of a pause but the first.
        if !record.time_to_safepoint.is_zero() {
            stopping.saturating_record(record.time_to_safepoint.as_nanos() as u64);
        }
    }

    pub(crate) fn percentiles(&self) -> [Percentiles; 3] {
        self.0.each_ref().map(|histogram| {
            let [p50, p90, p99, max] =
                [0.5, 0.9, 0.99, 1.0].map(|at| Duration::from_nanos(histogram.value_at_quantile(at)));
            Percentiles { p50, p90, p99, max }
        })
    }
}

/// The outcome and the figures of a run.
#[derive(Clone, Debug)]
pub struct Report {
    /// What was run.
    pub plan: Plan,
    /// The first failure, if there was one.
    pub failure: Option<Failure>,
    /// The time from the workers' start to the end of the audit.
    pub elapsed: Duration,
    /// How many steps of each workload ran to their end.
    pub steps: Vec<(Workload, u64)>,
    /// How many steps ended early because the heap was filled on purpose.
    pub steps_cut_short: u64,
    /// How many threads were started in all.
    pub threads_started: u64,
    /// The heap's limit.
    pub max_heap: Bytes,
    /// The heap's totals.
    pub stats: HeapStats,
    /// The durations of young collections.
    pub young_pauses: Percentiles,
    /// The durations of full collections.
    pub full_pauses: Percentiles,
    /// How long the threads took to stop.
    pub times_to_safepoint: Percentiles,
}

fn mib(size: Bytes) -> f64 {
    size.0 as f64 / Bytes::mib(1).0 as f64
}

impl Report {
    fn workload_name(&self) -> &'static str {
        self.plan.workload.map_or("mixed", Workload::name)
    }

    fn allocation_rate(&self) -> Bytes {
        Bytes((self.stats.allocated.0 as f64 / self.elapsed.as_secs_f64().max(0.001)) as usize)
    }

    /// The report as one object. Sizes are in bytes.
    pub fn json(&self) -> Value {
        let steps: Map<_, _> =
            self.steps.iter().map(|&(workload, count)| (workload.name().into(), count.into())).collect();
        json!({
            "ok": self.failure.is_none(),
            "failure": self.failure.as_ref().map(Failure::to_string),
            "threads": self.plan.threads,
            "threads_started": self.threads_started,
            "seconds": self.elapsed.as_secs_f64(),
            "workload": self.workload_name(),
            "seed": self.plan.seed,
            "max_heap": self.max_heap.0,
            "steps": steps,
            "steps_cut_short": self.steps_cut_short,
            "allocated": self.stats.allocated.0,
            "allocated_per_second": self.allocation_rate().0,
            "tlab_refills": self.stats.tlab_refills,
            "tlab_waste": self.stats.tlab_waste.0,
            "promoted": self.stats.promoted.0,
            "young_collections": self.stats.young.count,
            "full_collections": self.stats.full.count,
            "young_pause_ns": self.young_pauses.json(),
            "full_pause_ns": self.full_pauses.json(),
            "time_to_safepoint_ns": self.times_to_safepoint.json(),
        })
    }
}

/// The summary: everything but the failure.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { plan, stats, .. } = self;
        let (name, seconds) = (self.workload_name(), self.elapsed.as_secs_f64());
        writeln!(f, "Workload     {name}, seed {}, {seconds:.1} s in a heap of {}", plan.seed, self.max_heap)?;
        writeln!(f, "Threads      {} workers, {} started in all", plan.threads, self.threads_started)?;
        let (allocated, rate) = (mib(stats.allocated), mib(self.allocation_rate()));
        writeln!(f, "Allocated    {allocated:.0} MiB at {rate:.0} MiB/s")?;
        let waste = 100.0 * stats.tlab_waste.0 as f64 / stats.allocated.0.max(1) as f64;
        writeln!(
            f,
            "TLABs        {} refills, {:.1} MiB wasted ({waste:.1}%)",
            stats.tlab_refills,
            mib(stats.tlab_waste)
        )?;
        writeln!(f, "Promoted     {:.1} MiB", mib(stats.promoted))?;
        let paused = stats.young.time + stats.full.time;
        writeln!(f, "Collections  {} young and {} full, {paused:.2?} in all", stats.young.count, stats.full.count)?;
        write!(f, "\n{:18}", "")?;
        Percentiles::default().named().iter().try_for_each(|(name, _)| write!(f, "{name:>10}"))?;
        for (title, spread) in [
            ("Young pause", self.young_pauses),
            ("Full pause", self.full_pauses),
            ("Time to safepoint", self.times_to_safepoint),
        ] {
            write!(f, "\n{title:18}")?;
            spread.named().iter().try_for_each(|(_, time)| match spread.max.is_zero() {
                true => write!(f, "{:>10}", "-"),
                false => write!(f, "{time:>10.1?}"),
            })?;
        }
        writeln!(f, "\n\nSteps checked ({} more were cut short by a heap filled on purpose)", self.steps_cut_short)?;
        let chosen = self.steps.iter().filter(|&&(_, count)| plan.workload.is_none() || count > 0);
        chosen.into_iter().try_for_each(|(workload, count)| writeln!(f, "  {:16}{count:>10}", workload.name()))
    }
}
