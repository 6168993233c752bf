//! Facts about the process and the VM: memory, clocks, strings, counters, and features that are absent.

use tenure_gc::Cause;
use tenure_vm::{Handle, Java, KnownMethod, NativeTable, Thread, natives, vm};

use super::nothing;
use crate::clocks::{NANOS_PER_SECOND, monotonic_nanos, wall_clock};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/System" {
        "registerNatives" "()V" => nothing,
        "currentTimeMillis" "()J" => current_time_millis,
        "nanoTime" "()J" => nano_time,
    }
    "java/lang/Runtime" {
        "availableProcessors" "()I" => processors,
        "freeMemory" "()J" => free_memory,
        "totalMemory" "()J" => total_memory,
        "maxMemory" "()J" => max_memory,
        "gc" "()V" => collect,
    }
    "java/lang/String" {
        "intern" "()Ljava/lang/String;" => intern,
    }
    "jdk/internal/misc/VM" {
        "initialize" "()V" => nothing,
        "getNanoTimeAdjustment" "(J)J" => nano_time_adjustment,
    }
    // There is no archive of shared classes.
    "jdk/internal/misc/CDS" {
        "initializeFromArchive" "(Ljava/lang/Class;)V" => nothing,
        "getRandomSeedForDumping" "()J" => no_seed,
    }
    "jdk/internal/perf/Perf" {
        "registerNatives" "()V" => nothing,
        "createLong" "(Ljava/lang/String;IIJ)Ljava/nio/ByteBuffer;" => create_counter,
        "highResCounter" "()J" => nano_time,
        "highResFrequency" "()J" => nanos_per_second,
    }
    "jdk/internal/vm/vector/VectorSupport" {
        "registerNatives" "()I" => register_vector_natives,
        "getMaxLaneCount" "(Ljava/lang/Class;)I" => max_lane_count,
    }
};

fn current_time_millis(_: &mut Thread) -> Java<i64> {
    Ok(wall_clock().as_millis() as i64)
}

fn nano_time(_: &mut Thread) -> Java<i64> {
    Ok(monotonic_nanos())
}

fn nanos_per_second(_: &mut Thread) -> Java<i64> {
    Ok(NANOS_PER_SECOND)
}

/// The nanoseconds since the second `origin`, or -1 if that is 2^32 seconds or more away.
fn nano_time_adjustment(_: &mut Thread, origin: i64) -> Java<i64> {
    let now = wall_clock();
    let seconds = (now.as_secs() as i64).checked_sub(origin).filter(|seconds| seconds.unsigned_abs() < 1 << 32);
    Ok(seconds.map_or(-1, |seconds| seconds * NANOS_PER_SECOND + i64::from(now.subsec_nanos())))
}

pub(crate) fn processors(_: &mut Thread) -> Java<i32> {
    Ok(vm().options().processors as i32)
}

fn free_memory(_: &mut Thread) -> Java<i64> {
    let usage = vm().heap().usage();
    Ok(usage.committed().0.saturating_sub(usage.used().0) as i64)
}

fn total_memory(_: &mut Thread) -> Java<i64> {
    Ok(vm().heap().usage().committed().0 as i64)
}

fn max_memory(_: &mut Thread) -> Java<i64> {
    Ok(vm().heap().settings().max_usable().0 as i64)
}

fn collect(thread: &mut Thread) -> Java<()> {
    if !crate::settings().disable_explicit_gc {
        thread.collect(Cause::Requested("System.gc()"));
    }
    Ok(())
}

fn intern(thread: &mut Thread, string: Handle) -> Java<Handle> {
    Ok(thread.intern(string))
}

/// Zero has the class library choose a seed of its own.
fn no_seed(_: &mut Thread) -> Java<i64> {
    Ok(0)
}

/// No other process reads the counters, so each is an ordinary buffer on the heap.
fn create_counter(
    thread: &mut Thread,
    _: Handle,
    _name: Handle,
    _variability: i32,
    _units: i32,
    value: i64,
) -> Java<Option<Handle>> {
    static WRAP: KnownMethod = KnownMethod::new("java/nio/ByteBuffer", "wrap", "([B)Ljava/nio/ByteBuffer;");
    let bytes = thread.new_primitive_array(&value.to_ne_bytes())?;
    Ok(thread.invoke(&WRAP, &[bytes.into()])?.object())
}

/// Unlike its namesakes it has a result, which is ignored.
fn register_vector_natives(_: &mut Thread) -> Java<i32> {
    Ok(0)
}

/// The vector API's way of saying that no vector instructions are used.
fn max_lane_count(_: &mut Thread) -> Java<i32> {
    Ok(-1)
}
