//! The parts of `jdk.internal.misc.Unsafe` that are not plain memory accesses, which the VM has as intrinsics.
//!
//! A static field's base is the mirror of its class.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicIsize, AtomicUsize};
use std::time::Duration;

use tenure_gc::{Bytes, Cause};
use tenure_vm::{Class, ClassState, Exception, Handle, Java, NativeTable, Thread, natives, vm};

use super::nothing;
use super::reflect::call;
use super::reflect::members::field_behind;
use crate::clocks::wall_clock;

pub(super) const NATIVES: NativeTable = natives! {
    "jdk/internal/misc/Unsafe" {
        "registerNatives" "()V" => nothing,
        "objectFieldOffset0" "(Ljava/lang/reflect/Field;)J" => field_offset::<false>,
        "objectFieldOffset1" "(Ljava/lang/Class;Ljava/lang/String;)J" => field_offset_by_name,
        "staticFieldOffset0" "(Ljava/lang/reflect/Field;)J" => field_offset::<true>,
        "staticFieldBase0" "(Ljava/lang/reflect/Field;)Ljava/lang/Object;" => static_base,
        "arrayBaseOffset0" "(Ljava/lang/Class;)I" => array_base,
        "arrayIndexScale0" "(Ljava/lang/Class;)I" => array_scale,
        "shouldBeInitialized0" "(Ljava/lang/Class;)Z" => should_be_initialized,
        "ensureClassInitialized0" "(Ljava/lang/Class;)V" => initialize,
        "allocateInstance" "(Ljava/lang/Class;)Ljava/lang/Object;" => allocate_instance,
        "throwException" "(Ljava/lang/Throwable;)V" => throw,
        "park" "(ZJ)V" => park,
        "unpark" "(Ljava/lang/Object;)V" => unpark,
        "allocateMemory0" "(J)J" => allocate_memory,
        "reallocateMemory0" "(JJ)J" => reallocate_memory,
        "freeMemory0" "(J)V" => free_memory,
        "getLoadAverage0" "([DI)I" => load_average,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "registerNatives" "()V" => nothing,
    }
};

fn field_offset<const STATIC: bool>(thread: &mut Thread, _: Handle, field: Handle) -> Java<i64> {
    let field = Some(field_behind(thread, field)).filter(|field| field.is_static() == STATIC);
    let field = field.ok_or_else(|| thread.throw_bare(Exception::IllegalArgument))?;
    Ok(thread.expose_field(field).offset().into())
}

fn field_offset_by_name(thread: &mut Thread, _: Handle, class: &'static Class, name: Handle) -> Java<i64> {
    let name = thread.string_utf8(name);
    let field = class.fields().iter().find(|field| field.name() == &*name && !field.is_injected());
    let field = field.ok_or_else(|| thread.throw(Exception::Internal, name))?;
    Ok(thread.expose_field(field).offset().into())
}

fn static_base(thread: &mut Thread, this: Handle, field: Handle) -> Java<&'static Class> {
    field_offset::<true>(thread, this, field).map(|_| field_behind(thread, field).class())
}

fn array_layout(thread: &mut Thread, class: &Class) -> Java<(u32, u32)> {
    class
        .array_layout()
        .ok_or_else(|| thread.throw(Exception::IllegalArgument, format_args!("{class} is not an array class")))
}

fn array_base(thread: &mut Thread, _: Handle, class: &'static Class) -> Java<i32> {
    array_layout(thread, class).map(|(base, _)| base as i32)
}

fn array_scale(thread: &mut Thread, _: Handle, class: &'static Class) -> Java<i32> {
    array_layout(thread, class).map(|(_, scale)| scale as i32)
}

fn should_be_initialized(_: &mut Thread, _: Handle, class: &'static Class) -> Java<bool> {
    Ok(class.state() != ClassState::Initialized)
}

fn initialize(thread: &mut Thread, _: Handle, class: &'static Class) -> Java<()> {
    thread.initialize(class)
}

fn allocate_instance(thread: &mut Thread, _: Handle, class: &'static Class) -> Java<Handle> {
    call::instantiate(thread, class)
}

fn throw(thread: &mut Thread, _: Handle, exception: Handle) -> Java<()> {
    Err(thread.throw_object(exception))
}

