//! The memory managers, two of which are the collectors, and the `GcInfo` of a collection.

use std::time::Duration;

use parking_lot::Mutex;
use tenure_alloc::PoolUsage;
use tenure_classfile::Utf8;
use tenure_gc::{CollectorStats, PauseKind, PauseRecord};
use tenure_vm::known::OBJECT;
use tenure_vm::{
    Handle, Java, KnownClass, KnownField, KnownMethod, NativeTable, Primitive, Thread, Value, natives, vm,
};

use super::pools::{POOL_BEAN, Pool, reading_with};
use crate::natives::ObjectField;

pub(super) const NATIVES: NativeTable = natives! {
    "sun/management/MemoryImpl" {
        "getMemoryManagers0" "()[Ljava/lang/management/MemoryManagerMXBean;" => create_beans,
    }
    "sun/management/MemoryManagerImpl" {
        "getMemoryPools0" "()[Ljava/lang/management/MemoryPoolMXBean;" => pools,
    }
    "sun/management/GarbageCollectorImpl" {
        "getCollectionCount" "()J" => count,
        "getCollectionTime" "()J" => time,
    }
    "com/sun/management/internal/GcInfoBuilder" {
        "getNumGcExtAttributes" "(Ljava/lang/management/GarbageCollectorMXBean;)I" => extra_attribute_count,
        "fillGcAttributeInfo" "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/String;[C[Ljava/lang/String;)V"
            => describe_extra_attribute,
        "getLastGcInfo0"
            "(Ljava/lang/management/GarbageCollectorMXBean;I[Ljava/lang/Object;[C[Ljava/lang/management/MemoryUsage;\
             [Ljava/lang/management/MemoryUsage;)Lcom/sun/management/GcInfo;" => last_info,
    }
};

pub(super) static MANAGER_BEAN: KnownClass = KnownClass::new("java/lang/management/MemoryManagerMXBean");
/// The class of a collector's bean if the module `jdk.management` is present.
pub(super) const EXTENDED_COLLECTOR: &str = "com/sun/management/internal/GarbageCollectorExtImpl";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manager {
    Metaspace,
    Young,
    Full,
    CodeCache,
}

impl Manager {
    pub const COUNT: usize = 4;

    /// Those that this VM has.
    pub fn all() -> Vec<Self> {
        [Self::Metaspace, Self::Young, Self::Full].into_iter().chain(vm().compiler().map(|_| Self::CodeCache)).collect()
    }

    pub fn of_kind(kind: PauseKind) -> Self {
        if kind == PauseKind::Young { Self::Young } else { Self::Full }
    }

    pub fn name(self) -> &'static str {
        ["Metaspace Manager", "Copy", "MarkSweepCompact", "CodeCacheManager"][self as usize]
    }

    pub fn pools(self) -> &'static [Pool] {
        match self {
            Self::Metaspace => &[Pool::Metaspace],
            Self::Young => &[Pool::Eden, Pool::Survivor],
            Self::Full => &[Pool::Eden, Pool::Survivor, Pool::Tenured],
            Self::CodeCache => &[Pool::CodeCache],
        }
    }

    pub fn stats(self) -> CollectorStats {
        let stats = vm().heap().stats();
        if self == Self::Young { stats.young } else { stats.full }
    }

    pub fn of(thread: &Thread, bean: Handle) -> Self {
        static NAME: ObjectField = KnownField::new("sun/management/MemoryManagerImpl", "name");
        let name = thread.get(bean, &NAME).map(|name| thread.string_text(name)).unwrap_or_default();
        Self::all().into_iter().find(|manager| manager.name() == name).expect("only `create_beans` makes such beans")
    }

    /// Its one bean, which the class library keeps.
    pub fn bean(self, thread: &mut Thread) -> Java<Option<Handle>> {
        static BEANS: KnownMethod = KnownMethod::new(
            "sun/management/MemoryImpl",
            "getMemoryManagers",
            "()[Ljava/lang/management/MemoryManagerMXBean;",
        );
        Ok(thread.invoke(&BEANS, &[])?.object().and_then(|beans| thread.element(beans, self as usize)))
    }
}

/// One collection, as its `GcInfo` tells it.
#[derive(Clone, Copy)]
pub(super) struct Collection {
    /// Its place among those of its collector, from one.
    number: u64,
    pub record: PauseRecord,
    /// Classes are unloaded after the pause, so these figures hold for both its start and its end.
    metaspace: PoolUsage,
}

