//! Who allocates and who waits for locks, both by sampling.

use std::cell::Cell;
use std::cmp::Reverse;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tenure_gc::ObjRef;
use tenure_threads::ThreadState;
use tenure_vm::{Awaited, Class, Detail, Thread, ThreadRecord, vm};

use crate::text::Plain;
use crate::threads::own_frame;

/// Between two samples a thread allocates a 64th of what it has so far, up to this.
const LONGEST_STRIDE: usize = 16 << 20;
/// How far up a stack the program's own code is looked for.
const MOST_FRAMES: usize = 24;
const MOST_KEYS: usize = 5000;
const MOST_SHOWN: usize = 40;

/// Amounts by a pair of names. Once there are too many pairs, new ones are counted together.
#[derive(Default)]
struct Tally(HashMap<(String, String), usize>);

impl Tally {
    fn add(&mut self, key: (String, String), amount: usize) {
        let has_room = self.0.len() < MOST_KEYS || self.0.contains_key(&key);
        *self.0.entry(if has_room { key } else { ("(others)".into(), String::new()) }).or_default() += amount;
    }

    fn largest(&self, describe: impl Fn(&str, &str, usize) -> Value) -> Value {
        let mut rows: Vec<_> = self.0.iter().collect();
        rows.sort_by_key(|&(key, &amount)| (Reverse(amount), key));
        let least = rows.first().map_or(0, |(_, most)| **most / 500);
        rows.into_iter()
            .take_while(|(_, amount)| **amount >= least)
            .take(MOST_SHOWN)
            .map(|((first, second), &amount)| describe(first, second, amount))
            .collect()
    }
}

/// The bytes by site and class, and by thread.
static ALLOCATIONS: Mutex<Option<[Tally; 2]>> = Mutex::new(None);

/// Puts down to `object` and its site all that the thread has allocated since its last sample.
pub(super) fn note_refill(thread: &Thread, object: ObjRef) {
    thread_local!(static SAMPLED: Cell<usize> = const { Cell::new(0) });
    let allocated = thread.mutator().allocated_bytes().0;
    // An OS thread that attaches again starts from zero.
    let bytes = allocated.checked_sub(SAMPLED.get()).unwrap_or(allocated);
    if bytes < LONGEST_STRIDE.min(allocated / 64) || !tenure_jdk::has_booted() {
        return;
    }
    SAMPLED.set(allocated);
    let site = own_frame(thread.frames().take(MOST_FRAMES)).unwrap_or_else(|| "the VM".into());
    let mark = thread.mutator().mark_locals();
    let (class, name) = (Plain(Class::of(object).source_name()).to_string(), Plain(thread.name()).to_string());
    thread.mutator().truncate_locals(mark);
    let mut allocations = ALLOCATIONS.lock();
    let [sites, threads] = allocations.get_or_insert_default();
    sites.add((site, class), bytes);
    threads.add((name, String::new()), bytes);
}

/// The sites and the threads that have allocated the most.
pub(super) fn allocations() -> (Value, Value) {
    let mut allocations = ALLOCATIONS.lock();
    let [sites, threads] = allocations.get_or_insert_default();
    (
        sites.largest(|site, class, bytes| json!({ "site": site, "class": class, "bytes": bytes })),
        threads.largest(|thread, _, bytes| json!({ "thread": thread, "bytes": bytes })),
    )
}

/// The microseconds that threads have waited for locks that others held, by place and class.
#[derive(Default)]
pub(super) struct Contention {
    waits: Tally,
    /// The uptime of the last sample, and the earliest for the next.
    last: Duration,
    next: Duration,
}

impl Contention {
    /// A sample takes a pause, so they are spaced to take a 200th of the time at most.
    pub fn sample(&mut self, thread: &mut Thread) {
        let (now, began) = (tenure_jdk::uptime(), Instant::now());
        if now < self.next || !tenure_jdk::has_booted() {
            return;
        }
        let interval = now - std::mem::replace(&mut self.last, now);
        let may_wait = |record: &ThreadRecord| {
            matches!(record.handle().state(), ThreadState::Blocked | ThreadState::Parked | ThreadState::TimedParked)
        };
        if vm().threads().iter().any(|record| may_wait(record)) {
            for waiter in thread.snapshot(Detail { frames: MOST_FRAMES, ..Detail::default() }, may_wait).threads {
                if let (Some(Awaited::Entry(lock)), _) | (Some(Awaited::Permit(lock)), Some(_)) =
                    (waiter.awaited, waiter.owner)
                {
                    let place = own_frame(waiter.frames.into_iter()).unwrap_or_default();
                    self.waits.add((place, Plain(thread.class_of(lock)).to_string()), interval.as_micros() as usize);
                }
            }
        }
        self.next = now + (began.elapsed() * 200).min(Duration::from_secs(2));
    }

    pub fn to_json(&self) -> Value {
        self.waits
            .largest(|place, lock, micros| json!({ "place": place, "lock": lock, "waited_ms": micros as f64 / 1e3 }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endless_names_take_bounded_room_and_lose_no_bytes() {
        let mut tally = Tally::default();
        (0..50_000).for_each(|number| tally.add((format!("worker-{number}"), String::new()), number % 97 * 1000));
        assert_eq!(tally.0.values().sum::<usize>(), (0..50_000).map(|number| number % 97 * 1000).sum::<usize>());
        let shown = tally.largest(|name, _, _| name.into());
        assert!(tally.0.len() == MOST_KEYS + 1 && shown.as_array().unwrap().len() <= MOST_SHOWN);
        assert_eq!(shown[0], "(others)");
    }
}
