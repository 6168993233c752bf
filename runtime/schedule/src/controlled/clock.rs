//! Virtual time, and the threads that wait for it.

use std::collections::BTreeSet;
use std::time::Duration;

/// What one step takes at first. It is about what one really takes, so a timeout allows as much work as it would in this mode.
const STEP: Duration = Duration::from_nanos(100);
/// While threads keep working and a timer is pending, a step takes twice as long after each this many slices. Otherwise
/// workers that run until a sleep of some seconds has ended would outlast the patience.
const SLICES_PER_DOUBLING: u32 = 400;
const MOST_DOUBLINGS: u32 = 10;
/// How long the VM has been up when a run begins.
const BOOTING: Duration = Duration::from_millis(100);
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
    /// When the VM seems to have booted.
    pub booted: Duration,
    /// How many slices in a row have ended with one of the program's timers pending.
    busy_slices: u32,
    /// How far it may still jump while threads could run.
    pub stall: Duration,
    /// The deadlines of the program's threads, and those of the JDK's cleaners, to which it never jumps.
    timers: [BTreeSet<(Duration, usize)>; 2],
}

impl Clock {
    pub fn new(stall: Duration) -> Self {
        Self { now: BOOT, booted: BOOT, busy_slices: 0, stall, timers: Default::default() }
    }

    /// Moves on to the time at which a run begins, which is up to a year later.
    pub fn begin(&mut self, seed: u64) {
        let offset = fastrand::Rng::with_seed(!seed).u64(..YEAR.as_nanos() as u64);
        self.now = Duration::from_secs(self.now.as_secs() + 60) + Duration::from_nanos(offset);
        self.booted = self.now - BOOTING;
    }

    /// Lets the time of this many steps pass.
    #[inline]
    pub fn take_steps(&mut self, steps: u32) {
        self.now += STEP * (steps << (self.busy_slices / SLICES_PER_DOUBLING).min(MOST_DOUBLINGS));
    }

    pub fn end_slice(&mut self) {
        self.busy_slices = if self.timers[0].is_empty() { 0 } else { self.busy_slices.saturating_add(1) };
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_grow_longer_only_while_a_timer_is_pending() {
        let mut clock = Clock::new(Duration::ZERO);
        let work = |clock: &mut Clock, slices| {
            let before = clock.now;
            for _ in 0..slices {
                clock.take_steps(5000);
                clock.end_slice();
            }
            (clock.now - before).as_millis()
        };
        assert_eq!(work(&mut clock, 2000), 1000);
        clock.set(clock.now + Duration::from_secs(10), 7, false);
        assert_eq!((work(&mut clock, 400), clock.take_due()), (200, None));
        assert_eq!((work(&mut clock, 2000), clock.take_due()), (12_400, Some(7)));
        work(&mut clock, 1);
        assert_eq!(work(&mut clock, 2000), 1000);
    }
}
