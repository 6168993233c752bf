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
        self.left -= 1;
        if self.left == 0 {
            self.close();
        }
    }

    /// Ends the current interval.
    pub fn close(&mut self) {
        let (usage, mut row) = (vm().heap().usage(), Row::default());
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
        let collections = std::mem::take(&mut COLLECTIONS.lock().current);
        let values = collections.into_iter().chain([seconds]).chain(sizes.map(|size| size.0 as f64)).chain([threads]);
        row.iter_mut().zip(values).for_each(|(place, value)| *place = value);
        self.push(row);
    }

    fn push(&mut self, row: Row) {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_takes_under_a_megabyte_and_keeps_its_totals_and_its_worst_pause() {
        let (mut timeline, mut ticks, mut intervals) = (Timeline::new(), 0, 0.0);
        while TICK * (ticks as u32) < Duration::from_secs(24 * 3600) {
            (ticks, intervals) = (ticks + timeline.left, intervals + 1.0);
            let mut row = [1234567.0123456789; _];
            (row[0], row[1]) = (1.0, if intervals == 77.0 { 900.0 } else { 0.1 });
            timeline.push(row);
        }
        assert!(timeline.to_json().to_string().len() < 1 << 20);
        let column = |index| timeline.rows.iter().map(move |row| row[index]);
        assert_eq!((column(0).sum::<f64>(), column(1).fold(0.0, f64::max)), (intervals, 900.0));
    }
}
