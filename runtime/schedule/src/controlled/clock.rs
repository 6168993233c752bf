//! Virtual time, and the threads that wait for it.

use std::collections::BTreeSet;
use std::time::Duration;

/// What one step takes. It is about what one really takes, so a timeout allows as much work as it would in this mode.
pub(super) const STEP: Duration = Duration::from_nanos(100);
/// What a reading of the clock takes.
pub(super) const READING: Duration = Duration::from_micros(1);
/// What a round of spinning takes when every thread that can run is spinning.
pub(super) const IDLING: Duration = Duration::from_micros(50);
const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);
/// The start of 2025, at which the VM boots.
const BOOT: Duration = Duration::from_secs(1_735_689_600);

pub(super) struct Clock {
    /// The time since 1970.
    pub now: Duration,
    /// How far it may still jump while threads could run.
    pub stall: Duration,
    /// The deadlines of the program's threads, and those of the JDK's cleaners, to which it never jumps.
    timers: [BTreeSet<(Duration, usize)>; 2],
}

impl Clock {
    pub fn new(stall: Duration) -> Self {
        Self { now: BOOT, stall, timers: Default::default() }
    }

    /// Moves on to the time at which a run begins, which is up to a year later.
    pub fn begin(&mut self, seed: u64) {
        let offset = fastrand::Rng::with_seed(!seed).u64(..YEAR.as_nanos() as u64);
        self.now = Duration::from_secs(self.now.as_secs() + 60) + Duration::from_nanos(offset);
    }

    /// Sets a timer. A wait of more than a year means for ever, and gets none.
    pub fn set(&mut self, deadline: Duration, thread: usize, is_background: bool) {
        if deadline.saturating_sub(self.now) <= YEAR {
            self.timers[usize::from(is_background)].insert((deadline, thread));
        }
    }

    pub fn cancel(&mut self, deadline: Duration, thread: usize) {
        self.timers.iter_mut().for_each(|timers| _ = timers.remove(&(deadline, thread)));
    }

    /// Takes a timer that has run out, and returns its thread.
    #[inline]
    pub fn take_due(&mut self) -> Option<usize> {
        let due = self.timers.iter_mut().find(|timers| timers.first().is_some_and(|timer| timer.0 <= self.now))?;
        due.pop_first().map(|(_, thread)| thread)
    }

    /// How long it is until the program's next timer runs out, and whose that is.
    #[inline]
    pub fn next(&self) -> Option<(Duration, usize)> {
        self.timers[0].first().map(|&(deadline, thread)| (deadline.saturating_sub(self.now), thread))
    }
}