/// `time` is a deadline in milliseconds since 1970, or else a timeout in nanoseconds where zero means none.
fn park(thread: &mut Thread, _: Handle, is_deadline: bool, time: i64) -> Java<()> {
    let amount = time.max(0) as u64;
    thread.park(match is_deadline {
        true => Some(Duration::from_millis(amount).saturating_sub(wall_clock())),
        false => (time != 0).then(|| Duration::from_nanos(amount)),
    });
    Ok(())
}

fn unpark(thread: &mut Thread, _: Handle, target: Option<Handle>) -> Java<()> {
    target.and_then(|target| thread.record_of(target)).inspect(|record| record.handle().unpark());
    Ok(())
}

/// A dead direct buffer is tiny in the heap and large outside it. So under the adaptive policy, taking as much memory
/// outside as eden holds brings on a young collection, after which cleaners free the buffers that died young.
fn collect_for_direct_memory(thread: &mut Thread, size: usize) {
    const LEAST_BETWEEN_COLLECTIONS: usize = 16 << 20;
    // Relaxed: it publishes nothing.
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let (taken, heap) = (TAKEN.fetch_add(size, Relaxed), vm().heap());
    let is_allowed = heap.settings().adaptive && !crate::settings().disable_explicit_gc;
    if is_allowed && taken >= LEAST_BETWEEN_COLLECTIONS && taken >= heap.usage().eden.capacity.0 {
        TAKEN.store(size, Relaxed);
        thread.mutator_mut().collect_young(Cause::Requested("Direct Memory"));
    }
}

/// A statistic that orders nothing. C code may free what `Unsafe` allocated and the reverse, so it can be negative.
static ALLOCATED: AtomicIsize = AtomicIsize::new(0);

/// The bytes that `Unsafe.allocateMemory` has taken from `malloc` and that are not freed. Direct buffers are among them.
pub fn unsafe_memory() -> Bytes {
    Bytes(ALLOCATED.load(Relaxed).max(0) as usize)
}

fn allocate_memory(thread: &mut Thread, this: Handle, size: i64) -> Java<i64> {
    collect_for_direct_memory(thread, size as usize);
    reallocate_memory(thread, this, 0, size)
}

fn reallocate_memory(_: &mut Thread, _: Handle, address: i64, size: i64) -> Java<i64> {
    // SAFETY: the contract of `Unsafe` is that the address is null, or came from here and has not been freed. The size
    // is not zero, and the class library handles null.
    unsafe {
        let before = libc::malloc_usable_size(address as *mut c_void) as isize;
        let block = libc::realloc(address as *mut c_void, size as usize);
        if !block.is_null() {
            ALLOCATED.fetch_add(libc::malloc_usable_size(block) as isize - before, Relaxed);
        }
        Ok(block as i64)
    }
}

fn free_memory(_: &mut Thread, _: Handle, address: i64) -> Java<()> {
    // SAFETY: as in `reallocate_memory`.
    unsafe {
        ALLOCATED.fetch_sub(libc::malloc_usable_size(address as *mut c_void) as isize, Relaxed);
        libc::free(address as *mut c_void);
    }
    Ok(())
}

fn load_average(thread: &mut Thread, _: Handle, averages: Handle, count: i32) -> Java<i32> {
    let averages = thread.elements_mut::<f64>(averages);
    // SAFETY: it writes no more than the array holds.
    Ok(unsafe { libc::getloadavg(averages.as_mut_ptr(), count.min(averages.len() as i32)) })
}

/// Returns once no access to a shared scope that began before it was marked as closing can still be under way.
///
/// Each access checks the mark first, inside a method of `ScopedMemoryAccess`. So it is enough to have seen every other
/// thread outside that class once.
pub(crate) fn close_scope(thread: &mut Thread, this: Handle) -> Java<bool> {
    let (accessor, mut suspects) = (thread.class_of(this), vm().threads());
    suspects.retain(|record| record.number() != thread.number());
    while !suspects.is_empty() {
        thread.stop_the_world(|_, world| {
            suspects.retain(|record| {
                record.frames(world).any(|frame| frame.method.class() == accessor && !is_close(&frame))
            });
        });
        thread.blocking(std::thread::yield_now);
    }
    Ok(true)
}

/// Two threads that close scopes must not wait for each other.
fn is_close(frame: &tenure_vm::Frame) -> bool {
    frame.method.name().starts_with("closeScope")
}
