//! The heap: what all of its mutators share.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use tenure_alloc::sync::Mutex;
use tenure_alloc::{Bytes, MapError};

use crate::cards::CardTable;
use crate::collect::Collector;
use crate::layout::ShapeTable;
use crate::mutator::Record;
use crate::roots::{Globals, PendingList};
use crate::safepoint::Safepoints;
use crate::spaces::Spaces;
use crate::{
    ConfigError, Global, HeapConfig, HeapStats, Mutator, ObjRef, PauseKind, PauseRecord, Settings, Shape, ShapeError,
    ShapeId, Slot, Strength, Usage,
};

/// Why a heap could not be made.
#[derive(Debug, thiserror::Error)]
pub enum HeapError {
    /// The flags cannot be obeyed.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// The kernel refused the address space or the memory.
    #[error("no room for a heap of -Xmx{max_heap}: {source}")]
    Map {
        /// The largest size of the heap that was asked for.
        max_heap: Bytes,
        /// What the kernel refused.
        source: MapError,
    },
}

/// No collection could make room for an allocation. The heap is still usable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the heap is exhausted")]
pub struct Exhausted;

type Listener = Arc<dyn Fn(&PauseRecord) + Send + Sync>;

/// A garbage-collected heap. Several can live in one process, but no reference may cross between them.
pub struct Heap {
    pub(crate) settings: Settings,
    pub(crate) created: Instant,
    pub(crate) spaces: Spaces,
    pub(crate) cards: CardTable,
    pub(crate) shapes: ShapeTable,
    pub(crate) globals: Globals,
    pub(crate) pending: PendingList,
    pub(crate) safepoints: Safepoints<Record>,
    /// Locked by the thread that has stopped the world.
    pub(crate) collector: Mutex<Collector>,
    pub(crate) stats: Mutex<HeapStats>,
    /// The number of collections of each [`PauseKind`]. Like the clock, it changes only in a pause.
    pub(crate) collections: [AtomicU64; 2],
    pub(crate) soft_clock: AtomicU64,
    /// The nanoseconds since `created` before which no thread that keeps being refused memory asks again.
    pub(crate) calm_until: AtomicU64,
    pub(crate) soft_clock_field: OnceLock<(Global, usize)>,
    pub(crate) listeners: Mutex<Arc<[Listener]>>,
}

impl Heap {
    /// Reserves a heap and commits its initial size.
    pub fn new(config: &HeapConfig) -> Result<Arc<Self>, HeapError> {
        let settings = config.resolve()?;
        let max_heap = settings.max_heap;
        Self::map(settings).map(Arc::new).map_err(|source| HeapError::Map { max_heap, source })
    }

    fn map(settings: Settings) -> Result<Self, MapError> {
        let spaces = Spaces::new(&settings)?;
        Ok(Self {
            created: Instant::now(),
            cards: CardTable::new(spaces.old.reserved())?,
            shapes: ShapeTable::new()?,
            globals: Globals::new(spaces.boundary()),
            pending: PendingList::default(),
            safepoints: Safepoints::new(settings.processors),
            collector: Mutex::new(Collector::new(&settings, &spaces)?),
            stats: Mutex::default(),
            collections: Default::default(),
            soft_clock: AtomicU64::new(0),
            calm_until: AtomicU64::new(0),
            soft_clock_field: OnceLock::new(),
            listeners: Mutex::new(Arc::new([])),
            spaces,
            settings,
        })
    }

    /// Attaches the calling thread, once any pause in progress has ended. Dropping the mutator detaches it.
    pub fn attach(self: &Arc<Self>) -> Mutator {
        Mutator::attach(Arc::clone(self))
    }

    /// The values of the flags.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Adds a shape to the table. Any thread may call this, attached or not.
    pub fn define_shape(&self, shape: Shape<'_>) -> Result<ShapeId, ShapeError> {
        self.shapes.define(shape)
    }

    /// Makes every full collection that finds an object of `shape` alive keep `owner`'s object alive too.
    pub fn set_shape_owner(&self, shape: ShapeId, owner: &Global) {
        assert!(self.globals.holds(owner), "the owner is a root of another heap");
        self.shapes.set_owner(shape, owner.cell());
    }

    /// Frees the index of `shape` for reuse.
    ///
    /// # Safety
    /// The heap holds no object of this shape, not even a dead one, and none will be made. The first holds once a
    /// full collection has cleared the shape's owner.
    pub unsafe fn release_shape(&self, shape: ShapeId) {
        // SAFETY: the caller's promise.
        unsafe { self.shapes.release(shape) }
    }

    /// The size of `object`, header included.
    #[inline]
    pub fn size_of(&self, object: ObjRef) -> Bytes {
        self.shapes.of(object).size_of(object)
    }

    /// Calls `visit` with every reference slot of `object`, a referent included.
    pub fn for_each_slot(&self, object: ObjRef, visit: impl FnMut(Slot)) {
        self.shapes.of(object).for_each_slot(object, visit);
    }

    /// Whether `object` is in the young generation.
    #[inline]
    pub fn is_young(&self, object: ObjRef) -> bool {
        self.spaces.boundary().is_young(object)
    }

    /// How full each space is now.
    pub fn usage(&self) -> Usage {
        self.spaces.usage()
    }

    /// Where each space is now, the spare survivor space included.
    pub fn space_map(&self) -> crate::SpaceMap {
        self.spaces.map()
    }

    /// The running totals.
    pub fn stats(&self) -> HeapStats {
        let stats = *self.stats.lock();
        HeapStats { peak: stats.peak.peak(self.usage()), ..stats }
    }

    /// Starts the peak figures afresh.
    pub fn reset_peak(&self) {
        self.stats.lock().peak = self.usage();
    }

    /// How many collections of `kind` have run. It costs one load.
    #[inline]
    pub fn collections(&self, kind: PauseKind) -> u64 {
        self.collections[kind as usize].load(Relaxed)
    }

    /// How many globals of `strength` collections have cleared so far. A weak table compares this with its last
    /// reading to decide when to sweep.
    pub fn cleared_globals(&self, strength: Strength) -> u64 {
        self.globals.cleared(strength)
    }

    /// Calls `listener` with the record of each collection, in order.
    ///
    /// It runs on the collecting thread after the others have resumed. The next pause waits for it, so it must not
    /// wait for a mutator or use the heap's objects.
    pub fn add_listener(&self, listener: impl Fn(&PauseRecord) + Send + Sync + 'static) {
        let mut listeners = self.listeners.lock();
        *listeners = listeners.iter().cloned().chain([Arc::new(listener) as Listener]).collect();
    }

    /// The milliseconds from the heap's creation to the latest collection. Soft references are stamped with it.
    pub fn soft_clock(&self) -> u64 {
        self.soft_clock.load(Relaxed)
    }

    /// Makes every collection write the soft clock to a field of `holder`'s object. Only the first call counts.
    ///
    /// # Safety
    /// That object has an aligned 64-bit field of plain data at `offset`.
    pub unsafe fn publish_soft_clock(&self, holder: Global, offset: usize) {
        self.soft_clock_field.get_or_init(|| (holder, offset));
    }

    /// Whether a collection has left references on the pending list.
    pub fn has_pending_references(&self) -> bool {
        self.pending.is_occupied()
    }
}
