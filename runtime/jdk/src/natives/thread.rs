//! `java.lang.Thread`, and the monitor methods of `Object`.

use std::sync::Arc;
use std::time::Duration;

use tenure_vm::{Exception, Handle, Java, KnownClass, NativeTable, Thread, ThreadRecord, natives, vm};

use super::{nothing, stack_trace};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/Object" {
        "notify" "()V" => Thread::notify,
        "notifyAll" "()V" => Thread::notify_all,
    }
    "java/lang/Thread" {
        "registerNatives" "()V" => nothing,
        "start0" "()V" => Thread::start,
        "interrupt0" "()V" => interrupt,
        "clearInterruptEvent" "()V" => nothing,
        "holdsLock" "(Ljava/lang/Object;)Z" => holds_lock,
        "dumpThreads" "([Ljava/lang/Thread;)[[Ljava/lang/StackTraceElement;" => stack_trace::of_threads,
        "setNativeName" "(Ljava/lang/String;)V" => set_native_name,
        // Linux's default scheduling policy has one priority.
        "setPriority0" "(I)V" => nothing,
    }
};

pub(crate) fn timeout(thread: &mut Thread, millis: i64) -> Java<Duration> {
    let millis =
        u64::try_from(millis).map_err(|_| thread.throw(Exception::IllegalArgument, "timeout value is negative"))?;
    Ok(Duration::from_millis(millis))
}

pub(crate) fn wait(thread: &mut Thread, object: Handle, millis: i64) -> Java<()> {
    let timeout = timeout(thread, millis)?;
    thread.wait(object, Some(timeout).filter(|timeout| !timeout.is_zero()))
}

pub(crate) fn sleep(thread: &mut Thread, duration: Duration) -> Java<()> {
    thread.sleep(duration)?;
    if duration.is_zero() { yield_now(thread) } else { Ok(()) }
}

pub(crate) fn yield_now(thread: &mut Thread) -> Java<()> {
    thread.blocking(std::thread::yield_now);
    Ok(())
}

fn interrupt(thread: &mut Thread, target: Handle) -> Java<()> {
    thread.record_of(target).inspect(|record| record.handle().interrupt());
    Ok(())
}

fn holds_lock(thread: &mut Thread, object: Handle) -> Java<bool> {
    Ok(thread.holds_lock(object))
}

/// The live threads that are not virtual.
pub(crate) fn live_threads(thread: &mut Thread) -> Java<Handle> {
    thread_array(thread, &vm().platform_threads())
}

/// A `Thread[]` of those `records` that are still alive.
pub(crate) fn thread_array(thread: &mut Thread, records: &[Arc<ThreadRecord>]) -> Java<Handle> {
    static THREAD: KnownClass = KnownClass::new("java/lang/Thread");
    let objects: Vec<_> = records.iter().filter_map(|record| record.object(thread)).map(Some).collect();
    thread.new_array_of(&THREAD, &objects)
}

/// Renames the OS thread, if it is the caller's own. The kernel keeps the first 15 bytes.
fn set_native_name(thread: &mut Thread, target: Handle, name: Handle) -> Java<()> {
    if thread.same(Some(target), thread.object()) {
        let name = [thread.string_text(name).as_bytes(), b"\0"].concat();
        // SAFETY: the name ends in a zero.
        unsafe { libc::prctl(libc::PR_SET_NAME, name.as_ptr()) };
    }
    Ok(())
}
