//! The memory bean and the memory pools.

use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tenure_alloc::PoolUsage;
use tenure_gc::{Bytes, PauseRecord, SpaceUsage, Usage};
use tenure_vm::{Handle, Java, KnownClass, KnownField, KnownMethod, NativeTable, Thread, natives, vm};

use super::collectors::Manager;
use crate::natives::ObjectField;

pub(super) const NATIVES: NativeTable = natives! {
    "sun/management/MemoryImpl" {
        "getMemoryPools0" "()[Ljava/lang/management/MemoryPoolMXBean;" => create_beans,
        "getMemoryUsage0" "(Z)Ljava/lang/management/MemoryUsage;" => total_usage,
    }
    "sun/management/MemoryPoolImpl" {
        "getUsage0" "()Ljava/lang/management/MemoryUsage;" => usage,
        "getPeakUsage0" "()Ljava/lang/management/MemoryUsage;" => peak_usage,
        "resetPeakUsage0" "()V" => reset_peak,
        "getCollectionUsage0" "()Ljava/lang/management/MemoryUsage;" => collection_usage,
        "getMemoryManagers0" "()[Ljava/lang/management/MemoryManagerMXBean;" => managers,
    }
};

pub(super) const POOL_CLASS: &str = "sun/management/MemoryPoolImpl";
pub(super) static POOL_BEAN: KnownClass = KnownClass::new("java/lang/management/MemoryPoolMXBean");

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pool {
    Metaspace,
    Tenured,
    Eden,
    Survivor,
    CodeCache,
}

/// The figures of every pool at one moment, in the order of [`Pool::all`].
pub(super) type Reading = [SpaceUsage; Pool::COUNT];

/// Stands for a pool with no limit.
const UNLIMITED: Bytes = Bytes(usize::MAX);

/// These figures of the heap, with those that the other pools have now.
pub(super) fn reading(heap: Usage) -> Reading {
    reading_with(heap, vm().metaspace_usage())
}

pub(super) fn reading_with(heap: Usage, usage: PoolUsage) -> Reading {
    let max = vm().options().metaspace_limit.unwrap_or(UNLIMITED);
    let metaspace = SpaceUsage { used: usage.used, capacity: usage.committed, committed: usage.committed, max };
    let code = vm().code_cache_usage().unwrap_or_default();
    let [used, committed, max] = [code.used, code.committed, code.reserved].map(Bytes);
    [metaspace, heap.old, heap.eden, heap.survivor, SpaceUsage { used, capacity: committed, committed, max }]
}

pub(super) fn now() -> Reading {
    reading(vm().heap().usage())
}

/// Each pool's peak. All but the code cache only shrink through a collection, so it is enough to look at each of those
/// and when asked.
static PEAKS: LazyLock<Mutex<Reading>> = LazyLock::new(|| {
    vm().heap().add_listener(|record: &PauseRecord| _ = raise_peaks(reading(record.before)));
    Mutex::new(reading(vm().heap().stats().peak))
});

/// The code cache's own record when its pool's peak was last reset. Relaxed: it publishes nothing.
static CODE_RECORD: AtomicUsize = AtomicUsize::new(0);

fn code_record() -> usize {
    vm().code_cache_usage().map_or(0, |usage| usage.peak)
}

fn raise_peaks(mut reading: Reading) -> Reading {
    if let Some(record) = Some(code_record()).filter(|&record| record > CODE_RECORD.load(Relaxed)) {
        reading[Pool::CodeCache as usize].used = Bytes(record);
    }
    let mut peaks = PEAKS.lock();
    for (peak, usage) in peaks.iter_mut().zip(reading) {
        *peak = SpaceUsage { used: peak.used.max(usage.used), committed: peak.committed.max(usage.committed), ..usage };
    }
    *peaks
}

impl Pool {
    pub const COUNT: usize = 5;

    /// Those that this VM has. With no compiler there is no code cache.
    pub fn all() -> Vec<Self> {
        let always = [Self::Metaspace, Self::Tenured, Self::Eden, Self::Survivor];
        always.into_iter().chain(vm().compiler().map(|_| Self::CodeCache)).collect()
    }

