//! The decisions between collections: how large each generation is, when objects are promoted, when soft references go
//! and when to give up. `docs/heap.md` states the rules.

mod adaptive;
mod thrashing;

use std::time::Duration;

use tenure_alloc::Bytes;

use self::adaptive::{Adaptive, LARGEST_CACHED, Survival};
use self::thrashing::Thrashing;
use crate::collect::Copied;
use crate::config::{CACHED_YOUNG, SPACE_ALIGNMENT};
use crate::spaces::{Spaces, round_size};
use crate::{Cause, Heap, PauseRecord, Settings, Tenuring};

/// About what a full collection costs for each MiB of the old generation,
const FULL_COST_PER_MIB: Duration = Duration::from_micros(300);
/// and the share of the time above which memory is spent to put one off.
const FULL_SHARE: f64 = 0.03;

/// What a collection cost the program, and when it ended.
#[derive(Clone, Copy)]
struct Timing {
    cost: Duration,
    end: Duration,
}

impl Timing {
    fn of(record: &PauseRecord) -> Self {
        Self { cost: record.time_to_safepoint + record.duration, end: record.start + record.duration }
    }
}

pub(crate) struct Policy {
    threshold: u8,
    /// The size of the young generation.
    young: Bytes,
    /// What the next young collection is expected to promote.
    promotion: Bytes,
    adaptive: Adaptive,
    pub(crate) thrashing: Thrashing,
    /// How much of the largest heap the last full collection left free.
    free: Bytes,
    /// The size that the last full collection gave the old generation, and when that collection ended.
    planned_old: Bytes,
    planned_at: Duration,
}

impl Policy {
    pub(crate) fn new(settings: &Settings, spaces: &Spaces) -> Self {
        let mut policy = Self {
            threshold: settings.max_tenuring_threshold,
            young: settings.new_size,
            promotion: Bytes::ZERO,
            adaptive: Adaptive::default(),
            thrashing: Thrashing::default(),
            free: settings.max_usable(),
            planned_old: spaces.old.bump.capacity(),
            planned_at: Duration::ZERO,
        };
        if settings.adaptive {
            policy.resize_young(settings, spaces, CACHED_YOUNG.min(settings.new_size), spaces.old.committed(), false);
        }
        policy
    }

    /// The age from which the next young collection promotes.
    pub(crate) fn threshold(&self) -> u8 {
        self.threshold
    }

    /// Whether eden, which has just been emptied for an object of size `wanted`, should be divided among the processors.
    /// A large object might fit in no part.
    pub(crate) fn wants_lanes(&self, settings: &Settings, wanted: Bytes) -> bool {
        settings.adaptive && self.young <= LARGEST_CACHED && wanted < self.young / 64
    }

    /// Whether a young collection will probably find room for what it promotes.
    pub(crate) fn expects_room(&self, spaces: &Spaces) -> bool {
        !spaces.is_overfull() && spaces.old.bump.used() + self.promotion.min(spaces.young_used()) <= spaces.old_limit()
    }

    /// Whether the old generation, which has had to grow in a pause that ends `now`, is due a full collection.
    ///
    /// The adaptive policy lends it the memory that eden does without, while collecting would take much of the time.
    pub(crate) fn is_outgrown(&self, heap: &Heap, now: Duration) -> bool {
        let (settings, used) = (&heap.settings, heap.spaces.old.bump.used());
        let loan = settings.max_new_size.saturating_sub(heap.spaces.eden.committed()).min(self.planned_old);
        let cost = FULL_COST_PER_MIB * (used.0 >> 20) as u32;
        !settings.adaptive || used > self.planned_old + loan || cost < (now - self.planned_at).mul_f64(FULL_SHARE)
    }

    /// The time on the soft clock after which a soft reference must have been used to be kept.
    pub(crate) fn soft_cutoff(&self, heap: &Heap) -> i64 {
        let grace = ((self.free.0 / Bytes::mib(1).0) as u64).saturating_mul(heap.settings.soft_ref_ms_per_mb);
        heap.soft_clock().cast_signed().saturating_sub_unsigned(grace).saturating_sub(1)
    }

