//! The adaptive policy: an eden that stays in cache while that is cheap, and grows while that lets more objects die.

use std::time::Duration;

use tenure_alloc::Bytes;

use super::Timing;
use crate::config::CACHED_YOUNG;

/// Eden doubles when young pauses take more than this share of the time,
const GROW_ABOVE: f64 = 0.02;
/// and halves when they have taken less than this share
const SHRINK_BELOW: f64 = 0.004;
/// this many times in a row.
const SHRINK_AFTER: u32 = 4;
/// From this size on it grows by half.
const DOUBLES_BELOW: Bytes = Bytes::mib(128);
/// A pause that copies less than this is mostly cache misses, which a smaller eden avoids. It counts as cheap
/// up to [`GROW_ABOVE`].
const NEXT_TO_NOTHING: Bytes = Bytes::kib(16);
/// A young generation larger than this sends new objects to main memory,
pub(super) const LARGEST_CACHED: Bytes = Bytes::mib(20);
/// which costs the program at least this much for each MiB. A pause that costs less never grows eden.
const UNCACHED_COST_PER_MIB: Duration = Duration::from_micros(8);
/// When this percentage of the survivor space survives again, copying it further is wasted.
const LONG_LIVED_PERCENT: usize = 80;
/// A young generation of this size grows only if that would save
const GROWS_ON_TRUST: Bytes = Bytes::mib(40);
/// this share of the time.
const WORTH_SAVING: f64 = 0.01;

/// What a young collection found alive.
#[derive(Clone, Copy, Default)]
pub(super) struct Survival {
    /// How much of eden was alive, and of the quarter that was filled first.
    pub(super) first_time: Bytes,
    pub(super) oldest_quarter: Bytes,
    /// What the survivor space held, and how much of that was alive.
    pub(super) held: Bytes,
    pub(super) again: Bytes,
    pub(super) promoted: Bytes,
}

impl Survival {
    /// The part of the copying that a very large eden would save. Objects would survive there at most as often as the
    /// oldest do now.
    fn avoidable(self) -> f64 {
        1.0 - (self.oldest_quarter * 4).0 as f64 / self.first_time.0.max(1) as f64
    }

    pub(super) fn is_long_lived(self) -> bool {
        self.again * 100 > self.held * LONG_LIVED_PERCENT
    }
}

#[derive(Default)]
pub(super) struct Adaptive {
    /// When the last collection ended.
    last_end: Duration,
    /// The share of the time that the last young pause took.
    last_share: f64,
    cheap_rounds: u32,
}

impl Adaptive {
    /// Notes a collection, and returns its share of the time since the last one.
    pub(super) fn note(&mut self, Timing { cost, end }: Timing) -> f64 {
        cost.div_duration_f64(end.saturating_sub(std::mem::replace(&mut self.last_end, end)).max(cost))
    }

    /// The size that follows `young`, after a young pause of this `cost` that took `share` of the time.
    pub(super) fn young_size(&mut self, young: Bytes, cost: Duration, share: f64, survival: Survival) -> Bytes {
        let copied = survival.promoted + survival.held;
        let is_enough = |size: Bytes| size * 2 > LARGEST_CACHED && cost < UNCACHED_COST_PER_MIB * (size.0 >> 20) as u32;
        let is_cheap =
            share < (if copied < NEXT_TO_NOTHING { GROW_ABOVE } else { SHRINK_BELOW }) || is_enough(young / 2);
        let share = if is_enough(young) { 0.0 } else { share };
        // One slow pause may only mean that the thread lost its processor. One that copied much means what it says.
        let trusted = if copied > young / 20 { share } else { share.min(self.last_share) };
        self.last_share = share;
        self.cheap_rounds = if is_cheap { self.cheap_rounds + 1 } else { 0 };
        if trusted > GROW_ABOVE && (young < GROWS_ON_TRUST || trusted * survival.avoidable() > WORTH_SAVING) {
            self.last_share = 0.0;
            if young < DOUBLES_BELOW { young * 2 } else { young * 3 / 2 }
        } else if self.cheap_rounds >= SHRINK_AFTER {
            self.cheap_rounds = 0;
            (young / 2).max(CACHED_YOUNG.min(young))
        } else {
            young
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LITTLE: Bytes = Bytes::kib(100);

    /// The young sizes in MiB that follow `start`, after pauses of these many microseconds, one each millisecond.
    fn sizes(start: usize, copied: Bytes, pauses: &[u64]) -> Vec<usize> {
        let survival = Survival { promoted: copied, ..Survival::default() };
        let (mut policy, mut young) = (Adaptive::default(), Bytes::mib(start));
        let step = |(&pause, end)| {
            let cost = Duration::from_micros(pause);
            let share = policy.note(Timing { cost, end: Duration::from_millis(end) });
            young = policy.young_size(young, cost, share, survival);
            young.0 >> 20
        };
        pauses.iter().zip(1..).map(step).collect()
    }

    #[test]
    fn costly_pauses_grow_eden_and_a_stray_one_does_not() {
        assert_eq!(sizes(5, Bytes::mib(2), &[500, 500, 10]), [10, 20, 20]);
        assert_eq!(sizes(80, Bytes::mib(20), &[2000, 2000]), [160, 240]);
        assert_eq!(sizes(5, LITTLE, &[500, 10, 500, 10, 30, 30]), [5, 5, 5, 5, 5, 10]);
    }

    #[test]
    fn cheap_pauses_bring_eden_back_into_the_cache() {
        assert_eq!(sizes(20, LITTLE, &[1; 12]), [20, 20, 20, 10, 10, 10, 10, 5, 5, 5, 5, 5]);
        assert_eq!(sizes(20, LITTLE, &[10; 12]), [20; 12]);
        assert_eq!(sizes(20, Bytes::ZERO, &[19; 8]), [20, 20, 20, 10, 10, 10, 10, 5]);
    }

    #[test]
    fn short_pauses_keep_eden_in_the_cache_whatever_their_share() {
        assert_eq!(sizes(5, LITTLE, &[100; 8]), [5, 10, 10, 20, 20, 20, 20, 20]);
        assert_eq!(sizes(40, LITTLE, &[100; 8]), [40, 40, 40, 20, 20, 20, 20, 20]);
        assert_eq!(sizes(20, LITTLE, &[200; 8]), [20, 40, 40, 40, 40, 40, 40, 40]);
    }

    #[test]
    fn a_large_eden_grows_only_while_that_lets_more_objects_die() {
        // Each time 20 MiB survive, of which these many KiB are from the oldest quarter.
        let sizes = |share, oldest: [usize; 4]| {
            let (mut policy, mut young, first_time) = (Adaptive::default(), Bytes::mib(10), Bytes::mib(20));
            oldest.map(|oldest| {
                let oldest_quarter = Bytes::kib(oldest);
                let survival = Survival { first_time, oldest_quarter, promoted: first_time, ..Survival::default() };
                young = policy.young_size(young, Duration::from_millis(9), share, survival);
                young.0 >> 20
            })
        };
        assert_eq!(sizes(0.5, [5120, 5120, 4000, 0]), [20, 40, 80, 160]);
        assert_eq!(sizes(0.5, [5120, 5120, 5120, 5100]), [20, 40, 40, 40]);
        assert_eq!(sizes(0.03, [5120, 5120, 4000, 0]), [20, 40, 40, 80]);
    }
}