impl Collection {
    /// The collection that has just ended.
    pub fn of(record: &PauseRecord) -> Self {
        Self { number: vm().heap().collections(record.kind), record: *record, metaspace: vm().metaspace_usage() }
    }
}

/// The last collection of each manager, since its bean was made.
static LATEST: Mutex<[Option<Collection>; Manager::COUNT]> = Mutex::new([None; Manager::COUNT]);

fn create_beans(thread: &mut Thread) -> Java<Handle> {
    const BY_NAME: &str = "(Ljava/lang/String;)V";
    static PLAIN: KnownMethod = KnownMethod::new("sun/management/MemoryManagerImpl", "<init>", BY_NAME);
    static COLLECTOR: KnownMethod = KnownMethod::new("sun/management/GarbageCollectorImpl", "<init>", BY_NAME);
    static EXTENDED: KnownMethod = KnownMethod::new(EXTENDED_COLLECTOR, "<init>", BY_NAME);
    vm().heap().add_listener(|record| {
        let collection = Collection::of(record);
        LATEST.lock()[Manager::of_kind(record.kind) as usize] = Some(collection);
    });
    let is_extended = thread.find_class(vm().boot_loader(), Utf8::new(EXTENDED_COLLECTOR.as_bytes()))?.is_some();
    let collector = if is_extended { &EXTENDED } else { &COLLECTOR };
    thread.collect_array(&MANAGER_BEAN, Manager::all(), |thread, manager| {
        let name = thread.new_string(manager.name())?;
        let collects = matches!(manager, Manager::Young | Manager::Full);
        thread.construct(if collects { collector } else { &PLAIN }, &[name.into()]).map(Some)
    })
}

fn pools(thread: &mut Thread, bean: Handle) -> Java<Handle> {
    thread.collect_array(&POOL_BEAN, Manager::of(thread, bean).pools(), |thread, pool| pool.bean(thread))
}

fn count(thread: &mut Thread, bean: Handle) -> Java<i64> {
    Ok(Manager::of(thread, bean).stats().count as i64)
}

fn time(thread: &mut Thread, bean: Handle) -> Java<i64> {
    Ok(Manager::of(thread, bean).stats().time.as_millis() as i64)
}

fn extra_attribute_count(_: &mut Thread) -> Java<i32> {
    Ok(1)
}

fn describe_extra_attribute(
    thread: &mut Thread,
    _: Handle,
    _collector: Handle,
    _count: i32,
    names: Handle,
    types: Handle,
    descriptions: Handle,
) -> Java<()> {
    for (array, text) in [(names, "GcThreadCount"), (descriptions, "Number of GC threads")] {
        let text = thread.new_string(text)?;
        thread.set_element(array, 0, Some(text));
    }
    thread.set_element_value(types, 0, Value::Int(Primitive::Int.code().into()));
    Ok(())
}

fn last_info(thread: &mut Thread, builder: Handle, collector: Handle) -> Java<Option<Handle>> {
    let manager = Manager::of(thread, collector);
    let heard = LATEST.lock()[manager as usize];
    // Of a collection before the bean was made, Metaspace's figures are not known, and the present ones stand in.
    let last = heard.or_else(|| manager.stats().last.as_ref().map(Collection::of));
    last.map(|collection| info(thread, builder, &collection)).transpose()
}

pub(super) fn info(thread: &mut Thread, builder: Handle, collection: &Collection) -> Java<Handle> {
    let Collection { number, record, metaspace } = *collection;
    static USAGE: KnownClass = KnownClass::new("java/lang/management/MemoryUsage");
    static NEW: KnownMethod = KnownMethod::new(
        "com/sun/management/GcInfo",
        "<init>",
        "(Lcom/sun/management/internal/GcInfoBuilder;JJJ[Ljava/lang/management/MemoryUsage;\
         [Ljava/lang/management/MemoryUsage;[Ljava/lang/Object;)V",
    );
    let millis = |time: Duration| Value::Long(time.as_millis() as i64);
    let mut arguments =
        vec![builder.into(), (number as i64).into(), millis(record.start), millis(record.start + record.duration)];
    for reading in [record.before, record.after].map(|heap| reading_with(heap, metaspace)) {
        arguments.push(
            thread.collect_array(&USAGE, Pool::all(), |thread, pool| pool.usage_in(thread, &reading).map(Some))?.into(),
        );
    }
    let workers = thread.box_value(Primitive::Int, (record.workers as i32).into())?;
    arguments.push(thread.new_array_of(&OBJECT, &[Some(workers)])?.into());
    thread.construct(&NEW, &arguments)
}
