//! When a heap is so full that the program does little but collect, and is better told that it is exhausted.

use std::time::Duration;

use tenure_alloc::Bytes;

use super::Timing;
use crate::Cause;

/// The heap is hopeless after this many full collections in a row that each leave less than this percentage free, and
/// that together take more than this share of the time.
const ROUNDS: usize = 5;
const FREE_PERCENT: usize = 2;
const SHARE: f64 = 0.9;

/// The latest full collections, as far back as all were forced by allocation and freed little.
#[derive(Default)]
pub(crate) struct Thrashing(Vec<Timing>);

impl Thrashing {
    /// Notes a full collection that left `free` bytes of the largest heap.
    pub(super) fn note(&mut self, timing: Timing, free: Bytes, max_heap: Bytes, cause: Cause) {
        if free * 100 >= max_heap * FREE_PERCENT {
            self.0.clear();
        } else if cause == Cause::AllocationFailure {
            self.0.drain(..self.0.len().saturating_sub(ROUNDS - 1));
            self.0.push(timing);
        }
    }

    pub(crate) fn is_hopeless(&self) -> bool {
        let Some([first, .., last]) = self.0.first_chunk::<ROUNDS>() else { return false };
        let cost: Duration = self.0.iter().map(|timing| timing.cost).sum();
        cost > (last.end - first.end + first.cost).mul_f64(SHARE)
    }

    /// As [`is_hopeless`](Self::is_hopeless). Once told so, the program gets a fresh chance.
    pub(crate) fn give_up(&mut self) -> bool {
        let hopeless = self.is_hopeless();
        if hopeless {
            self.0.clear();
        }
        hopeless
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rounds at which a heap of 100 MiB gives up, given each 100 ms round's pause in ms and free MiB.
    fn failures(rounds: &[(u64, usize)]) -> Vec<u64> {
        let mut thrashing = Thrashing::default();
        let fails = |(round, &(pause, free)): (u64, &(u64, usize))| {
            let timing = Timing { cost: Duration::from_millis(pause), end: Duration::from_millis(100 * round) };
            thrashing.note(timing, Bytes::mib(free), Bytes::mib(100), Cause::AllocationFailure);
            thrashing.give_up().then_some(round)
        };
        (1..).zip(rounds).filter_map(fails).collect()
    }

    #[test]
    fn only_a_heap_that_is_both_full_and_busy_is_hopeless() {
        assert_eq!(failures(&[(99, 1); 12]), [5, 10]);
        assert_eq!(failures(&[(99, 2); 12]), []);
        assert_eq!(failures(&[(80, 1); 12]), []);
        assert_eq!(failures(&[[(10, 1); 6], [(99, 1); 6]].concat()), [10]);
        assert_eq!(failures(&[(99, 1), (99, 1), (99, 1), (99, 1), (99, 3)].repeat(3)), []);
    }
}
