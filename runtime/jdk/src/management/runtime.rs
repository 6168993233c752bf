//! The runtime and class-loading beans, the VM's options, and which optional features there are.

use std::sync::LazyLock;
use std::time::Duration;

use tenure_vm::known::STRING;
use tenure_vm::schedule::scheduler;
use tenure_vm::{Exception, Handle, Java, KnownField, KnownMethod, NativeTable, Thread, natives, vm};

use crate::clocks::{self, wall_clock};
use crate::jni::platform_string;
use crate::natives::{nothing, processors};
use crate::{VmOption, settings};

pub(super) const NATIVES: NativeTable = natives! {
    "jdk/internal/misc/VM" {
        "getRuntimeArguments" "()[Ljava/lang/String;" => vm_arguments,
    }
    "sun/management/VMManagementImpl" {
        "getVersion0" "()Ljava/lang/String;" => version,
        "initOptionalSupportFields" "()V" => declare_support,
        "getProcessId" "()I" => process_id,
        "getVmArguments0" "()[Ljava/lang/String;" => vm_arguments,
        "getStartupTime" "()J" => start_time,
        "getUptime0" "()J" => uptime,
        "getAvailableProcessors" "()I" => processors,
        "getTotalCompileTime" "()J" => compile_time,
        "getTotalClassCount" "()J" => loaded_classes,
        "getUnloadedClassCount" "()J" => unloaded_classes,
    }
    "com/sun/management/internal/Flag" {
        "initialize" "()V" => nothing,
        "getInternalFlagCount" "()I" => option_count,
        "getFlags" "([Ljava/lang/String;[Lcom/sun/management/internal/Flag;I)I" => options,
        "setStringValue" "(Ljava/lang/String;Ljava/lang/String;)V" => change_option,
    }
};

fn compile_time(_: &mut Thread) -> Java<i64> {
    Ok(vm().code_cache_usage().map_or(0, |usage| usage.compile_time.as_millis() as i64))
}

fn version(thread: &mut Thread) -> Java<Handle> {
    let version = crate::release::release().management_version;
    thread.new_string(&format!("{}.{}", version >> 16 & 0xfff, version >> 8 & 0xff))
}

/// What is left out here, the beans refuse as their specification says.
fn declare_support(thread: &mut Thread) -> Java<()> {
    const fn flag(name: &'static str) -> KnownField<bool> {
        KnownField::new("sun/management/VMManagementImpl", name)
    }
    static SUPPORTED: [KnownField<bool>; 6] = [
        flag("threadContentionMonitoringSupport"),
        flag("currentThreadCpuTimeSupport"),
        flag("otherThreadCpuTimeSupport"),
        flag("objectMonitorUsageSupport"),
        flag("synchronizerUsageSupport"),
        flag("threadAllocatedMemorySupport"),
    ];
    static COMPILE_TIME: KnownField<bool> = flag("compTimeMonitoringSupport");
    let supported = SUPPORTED.iter().chain(vm().compiler().map(|_| &COMPILE_TIME));
    supported.for_each(|flag| thread.set_field(None, flag.field(), true.into()));
    Ok(())
}

fn process_id(_: &mut Thread) -> Java<i32> {
    Ok(std::process::id() as i32)
}

/// By the clock that the program sees.
fn time_since_boot() -> Duration {
    scheduler().and_then(|scheduler| scheduler.uptime()).unwrap_or_else(clocks::uptime)
}

fn start_time(_: &mut Thread) -> Java<i64> {
    static MILLIS: LazyLock<i64> = LazyLock::new(|| wall_clock().saturating_sub(time_since_boot()).as_millis() as i64);
    Ok(*MILLIS)
}

fn uptime(_: &mut Thread) -> Java<i64> {
    Ok(time_since_boot().as_millis() as i64)
}

fn loaded_classes(_: &mut Thread) -> Java<i64> {
    Ok(vm().class_counts().0 as i64)
}

fn unloaded_classes(_: &mut Thread) -> Java<i64> {
    Ok(vm().class_counts().1 as i64)
}

fn change_option(thread: &mut Thread, name: Handle, value: Handle) -> Java<()> {
    let outcome = crate::change_vm_option(&thread.string_text(name), &thread.string_text(value), "MANAGEMENT");
    outcome.map_err(|cause| thread.throw(Exception::IllegalArgument, cause))
}

fn option_count(_: &mut Thread) -> Java<i32> {
    Ok(settings().vm_options.len() as i32)
}

/// Fills `flags` with the options that have these `names`, or with all of them.
fn options(thread: &mut Thread, names: Option<Handle>, flags: Handle) -> Java<i32> {
    static NEW: KnownMethod = KnownMethod::new(
        "com/sun/management/internal/Flag",
        "<init>",
        "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V",
    );
    static ORIGIN: KnownMethod = KnownMethod::new(
        "com/sun/management/VMOption$Origin",
        "valueOf",
        "(Ljava/lang/String;)Lcom/sun/management/VMOption$Origin;",
    );
    let text_at = |names, index| thread.element(names, index).map(|name| thread.string_text(name));
    let names: Option<Vec<_>> =
        names.map(|names| (0..thread.array_length(names)).filter_map(|at| text_at(names, at)).collect());
    let wanted = crate::vm_options()
        .into_iter()
        .filter(|option| names.as_ref().is_none_or(|names| names.contains(&option.name)));
    let mut count = 0;
    for option in wanted.take(thread.array_length(flags)) {
        let (VmOption { name, value, origin, .. }, writeable) = (&option, option.is_writeable().into());
        let (name, value, origin) = (thread.new_string(name)?, thread.new_string(value)?, thread.new_string(origin)?);
        let origin = thread.invoke(&ORIGIN, &[origin.into()])?;
        let flag = thread.construct(&NEW, &[name.into(), value.into(), writeable, writeable, origin])?;
        thread.set_element(flags, count, Some(flag));
        count += 1;
    }
    Ok(count as i32)
}

fn vm_arguments(thread: &mut Thread) -> Java<Handle> {
    let arguments = &settings().vm_arguments;
    thread.collect_array(&STRING, arguments, |thread, argument| platform_string(thread, argument).map(Some))
}
