//! The adaptive policy: an eden that stays in cache while that is cheap, and no copying of what will survive anyway.

use std::time::Duration;

use tenure_alloc::Bytes;

use super::Timing;

/// The young generation that the policy starts with and returns to. Its eden stays in a processor's caches.
pub(super) const CACHED_YOUNG: Bytes = Bytes::mib(5);
/// Eden doubles when young pauses take more than this share of the time,
const GROW_ABOVE: f64 = 0.02;
/// and halves when they have taken less than this share
const SHRINK_BELOW: f64 = 0.004;
/// this many times in a row.
const SHRINK_AFTER: u32 = 4;
/// A pause that copies less than this is mostly cache misses, which a smaller eden avoids. It counts as cheap
/// up to [`GROW_ABOVE`].
const NEXT_TO_NOTHING: Bytes = Bytes::kib(16);
/// A young generation larger than this sends new objects to main memory,
const LARGEST_CACHED: Bytes = Bytes::mib(20);
/// which costs the program at least this much for each MiB. A pause that costs less never grows eden.
const UNCACHED_COST_PER_MIB: Duration = Duration::from_micros(8);
/// When this percentage of the survivor space survives again, copying it further is wasted.
const LONG_LIVED_PERCENT: usize = 80;
/// If that much was at stake, this many collections promote straight from eden before the next measurement.
const BYPASS_FROM: Bytes = Bytes::kib(256);
const BYPASS_ROUNDS: u32 = 8;

#[derive(Default)]
pub(super) struct Adaptive {
    /// When the last collection ended.
    last_end: Duration,
    /// The share of the time that the last young pause took.
    last_share: f64,
    cheap_rounds: u32,
    bypass_rounds: u32,
}

impl Adaptive {
    /// Notes a collection, and returns its share of the time since the last one.
    pub(super) fn note(&mut self, Timing { cost, end }: Timing) -> f64 {
        cost.div_duration_f64(end.saturating_sub(std::mem::replace(&mut self.last_end, end)).max(cost))
    }

    /// The size that follows `young`, after a young pause of this `cost` that took `share` of the time and
    /// `copied` about this much.
    pub(super) fn young_size(&mut self, young: Bytes, cost: Duration, share: f64, copied: Bytes) -> Bytes {
        let is_enough = |size: Bytes| size * 2 > LARGEST_CACHED && cost < UNCACHED_COST_PER_MIB * (size.0 >> 20) as u32;
        let is_cheap =
            share < (if copied < NEXT_TO_NOTHING { GROW_ABOVE } else { SHRINK_BELOW }) || is_enough(young / 2);
        let share = if is_enough(young) { 0.0 } else { share };
        // One slow pause may only mean that the thread lost its processor. One that copied much means what it says.
        let trusted = if copied > young / 20 { share } else { share.min(self.last_share) };
        self.last_share = share;
        self.cheap_rounds = if is_cheap { self.cheap_rounds + 1 } else { 0 };
        if trusted > GROW_ABOVE {
            self.last_share = 0.0;
            young * 2
        } else if self.cheap_rounds >= SHRINK_AFTER {
            self.cheap_rounds = 0;
            (young / 2).max(CACHED_YOUNG.min(young))
        } else {
            young
        }
    }

    /// Lowers the `classic` threshold when, of the bytes that the survivor space `held`, most have survived `again`.
    pub(super) fn threshold(&mut self, classic: u8, held: Bytes, again: Bytes) -> u8 {
        let long_lived = self.bypass_rounds == 0 && again * 100 > held * LONG_LIVED_PERCENT;
        let bypass = long_lived && again >= BYPASS_FROM;
        self.bypass_rounds = if bypass { BYPASS_ROUNDS } else { self.bypass_rounds.saturating_sub(1) };
        match (self.bypass_rounds, long_lived) {
            (1.., _) => 0,
            (0, true) => 1,
            (0, false) => classic,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LITTLE: Bytes = Bytes::kib(100);

    /// The young sizes in MiB that follow `start`, after pauses of these many microseconds, one each millisecond.
    fn sizes(start: usize, copied: Bytes, pauses: &[u64]) -> Vec<usize> {
        let (mut policy, mut young) = (Adaptive::default(), Bytes::mib(start));
        let step = |(&pause, end)| {
            let cost = Duration::from_micros(pause);
            let share = policy.note(Timing { cost, end: Duration::from_millis(end) });
            young = policy.young_size(young, cost, share, copied);
            young.0 >> 20
        };
        pauses.iter().zip(1..).map(step).collect()
    }

    #[test]
    fn costly_pauses_grow_eden_and_a_stray_one_does_not() {
        assert_eq!(sizes(5, Bytes::mib(2), &[500, 500, 10]), [10, 20, 20]);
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
    fn survivors_are_bypassed_for_a_while_when_nearly_all_survive_again() {
        let (mut policy, much) = (Adaptive::default(), Bytes::mib(1));
        assert_eq!(policy.threshold(15, much, much / 2), 15);
        assert_eq!(policy.threshold(15, Bytes::kib(1), Bytes::kib(1)), 1);
        assert_eq!(policy.threshold(15, much, much), 0);
        let later = [(); 8].map(|()| policy.threshold(15, Bytes::ZERO, Bytes::ZERO));
        assert_eq!(later, [0, 0, 0, 0, 0, 0, 0, 15]);
    }
}
