//! The counters, by the names that HotSpot gives them.

use std::fmt::Arguments;
use std::time::{Duration, SystemTime};

use tenure_gc::{Bytes, SpaceUsage};
use tenure_vm::vm;

use crate::identity;
use crate::options::options;
use crate::text::Plain;

/// What a number counts, by its code in the file.
#[derive(Clone, Copy)]
pub(super) enum Units {
    None = 1,
    Bytes = 2,
    Ticks = 3,
    Events = 4,
    Hertz = 6,
}

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Number(u64, Units),
    Text(&'a str),
}

/// Takes each counter's name and value.
pub(super) type Sink<'a> = &'a mut dyn FnMut(Arguments<'_>, Value<'_>);

fn bytes(size: Bytes) -> Value<'static> {
    Value::Number(size.0 as u64, Units::Bytes)
}

fn ticks(time: Duration) -> Value<'static> {
    Value::Number(time.as_nanos() as u64, Units::Ticks)
}

fn events(count: u64) -> Value<'static> {
    Value::Number(count, Units::Events)
}

fn plain(number: u64) -> Value<'static> {
    Value::Number(number, Units::None)
}

macro_rules! counters {
    ($sink:ident: $($name:literal = $value:expr;)*) => { $($sink(format_args!($name), $value);)* };
}

/// The counters that never change.
pub(super) fn constant(sink: Sink<'_>) {
    let settings = vm().heap().settings();
    let started = identity::start_time().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    counters! { sink:
        "sun.rt.javaCommand" = Value::Text(&identity::property("sun.java.command"));
        "java.rt.vmArgs" = Value::Text(&identity::arguments());
        "java.rt.vmFlags" = Value::Text("");
        "sun.rt.jvmCapabilities" = Value::Text(&format!("{:0<64}", u8::from(options().attach)));
        "sun.rt.createVmBeginTime" = plain(started.as_millis() as u64);
        "sun.os.hrt.frequency" = Value::Number(1_000_000_000, Units::Hertz);
        "java.property.java.version" = Value::Text(identity::jdk_version());
        "sun.gc.policy.name" = Value::Text("Copy:MSC");
        "sun.gc.policy.collectors" = plain(2);
        "sun.gc.policy.generations" = plain(2);
        "sun.gc.policy.maxTenuringThreshold" = plain(settings.max_tenuring_threshold.into());
        "sun.gc.collector.0.name" = Value::Text("Copy");
        "sun.gc.collector.1.name" = Value::Text("MSC");
        "sun.gc.generation.0.name" = Value::Text("new");
        "sun.gc.generation.0.spaces" = plain(3);
        "sun.gc.generation.0.minCapacity" = bytes(settings.new_size);
        "sun.gc.generation.0.agetable.size" = plain(u64::from(tenure_gc::header::MAX_AGE) + 1);
        "sun.gc.generation.1.name" = Value::Text("old");
        "sun.gc.generation.1.spaces" = plain(1);
        "sun.gc.generation.1.minCapacity" = bytes(settings.initial_heap - settings.new_size);
    }
    for name in ["java.home", "java.class.path", "java.vm.name", "java.vm.vendor", "java.vm.version", "java.vm.info"] {
        counters!(sink: "java.property.{name}" = Value::Text(&identity::property(name)););
    }
    // There is no archive of shared classes and no separate class space, but `jstat` has columns that need these.
    for name in [
        "java.cls.sharedLoadedClasses",
        "java.cls.sharedUnloadedClasses",
        "sun.cls.sharedLoadedBytes",
        "sun.cls.sharedUnloadedBytes",
        "sun.gc.metaspace.minCapacity",
    ] {
        counters!(sink: "{name}" = plain(0););
    }
    for figure in ["minCapacity", "maxCapacity", "capacity", "used"] {
        counters!(sink: "sun.gc.compressedclassspace.{figure}" = bytes(Bytes::ZERO););
    }
}

