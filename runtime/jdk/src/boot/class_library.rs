//! Starting and ending the class library.

use tenure_classfile::Utf8;
use tenure_gc::Strength;
use tenure_vm::{Java, KnownField, KnownMethod, Thread, Value, vm};

use crate::release::release;
use crate::vm_threads::{GROUP, create_main_thread, introduce_thread};

const SYSTEM: &str = "java/lang/System";

fn initialize(thread: &mut Thread, names: &[&str]) -> Java<()> {
    names.iter().try_for_each(|name| {
        let class = thread.load_class(vm().boot_loader(), Utf8::new(name.as_bytes()))?;
        thread.initialize(class)
    })
}

/// Brings the class library up on the thread that becomes "main". Returns false if the module system could not be
/// set up, which has then said why.
pub(super) fn start_class_library(thread: &mut Thread) -> Java<bool> {
    static PHASE_1: KnownMethod = KnownMethod::new(SYSTEM, "initPhase1", "()V");
    static PHASE_2: KnownMethod = KnownMethod::new(SYSTEM, "initPhase2", "(ZZ)I");
    static PHASE_3: KnownMethod = KnownMethod::new(SYSTEM, "initPhase3", "()V");

    thread.load_core_classes()?;
    initialize(thread, &["java/lang/String", SYSTEM, "java/lang/Class", GROUP])?;
    create_main_thread(thread)?;
    initialize(thread, &["java/lang/Module"])?;
    describe_machine(thread)?;
    // `Finalizer` and its superclass `Reference` each have a thread, which starts now or in phase 1.
    initialize(thread, &["java/lang/reflect/Method", "java/lang/ref/Finalizer"])?;
    publish_soft_clock(thread)?;
    thread.invoke(&PHASE_1, &[])?;
    thread.prepare_for_exhaustion()?;
    initialize(thread, release().early_classes)?;
    let (on_stderr, with_trace) = (false.into(), false.into());
    if thread.invoke(&PHASE_2, &[on_stderr, with_trace])?.int() != 0 {
        return Ok(false);
    }
    vm().enforce_modules();
    thread.invoke(&PHASE_3, &[]).map(|_| true)
}

/// `UnsafeConstants` initialises these to zero, and `Unsafe` copies them, so they are set between the two.
fn describe_machine(thread: &mut Thread) -> Java<()> {
    const CONSTANTS: &str = "jdk/internal/misc/UnsafeConstants";
    static VALUES: [KnownField<i32>; 4] = [
        KnownField::new(CONSTANTS, "ADDRESS_SIZE0"),
        KnownField::new(CONSTANTS, "PAGE_SIZE"),
        KnownField::new(CONSTANTS, "BIG_ENDIAN"),
        KnownField::new(CONSTANTS, "UNALIGNED_ACCESS"),
    ];
    initialize(thread, &[CONSTANTS])?;
    let values = [size_of::<usize>(), tenure_alloc::page_size().0, cfg!(target_endian = "big").into(), true.into()];
    for (field, value) in VALUES.iter().zip(values) {
        thread.set_field(None, field.field(), Value::Int(value as i32));
    }
    Ok(())
}

fn publish_soft_clock(thread: &mut Thread) -> Java<()> {
    const SOFT_REFERENCE: &str = "java/lang/ref/SoftReference";
    static CLOCK: KnownField<i64> = KnownField::new(SOFT_REFERENCE, "clock");
    initialize(thread, &[SOFT_REFERENCE])?;
    let (clock, heap) = (CLOCK.field(), vm().heap());
    thread.set_field(None, clock, Value::Long(heap.soft_clock() as i64));
    let mirror = thread.new_global(thread.mirror(clock.class()), Strength::Strong);
    // SAFETY: the static field is a `long` at that offset in the mirror.
    unsafe { heap.publish_soft_clock(mirror, clock.offset() as usize) };
    Ok(())
}

/// Runs the shutdown hooks, once the last thread that is not a daemon has ended.
pub(super) fn shut_down(thread: &mut Thread) -> Java<()> {
    static SHUTDOWN: KnownMethod = KnownMethod::new("java/lang/Shutdown", "shutdown", "()V");
    introduce_thread(thread, Some(Utf8::new(b"DestroyJavaVM")), None, false)?;
    thread.invoke(&SHUTDOWN, &[]).map(drop)
}
