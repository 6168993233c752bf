//! The latest collections.

use std::collections::VecDeque;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use tenure_gc::PauseRecord;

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

pub(crate) fn remember(record: &PauseRecord) {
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
