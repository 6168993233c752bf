//! The clocks that programs read. A scheduler's virtual clock stands in for the wall and monotonic ones.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use tenure_vm::read_clock;

pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The uptime at which the last full collection ended.
static LAST_FULL_COLLECTION: Mutex<Duration> = Mutex::new(Duration::ZERO);

/// Starts the uptime.
pub(crate) fn start() {
    LazyLock::force(&START);
}

/// How long ago the launch began.
pub fn uptime() -> Duration {
    START.elapsed()
}

pub(crate) fn note_full_collection() {
    *LAST_FULL_COLLECTION.lock() = uptime();
}

/// How long ago the last full collection ended, or else the VM started.
pub(crate) fn since_full_collection() -> Duration {
    uptime().saturating_sub(*LAST_FULL_COLLECTION.lock())
}

/// The time since 1970.
pub(crate) fn wall_clock() -> Duration {
    scheduled_clock().unwrap_or_else(|| SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
}

fn scheduled_clock() -> Option<Duration> {
    tenure_vm::schedule::scheduler()?.clock()
}

pub(crate) fn monotonic_nanos() -> i64 {
    let scheduled = scheduled_clock().map(|time| time.as_nanos() as i64);
    scheduled.or_else(|| read_clock(libc::CLOCK_MONOTONIC)).expect("Linux has a monotonic clock")
}
