//! The thread bean: counts, `ThreadInfo`, deadlocks, processor time and allocated bytes.
//!
//! The class library names a thread by its `Thread.getId`, and the current one by zero. The bean knows no virtual threads.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tenure_threads::ThreadHandle;
use tenure_vm::known::OBJECT;
use tenure_vm::{
    Awaited, Detail, Handle, Java, KnownClass, KnownMethod, NativeTable, Snapshot, Thread, ThreadRecord,
    ThreadSnapshot, natives, read_clock, vm,
};

use crate::natives::{always, live_threads, nothing, trace_elements};

pub(super) const NATIVES: NativeTable = natives! {
    "sun/management/ThreadImpl" {
        "getThreads" "()[Ljava/lang/Thread;" => live_threads,
        "resetPeakThreadCount0" "()V" => reset_peak,
        "getThreadInfo1" "([JI[Ljava/lang/management/ThreadInfo;)V" => fill_infos,
        "dumpThreads0" "([JZZI)[Ljava/lang/management/ThreadInfo;" => dump,
        "findMonitorDeadlockedThreads0" "()[Ljava/lang/Thread;" => deadlocked::<false>,
        "findDeadlockedThreads0" "()[Ljava/lang/Thread;" => deadlocked::<true>,
        "getThreadTotalCpuTime0" "(J)J" => measure_one::<TOTAL_TIME>,
        "getThreadTotalCpuTime1" "([J[J)V" => measure_each::<TOTAL_TIME>,
        "getThreadUserCpuTime0" "(J)J" => measure_one::<USER_TIME>,
        "getThreadUserCpuTime1" "([J[J)V" => measure_each::<USER_TIME>,
        "getThreadAllocatedMemory0" "(J)J" => measure_one::<ALLOCATED>,
        "getThreadAllocatedMemory1" "([J[J)V" => measure_each::<ALLOCATED>,
        "getTotalThreadAllocatedMemory" "()J" => total_allocated,
        "setThreadContentionMonitoringEnabled0" "(Z)V" => set_timing,
        "resetContentionTimes0" "(J)V" => reset_times,
        // These cost nothing to keep, so only the bean needs to know that they are off.
        "setThreadCpuTimeEnabled0" "(Z)V" => nothing,
        "setThreadAllocatedMemoryEnabled0" "(Z)V" => nothing,
    }
    "sun/management/VMManagementImpl" {
        "isThreadCpuTimeEnabled" "()Z" => always::<true>,
        "isThreadAllocatedMemoryEnabled" "()Z" => always::<true>,
        "isThreadContentionMonitoringEnabled" "()Z" => is_timing,
        "getLiveThreadCount" "()I" => live_count,
        "getDaemonThreadCount" "()I" => daemon_count,
        "getPeakThreadCount" "()I" => peak_count,
        "getTotalThreadCount" "()J" => started_count,
    }
};

const THREAD: &str = "java/lang/Thread";
const INFO: &str = "java/lang/management/ThreadInfo";

fn live_count(_: &mut Thread) -> Java<i32> {
    Ok(vm().platform_threads().len() as i32)
}

fn daemon_count(thread: &mut Thread) -> Java<i32> {
    let threads = vm().platform_threads();
    Ok(threads.iter().filter_map(|record| record.object(thread)).filter(|&it| thread.attributes_of(it).daemon).count()
        as i32)
}

fn peak_count(_: &mut Thread) -> Java<i32> {
    Ok(vm().peak_threads() as i32)
}

fn started_count(_: &mut Thread) -> Java<i64> {
    Ok(vm().started_threads() as i64)
}

fn reset_peak(_: &mut Thread) -> Java<()> {
    vm().reset_peak_threads();
    Ok(())
}

fn set_timing(_: &mut Thread, enabled: bool) -> Java<()> {
    ThreadHandle::time_waits(enabled);
    Ok(())
}

fn is_timing(_: &mut Thread) -> Java<bool> {
    Ok(ThreadHandle::times_waits())
}

/// The class library only ever asks this for all threads.
fn reset_times(_: &mut Thread) -> Java<()> {
    vm().threads().iter().for_each(|record| record.handle().reset_times());
    Ok(())
}

/// The live thread that each of `ids` names.
fn records(thread: &Thread, ids: &[i64]) -> Vec<Option<Arc<ThreadRecord>>> {
    if ids == [0] {
        return vec![Some(thread.record().clone())];
    }
    let with_id = |record: Arc<ThreadRecord>| Some((thread.attributes_of(record.object(thread)?).id, record));
    let live: HashMap<_, _> = vm().platform_threads().into_iter().filter_map(with_id).collect();
    ids.iter().map(|id| live.get(id).cloned()).collect()
}

/// What can be measured of a thread. The two times have the numbers of Linux's processor clocks.
const USER_TIME: i32 = 1;
const TOTAL_TIME: i32 = 2;
const ALLOCATED: i32 = 3;

/// The processor time that a thread has used, unless it has ended.
pub fn processor_time_nanos(record: &ThreadRecord) -> Option<i64> {
    processor_time(record, TOTAL_TIME)
}

fn processor_time(record: &ThreadRecord, clock: i32) -> Option<i64> {
    const PER_THREAD: i32 = 4;
    let read = |clock| record.os_id().map_or(Some(0), |id| read_clock(!id << 3 | PER_THREAD | clock));
    // User time is sampled at the kernel's ticks, and so can run ahead of the exact total.
    if clock == USER_TIME { read(USER_TIME).min(read(TOTAL_TIME)) } else { read(clock) }
}