    /// Sets the threshold, and under the adaptive policy the young generation's size, which is at least `least`.
    /// The `unavoidable` part of the pause is no reason for eden to grow.
    pub(crate) fn after_young(
        &mut self,
        heap: &Heap,
        record: &PauseRecord,
        copied: &Copied,
        unavoidable: Duration,
        least: Bytes,
    ) -> Tenuring {
        let settings = &heap.settings;
        self.promotion = record.promoted.max((self.promotion * 3 + record.promoted) / 4);
        let timing = Timing::of(record);
        let cost = timing.cost.saturating_sub(unavoidable);
        let share = self.adaptive.note(Timing { cost, ..timing });
        let survival = Survival {
            oldest_quarter: copied.oldest_quarter,
            first_time: copied.kept[0] + copied.promoted[0] + copied.passed_over,
            held: record.before.survivor.used,
            again: copied.kept[1..].iter().chain(&copied.promoted[1..]).copied().sum(),
            promoted: record.promoted,
        };
        if settings.adaptive && !record.promotion_failed && record.cause == Cause::AllocationFailure {
            // Islands make a pause cheap only while eden has room for them.
            let least = if copied.passed_over == Bytes::ZERO { least } else { least.max(self.young) };
            let young = self.adaptive.young_size(self.young, cost, share, survival).max(least);
            // An island may have kept eden from shrinking.
            if young != self.young || heap.spaces.eden.bump.capacity() > young {
                self.resize_young(settings, &heap.spaces, young, heap.spaces.old.committed(), false);
            }
        }

        let desired_survivor_size =
            heap.spaces.survivor().bump.capacity() * settings.target_survivor_ratio as usize / 100;
        let mut tenuring = Tenuring { desired_survivor_size, ..Tenuring::default() };
        tenuring.ages[1..].copy_from_slice(&copied.kept[..copied.kept.len() - 1]);
        let mut total = Bytes::ZERO;
        let crowded_at = tenuring.ages.iter().position(|&size| {
            total += size;
            total > desired_survivor_size
        });
        self.threshold = crowded_at.map_or(u8::MAX, |age| age as u8).min(settings.max_tenuring_threshold);
        if settings.adaptive && survival.is_long_lived() {
            self.threshold = self.threshold.min(1);
        }
        Tenuring { threshold: self.threshold, ..tenuring }
    }

    /// Sizes both generations, leaving room for an object of size `wanted` that is to be `old` or not.
    pub(crate) fn after_full(&mut self, heap: &Heap, record: &PauseRecord, wanted: Bytes, old: bool) {
        let (settings, spaces) = (&heap.settings, &heap.spaces);
        let live = spaces.old.bump.used();
        self.free = settings.max_usable().saturating_sub(live + spaces.young_used());
        self.promotion = self.promotion / 2;
        self.adaptive.note(Timing::of(record));
        self.thrashing.note(Timing::of(record), self.free, settings.max_heap, record.cause);

        // Under the adaptive policy, room in the old generation is what a squeezed eden falls back on.
        let needed =
            Some(live + wanted).filter(|&size| (old || settings.adaptive) && size <= spaces.old.max).unwrap_or(live);
        let old_size = self.old_size(settings, spaces, needed, record.cause);
        let by_ratio = (old_size / settings.new_ratio as usize).max(settings.new_size);
        let young = match record.cause {
            _ if !settings.adaptive => by_ratio,
            // Whoever asks for a collection wants memory back, from eden too.
            Cause::Requested(_) => self.young.min(by_ratio).max(CACHED_YOUNG),
            // Most of what was promoted has died, and might have done so in a larger eden.
            Cause::AllocationFailure if live * 2 < record.before.old.used => (self.young * 2).max(CACHED_YOUNG),
            _ => self.young.max(CACHED_YOUNG),
        };
        let spare_memory = spaces.eden.committed() > young.max(settings.new_size);
        self.resize_young(settings, spaces, young, old_size, !settings.adaptive || spare_memory);
        spaces.resize_if_possible(&spaces.old, old_size.min(spaces.old_limit()), true);
        (self.planned_old, self.planned_at) = (spaces.old.bump.capacity(), record.start + record.duration);
    }

    /// The old generation's size when it has to hold `needed` bytes.
    fn old_size(&self, settings: &Settings, spaces: &Spaces, needed: Bytes, cause: Cause) -> Bytes {
        let leaving = |percent: u32| Bytes((needed * 100).0.checked_div(100 - percent as usize).unwrap_or(usize::MAX));
        let (least_free, most_free) = (settings.min_heap_free_ratio, settings.max_heap_free_ratio);
        // A program that has just outgrown its heap will probably go on growing.
        let eager = settings.adaptive && cause == Cause::AllocationFailure;
        let least = leaving(if eager { (least_free + most_free * 2) / 3 } else { least_free });
        let size = spaces
            .old
            .bump
            .capacity()
            .min(leaving(most_free))
            .max(least)
            .max(settings.initial_heap - settings.new_size);
        // The old generation takes from the young one's share only a part of what is free, so that both stay usable.
        let fair = needed + settings.max_usable().saturating_sub(needed) * 2 / 3;
        round_size(size.min(fair.max(settings.max_heap - settings.max_new_size))).min(spaces.old.max)
    }

    /// Makes the young generation `wanted` large, or as large as fits beside an old generation of size `old`.
    fn resize_young(&mut self, settings: &Settings, spaces: &Spaces, wanted: Bytes, old: Bytes, trim: bool) {
        let room = settings.max_usable().saturating_sub(old);
        let split = |young| {
            let (eden, survivor) = settings.split_young(young);
            (eden.min(spaces.eden.max), survivor)
        };
        let least = settings.least_young_when_full();
        let mut young = wanted.min(settings.max_new_size).align_down(SPACE_ALIGNMENT);
        if young > least {
            // With the adaptive policy's ratio of 8:1:1, nine tenths of the young generation count against the limit.
            young = young.min(room * 10 / 9).align_down(SPACE_ALIGNMENT).max(least);
            while young > least && split(young).0 + split(young).1 > room {
                young -= SPACE_ALIGNMENT;
            }
        }
        self.young = young;
        spaces.resize_young(split(young), old, trim);
    }
}
