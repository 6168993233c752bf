//! The memory bean and the memory pools.

use std::sync::LazyLock;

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
}

/// The figures of every pool at one moment, in the order of [`Pool::ALL`].
pub(super) type Reading = [SpaceUsage; 4];

/// Stands for a pool with no limit.
const UNLIMITED: Bytes = Bytes(usize::MAX);

/// These figures of the heap, with those that Metaspace has now.
pub(super) fn reading(heap: Usage) -> Reading {
    reading_with(heap, vm().metaspace_usage())
}

pub(super) fn reading_with(heap: Usage, usage: PoolUsage) -> Reading {
    let max = vm().options().metaspace_limit.unwrap_or(UNLIMITED);
    let metaspace = SpaceUsage { used: usage.used, capacity: usage.committed, committed: usage.committed, max };
    [metaspace, heap.old, heap.eden, heap.survivor]
}

pub(super) fn now() -> Reading {
    reading(vm().heap().usage())
}

/// Each pool's peak. A pool only shrinks through a collection, so it is enough to look at each of those and when asked.
static PEAKS: LazyLock<Mutex<Reading>> = LazyLock::new(|| {
    vm().heap().add_listener(|record: &PauseRecord| _ = raise_peaks(reading(record.before)));
    Mutex::new(reading(vm().heap().stats().peak))
});

fn raise_peaks(reading: Reading) -> Reading {
    let mut peaks = PEAKS.lock();
    for (peak, usage) in peaks.iter_mut().zip(reading) {
        *peak = SpaceUsage { used: peak.used.max(usage.used), committed: peak.committed.max(usage.committed), ..usage };
    }
    *peaks
}

impl Pool {
    pub const ALL: [Self; 4] = [Self::Metaspace, Self::Tenured, Self::Eden, Self::Survivor];

    fn name(self) -> &'static str {
        ["Metaspace", "Tenured Gen", "Eden Space", "Survivor Space"][self as usize]
    }

    fn is_heap(self) -> bool {
        self != Self::Metaspace
    }

    fn initial_size(self) -> Bytes {
        let settings = vm().heap().settings();
        let (eden, survivor) = settings.split_young(settings.new_size);
        [Bytes::ZERO, settings.initial_heap - settings.new_size, eden, survivor][self as usize]
    }

    pub fn of(thread: &Thread, bean: Handle) -> Self {
        static NAME: ObjectField = KnownField::new(POOL_CLASS, "name");
        let name = thread.get(bean, &NAME).map(|name| thread.string_text(name)).unwrap_or_default();
        Self::ALL.into_iter().find(|pool| pool.name() == name).expect("only `create_beans` makes such beans")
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
    thread.collect_array(&POOL_BEAN, Pool::ALL, |thread, pool| {
        // A threshold of -1 is one that the pool does not support.
        let [on_usage, on_collection] =
            [matches!(pool, Pool::Metaspace | Pool::Tenured), pool.is_heap()].map(|supported| i64::from(supported) - 1);
        let name = thread.new_string(pool.name())?;
        thread.construct(&NEW, &[name.into(), pool.is_heap().into(), on_usage.into(), on_collection.into()]).map(Some)
    })
}

fn total_usage(thread: &mut Thread, _: Handle, of_heap: bool) -> Java<Handle> {
    if !of_heap {
        return Pool::Metaspace.usage_in(thread, &now());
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
    let pool = Pool::of(thread, bean) as usize;
    PEAKS.lock()[pool] = now()[pool];
    Ok(())
}

fn collection_usage(thread: &mut Thread, bean: Handle) -> Java<Option<Handle>> {
    let (pool, mut reading) = (Pool::of(thread, bean), reading(vm().heap().stats().after_collection));
    reading[pool as usize].max = now()[pool as usize].max;
    pool.is_heap().then(|| pool.usage_in(thread, &reading)).transpose()
}

fn managers(thread: &mut Thread, bean: Handle) -> Java<Handle> {
    let pool = Pool::of(thread, bean);
    let managers: Vec<_> = Manager::ALL.into_iter().filter(|manager| manager.pools().contains(&pool)).collect();
    thread.collect_array(&super::collectors::MANAGER_BEAN, managers, |thread, manager| manager.bean(thread))
}
