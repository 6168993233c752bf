//! What the heap reports: usage, running totals, and one record for each collection.

use std::fmt;
use std::time::Duration;

use tenure_alloc::{Address, Bytes};

use crate::header::MAX_AGE;

/// How full one space is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SpaceUsage {
    /// What objects and whole TLABs take up.
    pub used: Bytes,
    /// How much may be used before a collection. Only the adaptive policy keeps it below `committed`.
    pub capacity: Bytes,
    /// The memory that backs the space.
    pub committed: Bytes,
    /// The most that can be committed.
    pub max: Bytes,
}

impl SpaceUsage {
    fn combine(self, other: Self, with: fn(Bytes, Bytes) -> Bytes) -> Self {
        Self {
            used: with(self.used, other.used),
            capacity: with(self.capacity, other.capacity),
            committed: with(self.committed, other.committed),
            max: with(self.max, other.max),
        }
    }
}

/// Where each space starts and how full it is, in the order: eden, the two survivor spaces, the old generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpaceMap {
    /// The spaces.
    pub spaces: [(Address, SpaceUsage); 4],
    /// The index of the survivor space that is in use.
    pub survivor: usize,
}

/// How full each space is. The spare survivor space is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Where objects are born.
    pub eden: SpaceUsage,
    /// The survivor space that is in use.
    pub survivor: SpaceUsage,
    /// The old generation.
    pub old: SpaceUsage,
}

impl Usage {
    /// The bytes used in all spaces.
    pub fn used(&self) -> Bytes {
        self.eden.used + self.survivor.used + self.old.used
    }

    /// The bytes committed for all spaces. It never exceeds [`Settings::max_usable`](crate::Settings::max_usable).
    pub fn committed(&self) -> Bytes {
        self.eden.committed + self.survivor.committed + self.old.committed
    }

    /// The greater of each pair of figures.
    pub(crate) fn peak(self, other: Self) -> Self {
        Self {
            eden: self.eden.combine(other.eden, Bytes::max),
            survivor: self.survivor.combine(other.survivor, Bytes::max),
            old: self.old.combine(other.old, Bytes::max),
        }
    }
}

/// Why a collection ran. It prints as GC logs spell it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// An allocation found no room.
    AllocationFailure,
    /// `-XX:StressGC` forced it.
    Stress,
    /// The embedder asked, for the reason given, such as `System.gc()`.
    Requested(&'static str),
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::AllocationFailure => "Allocation Failure",
            Self::Stress => "StressGC",
            Self::Requested(reason) => reason,
        })
    }
}

/// Which generations a collection covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PauseKind {
    /// Eden and the survivor space.
    Young,
    /// The whole heap.
    Full,
}

/// The ages in the survivor space after a young collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tenuring {
    /// The bytes of each age.
    pub ages: [Bytes; MAX_AGE as usize + 1],
    /// `TargetSurvivorRatio` percent of a survivor space.
    pub desired_survivor_size: Bytes,
    /// The next young collection promotes objects of this age and above.
    pub threshold: u8,
}

/// Where a full collection's time went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FullPhases {
    /// Marking live objects and processing references.
    pub mark: Duration,
    /// Computing new addresses.
    pub plan: Duration,
    /// Updating references and moving objects.
    pub slide: Duration,
}

/// One collection. A pause holds several when a young collection does not free enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PauseRecord {
    /// How many collections came before.
    pub id: u64,
    /// Young or full.
    pub kind: PauseKind,
    /// Why it ran.
    pub cause: Cause,
    /// When it began, counted from the heap's creation.
    pub start: Duration,
    /// How long the threads took to stop. It is zero for all but the first collection of a pause.
    pub time_to_safepoint: Duration,
    /// How long it took once they had.
    pub duration: Duration,
    /// The spaces before it.
    pub before: Usage,
    /// The spaces after it.
    pub after: Usage,
    /// The bytes that a young collection moved to the old generation.
    pub promoted: Bytes,
    /// Whether a young collection ran out of room, so that a full one follows.
    pub promotion_failed: bool,
    /// The ages after a young collection.
    pub tenuring: Option<Tenuring>,
    /// The phases of a full collection.
    pub phases: Option<FullPhases>,
    /// How many mutators had their roots scanned.
    pub scanned_mutators: usize,
    /// How many dirty cards a young collection scanned.
    pub scanned_cards: usize,
    /// How many threads took part.
    pub workers: usize,
}

/// The running totals of one collector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CollectorStats {
    /// How many collections it has run.
    pub count: u64,
    /// Their total duration.
    pub time: Duration,
    /// The latest of them.
    pub last: Option<PauseRecord>,
}

/// The heap's running totals. A mutator's share is added at each pause and when it detaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct HeapStats {
    /// The young collector.
    pub young: CollectorStats,
    /// The full collector.
    pub full: CollectorStats,
    /// The total time that threads took to stop for collections.
    pub time_to_safepoint: Duration,
    /// The bytes allocated.
    pub allocated: Bytes,
    /// The bytes that young collections moved to the old generation.
    pub promoted: Bytes,
    /// How many TLABs were handed out.
    pub tlab_refills: u64,
    /// The bytes left unused at their ends.
    pub tlab_waste: Bytes,
    /// Why the collection that is running now was started.
    pub in_progress: Option<Cause>,
    /// The highest figures of each space.
    pub peak: Usage,
    /// Each space as the latest collection of that space left it.
    pub after_collection: Usage,
}

impl HeapStats {
    pub(crate) fn add(&mut self, record: &PauseRecord) {
        let old = if record.kind == PauseKind::Full { record.after.old } else { self.after_collection.old };
        self.after_collection = Usage { old, ..record.after };
        self.peak = self.peak.peak(record.before).peak(record.after);
        self.time_to_safepoint += record.time_to_safepoint;
        self.promoted += record.promoted;
        self.in_progress = None;
        let collector = if record.kind == PauseKind::Full { &mut self.full } else { &mut self.young };
        collector.count += 1;
        collector.time += record.duration;
        collector.last = Some(*record);
    }
}
