//! `jdk.internal.vm.ThreadSnapshot`, from which JDK 25 writes its thread dumps in plain text and in JSON.

use tenure_vm::{Awaited, Detail, Handle, Java, KnownClass, KnownField, KnownMethod, OwnedMonitor, Thread};

use crate::natives::{ObjectField, blank, trace_elements};

const SNAPSHOT: &str = "jdk/internal/vm/ThreadSnapshot";
const LOCK: &str = "jdk/internal/vm/ThreadSnapshot$ThreadLock";
static LOCK_CLASS: KnownClass = KnownClass::new(LOCK);

/// The snapshot of `target`, if that is alive.
pub(super) fn create(thread: &mut Thread, target: Handle) -> Java<Option<Handle>> {
    static CLASS: KnownClass = KnownClass::new(SNAPSHOT);
    static NAME_OF_THREAD: ObjectField = KnownField::new("java/lang/Thread", "name");
    static NAME: ObjectField = KnownField::new(SNAPSHOT, "name");
    static STATUS: KnownField<i32> = KnownField::new(SNAPSHOT, "threadStatus");
    static TRACE: ObjectField = KnownField::new(SNAPSHOT, "stackTrace");
    static LOCKS: ObjectField = KnownField::new(SNAPSHOT, "locks");
    static BLOCKER: ObjectField = KnownField::new(SNAPSHOT, "blockerObject");
    static BLOCKER_KIND: KnownField<i32> = KnownField::new(SNAPSHOT, "blockerTypeOrdinal");
    static SET_FORMATS: KnownMethod = KnownMethod::new(
        "java/lang/StackTraceElement",
        "of",
        "([Ljava/lang/StackTraceElement;)[Ljava/lang/StackTraceElement;",
    );

    let Some(record) = thread.record_of(target) else { return Ok(None) };
    let detail = Detail { frames: usize::MAX, monitors: true, synchronizers: false };
    let Some(subject) = thread.snapshot_one(record, detail) else { return Ok(None) };
    let snapshot = blank(thread, &CLASS)?;
    let trace = trace_elements(thread, &subject.frames)?;
    thread.invoke(&SET_FORMATS, &[trace.into()])?;
    let locks = thread.collect_array(&LOCK_CLASS, &subject.monitors, |thread, owned| lock(thread, owned).map(Some))?;
    let kind = match subject.awaited {
        None | Some(Awaited::Permit(_)) => 0,
        Some(Awaited::Entry(_)) => 1,
        Some(Awaited::Notification(_)) => 2,
    };
    thread.set(snapshot, &NAME, thread.get(target, &NAME_OF_THREAD));
    thread.set(snapshot, &STATUS, subject.status);
    thread.set(snapshot, &TRACE, Some(trace));
    thread.set(snapshot, &LOCKS, Some(locks));
    thread.set(snapshot, &BLOCKER, subject.awaited.map(Awaited::object));
    thread.set(snapshot, &BLOCKER_KIND, kind);
    Ok(Some(snapshot))
}

fn lock(thread: &mut Thread, owned: &OwnedMonitor) -> Java<Handle> {
    static DEPTH: KnownField<i32> = KnownField::new(LOCK, "depth");
    static OBJECT: ObjectField = KnownField::new(LOCK, "obj");
    let lock = blank(thread, &LOCK_CLASS)?;
    thread.set(lock, &DEPTH, owned.depth.map_or(-1, |depth| depth as i32));
    thread.set(lock, &OBJECT, Some(owned.object));
    Ok(lock)
}