/// The counters that change. They are the same ones, in the same order, at every call.
pub(super) fn changing(sink: Sink<'_>) {
    let (stats, map, metaspace) = (vm().heap().stats(), vm().heap().space_map(), vm().metaspace_usage());
    for (generation, spaces) in [&map.spaces[..3], &map.spaces[3..]].into_iter().enumerate() {
        let total = |figure: fn(&SpaceUsage) -> Bytes| bytes(spaces.iter().map(|(_, usage)| figure(usage)).sum());
        counters! { sink:
            "sun.gc.generation.{generation}.capacity" = total(|usage| usage.capacity);
            "sun.gc.generation.{generation}.maxCapacity" = total(|usage| usage.max);
        }
        for (space, (_, usage)) in spaces.iter().enumerate() {
            counters! { sink:
                "sun.gc.generation.{generation}.space.{space}.used" = bytes(usage.used);
                "sun.gc.generation.{generation}.space.{space}.capacity" = bytes(usage.capacity);
                "sun.gc.generation.{generation}.space.{space}.maxCapacity" = bytes(usage.max);
            }
        }
    }
    for (index, collector) in [stats.young, stats.full].iter().enumerate() {
        let start = collector.last.as_ref().map(crate::history::start_of).unwrap_or_default();
        counters! { sink:
            "sun.gc.collector.{index}.invocations" = events(collector.count);
            "sun.gc.collector.{index}.time" = ticks(collector.time);
            "sun.gc.collector.{index}.lastEntryTime" = ticks(start);
            "sun.gc.collector.{index}.lastExitTime" = ticks(start + collector.last.map(|it| it.duration).unwrap_or_default());
        }
    }
    let tenuring = stats.young.last.and_then(|record| record.tenuring);
    for (age, size) in tenuring.unwrap_or_default().ages.into_iter().enumerate() {
        counters!(sink: "sun.gc.generation.0.agetable.bytes.{age:02}" = bytes(size););
    }
    let settings = vm().heap().settings();
    let desired = map.spaces[1].1.capacity / 100 * settings.target_survivor_ratio as usize;
    let last = [stats.young.last, stats.full.last].into_iter().flatten().max_by_key(|record| record.id);
    let [cause, last_cause] = [stats.in_progress, last.map(|record| record.cause)]
        .map(|cause| cause.map_or("No GC".into(), |it| it.to_string()));
    let ((loaded, unloaded), threads, freed) =
        (vm().class_counts(), vm().thread_group().counts(), vm().metaspace_freed());
    let (live, code) = (vm().platform_threads().len(), vm().code_cache_usage().unwrap_or_default());
    counters! { sink:
        "sun.os.hrt.ticks" = ticks(tenure_jdk::uptime());
        "sun.gc.cause" = Value::Text(&cause);
        "sun.gc.lastCause" = Value::Text(&last_cause);
        "sun.gc.policy.tenuringThreshold" = plain(tenuring.map_or(settings.max_tenuring_threshold, |it| it.threshold).into());
        "sun.gc.policy.desiredSurvivorSize" = bytes(tenuring.map_or(desired, |it| it.desired_survivor_size));
        "sun.gc.metaspace.used" = bytes(metaspace.used);
        "sun.gc.metaspace.capacity" = bytes(metaspace.committed);
        "sun.gc.metaspace.maxCapacity" = bytes(metaspace.reserved);
        "sun.rt.safepointSyncTime" = ticks(stats.time_to_safepoint);
        "java.cls.loadedClasses" = events(loaded);
        "java.cls.unloadedClasses" = events(unloaded);
        "sun.cls.loadedBytes" = bytes(metaspace.used + freed);
        "sun.cls.unloadedBytes" = bytes(freed);
        "java.ci.totalTime" = ticks(code.compile_time);
        "sun.ci.totalCompiles" = events(code.compiled);
        "sun.ci.nmethodCodeSize" = bytes(Bytes(code.used));
        "java.threads.live" = plain(live as u64);
        "java.threads.daemon" = plain(live.saturating_sub(threads.live - threads.daemons) as u64);
        "java.threads.livePeak" = plain(vm().peak_threads() as u64);
        "java.threads.started" = events(vm().started_threads());
    }
}

/// Every counter as `name=value`, sorted.
pub(crate) fn listing() -> String {
    let mut lines = Vec::new();
    let mut add = |name: Arguments<'_>, value: Value<'_>| {
        lines.push(match value {
            Value::Number(number, _) => format!("{name}={number}\n"),
            Value::Text(text) => format!("{name}=\"{}\"\n", Plain(text)),
        });
    };
    constant(&mut add);
    changing(&mut add);
    lines.sort();
    lines.concat()
}
