//! Notifications of collections and of crossed thresholds.
//!
//! Listeners run on a daemon thread, which is started when a program first asks for a notification. It hears of each
//! collection through a bounded queue, so a listener that cannot keep up misses collections and costs no memory. While
//! a usage threshold is set it also looks at the pools now and then, since they can grow without a collection.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use parking_lot::Mutex;
use tenure_vm::{Handle, Java, KnownField, KnownMethod, NativeTable, Thread, natives, vm};

use super::collectors::{self, Collection, EXTENDED_COLLECTOR, Manager};
use super::pools::{self, POOL_CLASS, Pool, Reading};
use crate::clocks::wall_clock;
use crate::natives::{ObjectField, nothing};

pub(super) const NATIVES: NativeTable = natives! {
    "sun/management/MemoryPoolImpl" {
        "setUsageThreshold0" "(JJ)V" => set_usage_threshold,
        "setCollectionThreshold0" "(JJ)V" => set_collection_threshold,
        // The sensors are read from the bean's fields when they are needed.
        "setPoolUsageSensor" "(Lsun/management/Sensor;)V" => nothing,
        "setPoolCollectionSensor" "(Lsun/management/Sensor;)V" => nothing,
    }
    "com/sun/management/internal/GarbageCollectorExtImpl" {
        "setNotificationEnabled" "(Lcom/sun/management/GarbageCollectorMXBean;Z)V" => set_enabled,
    }
};

const QUEUE_LENGTH: usize = 1024;
const LOOK_EVERY: Duration = Duration::from_millis(50);

// Relaxed throughout: these publish nothing, and the message that follows a change orders it.
/// Each pool's thresholds, where zero is none.
static USAGE_THRESHOLDS: [AtomicUsize; Pool::COUNT] = [const { AtomicUsize::new(0) }; Pool::COUNT];
static COLLECTION_THRESHOLDS: [AtomicUsize; Pool::COUNT] = [const { AtomicUsize::new(0) }; Pool::COUNT];
static HAS_LISTENERS: [AtomicBool; Manager::COUNT] = [const { AtomicBool::new(false) }; Manager::COUNT];

/// A collection, or `None` for a change of the settings.
type Event = Option<Box<Collection>>;

fn set_usage_threshold(thread: &mut Thread, bean: Handle, _old: i64, new: i64) -> Java<()> {
    let threshold = &USAGE_THRESHOLDS[Pool::of(thread, bean) as usize];
    change(thread, || threshold.store(new as usize, Relaxed))
}

fn set_collection_threshold(thread: &mut Thread, bean: Handle, _old: i64, new: i64) -> Java<()> {
    let threshold = &COLLECTION_THRESHOLDS[Pool::of(thread, bean) as usize];
    change(thread, || threshold.store(new as usize, Relaxed))
}

/// The bean calls this, under its lock, when it has gained its first listener or lost its last.
fn set_enabled(thread: &mut Thread, bean: Handle, _: Handle, enabled: bool) -> Java<()> {
    static LISTENERS: ObjectField = KnownField::new("sun/management/NotificationEmitterSupport", "listenerList");
    static EMPTY_LIST: KnownMethod = KnownMethod::new("java/util/Collections", "emptyList", "()Ljava/util/List;");
    let has_listeners = &HAS_LISTENERS[Manager::of(thread, bean) as usize];
    let nobody = thread.invoke(&EMPTY_LIST, &[])?.object();
    // A bean that kept the refused listener would not call again for the next.
    change(thread, || has_listeners.store(enabled, Relaxed)).inspect_err(|_| thread.set(bean, &LISTENERS, nobody))
}

/// Changes a setting and tells the notification thread. If that cannot be started nothing changes, and the next call tries again.
fn change(thread: &mut Thread, store: impl FnOnce()) -> Java<()> {
    static QUEUE: Mutex<Option<SyncSender<Event>>> = Mutex::new(None);
    // Its holder can reach a safepoint, so a pause must not wait for those who want it.
    let mut started = thread.blocking(|| QUEUE.lock());
    let queue = match &mut *started {
        Some(queue) => queue,
        none => none.insert(start(thread)?),
    };
    store();
    // A full queue wakes the thread anyway.
    let _ = queue.try_send(None);
    Ok(())
}

