//! Each area over time, in a bounded number of intervals. When those run out, neighbours are merged.

use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tenure_gc::PauseRecord;
use tenure_gc::header::MAX_AGE;
use tenure_vm::vm;

/// The length of the first intervals.
pub(super) const TICK: Duration = Duration::from_millis(20);
const MOST_ROWS: usize = 2000;

/// How two intervals' values become one's.
type Merge = fn(f64, f64) -> f64;

const LATER: Merge = |_, later| later;
const SUM: Merge = |earlier, later| earlier + later;

/// The columns that come from collections, and then those that are sampled.
const COLUMNS: [(&str, Merge); 14] = [
    ("collections", SUM),
    ("longest_pause_ms", f64::max),
    ("longest_time_to_safepoint_ms", f64::max),
    ("promoted", SUM),
    ("tenuring_threshold", f64::max),
    ("seconds", LATER),
    ("eden", LATER),
    ("survivor", LATER),
    ("old", LATER),
    ("committed", LATER),
    ("metaspace", LATER),
    ("direct", LATER),
    ("code", LATER),
    ("threads", LATER),
];
const FROM_COLLECTIONS: usize = 5;

type Row = [f64; COLUMNS.len()];
type Sample = [f64; COLUMNS.len() - FROM_COLLECTIONS];

fn merge(row: &mut [f64], later: &[f64]) {
    row.iter_mut().zip(later).zip(COLUMNS).for_each(|((value, &later), (_, merge))| *value = merge(*value, later));
}

struct Collections {
    /// What they have done in the current interval.
    current: [f64; FROM_COLLECTIONS],
    /// The bytes of each age that all young collections have copied.
    ages: [usize; MAX_AGE as usize + 1],
}

static COLLECTIONS: Mutex<Collections> = Mutex::new(Collections { current: [0.0; _], ages: [0; _] });

pub(super) fn note_collection(record: &PauseRecord) {
    let (Collections { current, ages }, tenuring) = (&mut *COLLECTIONS.lock(), record.tenuring.unwrap_or_default());
    let millis = |time: Duration| time.as_nanos() as f64 / 1e6;
    merge(
        current,
        &[
            1.0,
            millis(record.duration),
            millis(record.time_to_safepoint),
            record.promoted.0 as f64,
            tenuring.threshold.into(),
        ],
    );
    ages.iter_mut().zip(tenuring.ages).for_each(|(total, size)| *total += size.0);
}

/// The bytes that have reached each age.
pub(super) fn ages() -> Value {
    let ages = COLLECTIONS.lock().ages;
    ages.into_iter()
        .enumerate()
        .filter(|&(_, bytes)| bytes > 0)
        .map(|(age, bytes)| json!({ "age": age, "bytes": bytes }))
        .collect()
}

pub(super) struct Timeline {
    rows: Vec<Row>,
    /// How many ticks an interval has, and how many are left of the current one.
    ticks: usize,
    left: usize,
}

impl Timeline {
    pub fn new() -> Self {
        Self { rows: Vec::new(), ticks: 1, left: 1 }
    }

    /// Counts a tick.
    pub fn sample(&mut self) {
        self.tick(sample_areas);
    }

    fn tick(&mut self, sample: impl FnOnce() -> Sample) {
        self.left -= 1;
        if self.left == 0 {
            self.push(sample());
        }
    }

    /// Ends the current interval.
    pub fn close(&mut self) {
        self.push(sample_areas());
    }

    fn push(&mut self, sample: Sample) {
        let mut row = Row::default();
        row[..FROM_COLLECTIONS].copy_from_slice(&std::mem::take(&mut COLLECTIONS.lock().current));
        row[FROM_COLLECTIONS..].copy_from_slice(&sample);
        self.rows.push(row);
        if self.rows.len() == MOST_ROWS {
            let pairs = self.rows.as_chunks().0.iter();
            self.rows = pairs.map(|&[mut earlier, later]| (merge(&mut earlier, &later), earlier).1).collect();
            self.ticks *= 2;
        }
        self.left = self.ticks;
    }

    pub fn to_json(&self) -> Value {
        COLUMNS
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (*name, self.rows.iter().map(|row| row[index]).collect::<Value>()))
            .collect()
    }
}

fn sample_areas() -> Sample {
    let usage = vm().heap().usage();
    let sizes = [
        usage.eden.used,
        usage.survivor.used,
        usage.old.used,
        usage.committed(),
        vm().metaspace_usage().used,
        tenure_jdk::unsafe_memory(),
        tenure_gc::Bytes(vm().code_cache_usage().unwrap_or_default().used),
    ];
    let (seconds, threads) = (tenure_jdk::uptime().as_micros() as f64 / 1e6, vm().threads().len() as f64);
    let [eden, survivor, old, committed, metaspace, direct, code] = sizes.map(|size| size.0 as f64);
    [seconds, eden, survivor, old, committed, metaspace, direct, code, threads]
}

#[cfg(test)]
mod tests {
    use tenure_gc::{Bytes, Cause, PauseKind, Tenuring};

    use super::*;

    #[test]
    fn an_hour_of_3000_collections_a_second_takes_under_a_megabyte_and_keeps_its_totals_and_its_worst_pause() {
        const TICKS: u32 = (Duration::from_secs(3600).as_millis() / TICK.as_millis()) as u32;
        let mut record = PauseRecord {
            id: 0,
            kind: PauseKind::Young,
            cause: Cause::AllocationFailure,
            start: Duration::ZERO,
            time_to_safepoint: Duration::from_nanos(1234),
            duration: Duration::ZERO,
            before: Default::default(),
            after: Default::default(),
            promoted: Bytes(123_456),
            promotion_failed: false,
            tenuring: Some(Tenuring { ages: [Bytes(65_432); _], threshold: 15, ..Tenuring::default() }),
            phases: None,
            scanned_mutators: 1,
            scanned_cards: 1,
            workers: 1,
        };
        let mut timeline = Timeline::new();
        for tick in 0..TICKS {
            record.duration = if tick == 7777 { Duration::from_millis(900) } else { Duration::from_nanos(12_345) };
            (0..60).for_each(|_| note_collection(&record));
            timeline.tick(|| [31234567890.123456; _]);
        }
        timeline.push(Sample::default());
        let page = crate::report::html::body(&json!({ "timeline": timeline.to_json(), "ages": ages() }));
        assert!((100_000..1 << 20).contains(&page.len()), "{}", page.len());
        let column = |index| timeline.rows.iter().map(move |row| row[index]);
        assert_eq!((column(0).sum::<f64>(), column(1).fold(0.0, f64::max)), (3000.0 * 3600.0, 900.0));
    }
}