/// A figure for each of `ids`, or -1 for a thread that is not alive.
fn measure(thread: &mut Thread, what: i32, ids: &[i64]) -> Vec<i64> {
    let records = records(thread, ids);
    let each = |figure: &dyn Fn(&ThreadRecord) -> Option<i64>| {
        records.iter().map(|record| record.as_deref().and_then(figure).unwrap_or(-1)).collect()
    };
    match what {
        ALLOCATED if ids == [0] => vec![thread.mutator().allocated_bytes().0 as i64],
        ALLOCATED => {
            let totals: HashMap<_, _> = thread.stop_the_world(|_, world| world.mutators().collect());
            each(&|record| record.mutator().map_or(Some(0), |id| totals.get(&id).map(|bytes| bytes.0 as i64)))
        }
        clock => each(&|record| processor_time(record, clock)),
    }
}

fn measure_one<const WHAT: i32>(thread: &mut Thread, id: i64) -> Java<i64> {
    Ok(measure(thread, WHAT, &[id])[0])
}

fn measure_each<const WHAT: i32>(thread: &mut Thread, ids: Handle, results: Handle) -> Java<()> {
    let ids = thread.elements(ids).to_vec();
    let figures = measure(thread, WHAT, &ids);
    thread.elements_mut(results).copy_from_slice(&figures);
    Ok(())
}

fn total_allocated(thread: &mut Thread) -> Java<i64> {
    // A pause adds each thread's share to the total.
    Ok(thread.stop_the_world(|_, world| world.heap().stats().allocated.0 as i64))
}

fn deadlocked<const THROUGH_SYNCHRONIZERS: bool>(thread: &mut Thread) -> Java<Option<Handle>> {
    static CLASS: KnownClass = KnownClass::new(THREAD);
    let snapshot = thread.snapshot(Detail::default(), |_| false);
    let mut cycles = snapshot.deadlocks(THROUGH_SYNCHRONIZERS);
    cycles.retain(|cycle| cycle.iter().all(|&index| !snapshot.threads[index].record.is_virtual()));
    let members: Vec<_> = cycles.concat().into_iter().map(|index| Some(snapshot.threads[index].object)).collect();
    (!members.is_empty()).then(|| thread.new_array_of(&CLASS, &members)).transpose()
}

fn info(thread: &mut Thread, snapshot: &Snapshot, subject: &ThreadSnapshot) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new(
        INFO,
        "<init>",
        "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I\
         [Ljava/lang/Object;)V",
    );
    const IN_NATIVE_CODE: i32 = 0x40_0000;
    let owned = &subject.monitors;
    let monitors: Vec<_> = owned.iter().map(|monitor| Some(monitor.object)).collect();
    let depths: Vec<_> = owned.iter().map(|monitor| monitor.depth.map_or(-1, |depth| depth as i32)).collect();
    let synchronizers: Vec<_> = subject.synchronizers.iter().copied().map(Some).collect();
    let handle = subject.record.handle();
    let [blocked, waited] = handle.times().map_or([-1; 2], |times| times.map(|time| time.as_millis() as i64));
    let arguments = [
        subject.object.into(),
        (subject.status | if subject.in_native_code { IN_NATIVE_CODE } else { 0 }).into(),
        subject.awaited.map(Awaited::object).into(),
        subject.owner.map(|owner| snapshot.threads[owner].object).into(),
        (handle.blocked_count() as i64).into(),
        blocked.into(),
        (handle.waited_count() as i64).into(),
        waited.into(),
        trace_elements(thread, &subject.frames)?.into(),
        thread.new_array_of(&OBJECT, &monitors)?.into(),
        thread.new_primitive_array(&depths)?.into(),
        thread.new_array_of(&OBJECT, &synchronizers)?.into(),
    ];
    thread.construct(&NEW, &arguments)
}

/// A `ThreadInfo` or null for each of `ids`, or else one for each live thread. A negative depth is no limit.
fn dump(thread: &mut Thread, ids: Option<Handle>, monitors: bool, synchronizers: bool, depth: i32) -> Java<Handle> {
    static CLASS: KnownClass = KnownClass::new(INFO);
    let named = ids.map(|ids| records(thread, thread.elements(ids)));
    let numbers: Option<HashSet<_>> =
        named.as_ref().map(|named| named.iter().flatten().map(|it| it.number()).collect());
    let detail = Detail { frames: depth.try_into().unwrap_or(usize::MAX), monitors, synchronizers };
    let snapshot = thread.snapshot(detail, |record| numbers.as_ref().is_none_or(|it| it.contains(&record.number())));
    let subjects: Vec<_> = match named {
        Some(named) => named.iter().map(|record| snapshot.find(record.as_ref()?)).collect(),
        None => snapshot.threads.iter().filter(|it| !it.record.is_virtual()).map(Some).collect(),
    };
    thread.collect_array(&CLASS, subjects, |thread, subject| subject.map(|it| info(thread, &snapshot, it)).transpose())
}

fn fill_infos(thread: &mut Thread, ids: Handle, depth: i32, results: Handle) -> Java<()> {
    let infos = dump(thread, Some(ids), false, false, depth)?;
    (0..thread.array_length(infos)).for_each(|index| thread.set_element(results, index, thread.element(infos, index)));
    Ok(())
}
