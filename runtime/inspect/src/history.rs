//! The latest collections, and what all of them say about promotion.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use tenure_gc::{Cause, PauseKind, PauseRecord};

const KEPT: usize = 20;

static LATEST: Mutex<VecDeque<PauseRecord>> = Mutex::new(VecDeque::new());
/// The uptime from which the heap counts.
static HEAP_CREATED: OnceLock<Duration> = OnceLock::new();

pub(crate) fn begin() {
    HEAP_CREATED.get_or_init(tenure_jdk::uptime);
}

/// Whether there is a heap.
pub(crate) fn has_begun() -> bool {
    HEAP_CREATED.get().is_some()
}

/// The uptime at which a collection began.
pub(crate) fn start_of(record: &PauseRecord) -> Duration {
    HEAP_CREATED.get().copied().unwrap_or_default() + record.start
}

#[derive(Clone, Copy)]
pub(crate) struct Totals {
    /// The bytes promoted by young collections that had too little room for them, or were to keep none.
    pub promoted_early: usize,
    /// The full collections that allocations needed, and the bytes that they freed in the old generation.
    pub forced_fulls: usize,
    pub died_old: usize,
}

static TOTALS: Mutex<Totals> = Mutex::new(Totals { promoted_early: 0, forced_fulls: 0, died_old: 0 });

pub(crate) fn totals() -> Totals {
    *TOTALS.lock()
}

pub(crate) fn remember(record: &PauseRecord) {
    if record.kind == PauseKind::Full && record.cause == Cause::AllocationFailure {
        let totals = &mut *TOTALS.lock();
        totals.forced_fulls += 1;
        totals.died_old += record.before.old.used.saturating_sub(record.after.old.used).0;
    } else if record.tenuring.is_some_and(|it| it.threshold < 2 || record.promoted > it.desired_survivor_size) {
        TOTALS.lock().promoted_early += record.promoted.0;
    }
    let mut latest = LATEST.lock();
    if latest.len() == KEPT {
        latest.pop_front();
    }
    latest.push_back(*record);
}

/// The latest collections, oldest first. There are none if a thread has crashed while it added one.
pub(crate) fn latest() -> Vec<PauseRecord> {
    LATEST.try_lock_for(Duration::from_secs(1)).map(|latest| latest.iter().copied().collect()).unwrap_or_default()
}