fn start(thread: &mut Thread) -> Java<SyncSender<Event>> {
    let (queue, events) = mpsc::sync_channel(QUEUE_LENGTH);
    crate::start_service(thread, "Notification Thread", move |thread| serve(thread, &events))?;
    let collections = queue.clone();
    vm().heap().add_listener(move |record| _ = collections.try_send(Some(Box::new(Collection::of(record)))));
    Ok(queue)
}

fn serve(thread: &mut Thread, events: &Receiver<Event>) {
    loop {
        let watches_usage = USAGE_THRESHOLDS.iter().any(|threshold| threshold.load(Relaxed) != 0);
        let event =
            thread.blocking(|| if watches_usage { events.recv_timeout(LOOK_EVERY).ok() } else { events.recv().ok() });
        thread.scope(|thread| {
            let collected = event.flatten().map_or(Ok(()), |event| after_collection(thread, &event));
            if let Err(throw) = collected.and_then(|()| check_usage(thread, &pools::now())) {
                thread.report_uncaught(throw);
            }
        });
    }
}

/// Turns the sensor of `pool` on and counts that, or turns it off. One that is on already counts only if it `repeats`.
fn sense(
    thread: &mut Thread,
    pool: Pool,
    sensor: &ObjectField,
    threshold: usize,
    reading: &Reading,
    repeats: bool,
) -> Java<()> {
    const SENSOR: &str = "sun/management/Sensor";
    static ON: KnownField<bool> = KnownField::new(SENSOR, "on");
    static TRIGGER: KnownMethod = KnownMethod::new(SENSOR, "trigger", "(ILjava/lang/management/MemoryUsage;)V");
    static CLEAR: KnownMethod = KnownMethod::new(SENSOR, "clear", "()V");
    let Some(sensor) = pool.bean(thread)?.and_then(|bean| thread.get(bean, sensor)) else { return Ok(()) };
    let (was_on, is_over) = (thread.get(sensor, &ON), threshold != 0 && reading[pool as usize].used.0 >= threshold);
    if is_over && (repeats || !was_on) {
        let usage = pool.usage_in(thread, reading)?;
        thread.invoke(&TRIGGER, &[sensor.into(), 1.into(), usage.into()])?;
    } else if was_on && !is_over {
        thread.invoke(&CLEAR, &[sensor.into()])?;
    }
    Ok(())
}

fn check_usage(thread: &mut Thread, reading: &Reading) -> Java<()> {
    static SENSOR: ObjectField = KnownField::new(POOL_CLASS, "usageSensor");
    let threshold = |pool| USAGE_THRESHOLDS[pool as usize].load(Relaxed);
    Pool::all().into_iter().try_for_each(|pool| sense(thread, pool, &SENSOR, threshold(pool), reading, false))
}

fn after_collection(thread: &mut Thread, collection: &Collection) -> Java<()> {
    static SENSOR: ObjectField = KnownField::new(POOL_CLASS, "gcSensor");
    let (manager, reading) = (Manager::of_kind(collection.record.kind), pools::reading(collection.record.after));
    for &pool in manager.pools() {
        sense(thread, pool, &SENSOR, COLLECTION_THRESHOLDS[pool as usize].load(Relaxed), &reading, true)?;
    }
    check_usage(thread, &reading)?;
    if HAS_LISTENERS[manager as usize].load(Relaxed) { announce(thread, manager, collection) } else { Ok(()) }
}

fn announce(thread: &mut Thread, manager: Manager, collection: &Collection) -> Java<()> {
    static BUILDER: KnownMethod =
        KnownMethod::new(EXTENDED_COLLECTOR, "getGcInfoBuilder", "()Lcom/sun/management/internal/GcInfoBuilder;");
    static SEND: KnownMethod = KnownMethod::new(
        EXTENDED_COLLECTOR,
        "createGCNotification",
        "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V",
    );
    let bean = manager.bean(thread)?;
    let builder = thread.invoke(&BUILDER, &[bean.into()])?.object().expect("it makes one if there is none");
    let mut arguments = vec![bean.into(), (wall_clock().as_millis() as i64).into()];
    let action = if manager == Manager::Young { "end of minor GC" } else { "end of major GC" };
    for text in [manager.name(), action, &collection.record.cause.to_string()] {
        arguments.push(thread.new_string(text)?.into());
    }
    arguments.push(collectors::info(thread, builder, collection)?.into());
    thread.invoke(&SEND, &arguments).map(drop)
}