    fn name(self) -> &'static str {
        ["Metaspace", "Tenured Gen", "Eden Space", "Survivor Space", "CodeCache"][self as usize]
    }

    fn is_heap(self) -> bool {
        !matches!(self, Self::Metaspace | Self::CodeCache)
    }

    fn initial_size(self) -> Bytes {
        let settings = vm().heap().settings();
        let (eden, survivor) = settings.split_young(settings.new_size);
        [Bytes::ZERO, settings.initial_heap - settings.new_size, eden, survivor, Bytes::ZERO][self as usize]
    }

    pub fn of(thread: &Thread, bean: Handle) -> Self {
        static NAME: ObjectField = KnownField::new(POOL_CLASS, "name");
        let name = thread.get(bean, &NAME).map(|name| thread.string_text(name)).unwrap_or_default();
        Self::all().into_iter().find(|pool| pool.name() == name).expect("only `create_beans` makes such beans")
    }

    /// Its one bean, which the class library keeps.
    pub fn bean(self, thread: &mut Thread) -> Java<Option<Handle>> {
        static BEANS: KnownMethod = KnownMethod::new(
            "sun/management/MemoryImpl",
            "getMemoryPools",
            "()[Ljava/lang/management/MemoryPoolMXBean;",
        );
        Ok(thread.invoke(&BEANS, &[])?.object().and_then(|beans| thread.element(beans, self as usize)))
    }

    /// Its share of `reading`, as a `MemoryUsage`.
    pub fn usage_in(self, thread: &mut Thread, reading: &Reading) -> Java<Handle> {
        memory_usage(thread, self.initial_size(), reading[self as usize])
    }
}

fn memory_usage(thread: &mut Thread, initial: Bytes, usage: SpaceUsage) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new("java/lang/management/MemoryUsage", "<init>", "(JJJJ)V");
    // Other threads allocate while the figures are read, and the constructor insists that they are in order.
    let committed = usage.committed.max(usage.used);
    // `UNLIMITED` becomes -1.
    thread.construct(
        &NEW,
        &[initial, usage.used, committed, usage.max.max(committed)].map(|bytes| (bytes.0 as i64).into()),
    )
}

fn create_beans(thread: &mut Thread) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new(POOL_CLASS, "<init>", "(Ljava/lang/String;ZJJ)V");
    LazyLock::force(&PEAKS);
    thread.collect_array(&POOL_BEAN, Pool::all(), |thread, pool| {
        // A threshold of -1 is one that the pool does not support.
        let [on_usage, on_collection] =
            [!matches!(pool, Pool::Eden | Pool::Survivor), pool.is_heap()].map(|supported| i64::from(supported) - 1);
        let name = thread.new_string(pool.name())?;
        thread.construct(&NEW, &[name.into(), pool.is_heap().into(), on_usage.into(), on_collection.into()]).map(Some)
    })
}

fn total_usage(thread: &mut Thread, _: Handle, of_heap: bool) -> Java<Handle> {
    if !of_heap {
        let [metaspace, .., code] = now();
        let (used, committed) = (metaspace.used + code.used, metaspace.committed + code.committed);
        let max = Bytes(metaspace.max.0.saturating_add(code.max.0));
        return memory_usage(thread, Bytes::ZERO, SpaceUsage { used, capacity: committed, committed, max });
    }
    let (usage, settings) = (vm().heap().usage(), vm().heap().settings());
    let (committed, max) = (usage.committed(), settings.max_usable());
    memory_usage(thread, settings.initial_heap, SpaceUsage { used: usage.used(), capacity: committed, committed, max })
}

fn usage(thread: &mut Thread, bean: Handle) -> Java<Handle> {
    Pool::of(thread, bean).usage_in(thread, &now())
}

fn peak_usage(thread: &mut Thread, bean: Handle) -> Java<Handle> {
    Pool::of(thread, bean).usage_in(thread, &raise_peaks(now()))
}

fn reset_peak(thread: &mut Thread, bean: Handle) -> Java<()> {
    let pool = Pool::of(thread, bean);
    if pool == Pool::CodeCache {
        CODE_RECORD.store(code_record(), Relaxed);
    }
    PEAKS.lock()[pool as usize] = now()[pool as usize];
    Ok(())
}

fn collection_usage(thread: &mut Thread, bean: Handle) -> Java<Option<Handle>> {
    let (pool, mut reading) = (Pool::of(thread, bean), reading(vm().heap().stats().after_collection));
    reading[pool as usize].max = now()[pool as usize].max;
    pool.is_heap().then(|| pool.usage_in(thread, &reading)).transpose()
}

fn managers(thread: &mut Thread, bean: Handle) -> Java<Handle> {
    let pool = Pool::of(thread, bean);
    let managers: Vec<_> = Manager::all().into_iter().filter(|manager| manager.pools().contains(&pool)).collect();
    thread.collect_array(&super::collectors::MANAGER_BEAN, managers, |thread, manager| manager.bean(thread))
}
