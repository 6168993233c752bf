//! The clocks of `System`. Under a scheduler, which may keep the time itself, they decline.

use super::{Intrinsic, Table, intrinsics};
use crate::Thread;
use crate::schedule::scheduler;

pub(super) static INTRINSICS: Table<Intrinsic> = intrinsics! {
    "java/lang/System" {
        "nanoTime" "()J" => |_: &mut Thread| unscheduled(libc::CLOCK_MONOTONIC),
        "currentTimeMillis" "()J" => |_: &mut Thread| Some(unscheduled(libc::CLOCK_REALTIME)? / 1_000_000),
    }
};

fn unscheduled(clock: libc::clockid_t) -> Option<i64> {
    scheduler().is_none().then(|| read_clock(clock))?
}

/// The reading of one of the kernel's clocks in nanoseconds, if it has that clock.
#[inline]
pub fn read_clock(clock: libc::clockid_t) -> Option<i64> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a `timespec`.
    (unsafe { libc::clock_gettime(clock, &raw mut time) } == 0).then(|| time.tv_sec * 1_000_000_000 + time.tv_nsec)
}
