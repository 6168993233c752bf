//! JDK 21.
//!
//! tenure says that it has no continuations, so the class library binds each virtual thread to an OS thread of its own.

use std::sync::atomic::AtomicI64;
use std::time::Duration;

use tenure_vm::conventions::{Conventions, Linkage, ThreadFields};
use tenure_vm::{Class, Handle, Java, KnownField, KnownMethod, NativeTable, Thread, natives, vm};

use super::jdk17::{self, GROUP, HANDLE_NATIVES};
use super::{LAUNCHER_HELPER, MainForm, Release, class_queries, member_frames, scoped_values, security_manager};
use crate::natives::reflect::call;
use crate::natives::{always, class, nothing, stack_trace, thread, unsafe_access};

pub(super) static RELEASE: Release = Release {
    feature: 21,
    conventions: Conventions {
        class_version: 65,
        injected_fields: &[class_queries::FIELDS[0], class_queries::FIELDS[1], scoped_values::FIELD],
        thread: &THREAD_FIELDS,
        linkage: &LINKAGE,
        ..jdk17::RELEASE.conventions
    },
    dumps_decimal_ids: true,
    thread_dumpers: Some(&THREAD_DUMPERS),
    natives: &[
        ONLY_21,
        FROM_21,
        jdk17::UP_TO_21,
        class_queries::NATIVES,
        member_frames::NATIVES,
        scoped_values::NATIVES,
        security_manager::NATIVES,
    ],
    new_main_group,
    add_to_group: None,
    // Reflection is built on method handles, once this has said that they work.
    early_classes: &["java/lang/invoke/MethodHandle", HANDLE_NATIVES],
    main_form,
    jni_version: jni_sys::JNI_VERSION_21,
    management_version: 0x2004_0000,
    wrap_memory,
    ..jdk17::RELEASE
};

const HOLDER: &str = "java/lang/Thread$FieldHolder";

static THREAD_FIELDS: ThreadFields = ThreadFields {
    holder: Some(KnownField::new("java/lang/Thread", "holder")),
    status: KnownField::new(HOLDER, "threadStatus"),
    priority: KnownField::new(HOLDER, "priority"),
    daemon: KnownField::new(HOLDER, "daemon"),
    stack_size: KnownField::new(HOLDER, "stackSize"),
    task: KnownField::new(HOLDER, "task"),
    caches: &[&scoped_values::CACHE, &scoped_values::BINDINGS],
    virtual_class: Some("java/lang/BaseVirtualThread"),
};

static LINKAGE: Linkage = Linkage {
    call_site: KnownMethod::new(
        HANDLE_NATIVES,
        "linkCallSite",
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
         [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
    ),
    constant: KnownMethod::new(
        HANDLE_NATIVES,
        "linkDynamicConstant",
        "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
    ),
    takes_pool_index: false,
};

static THREAD_DUMPERS: [KnownMethod; 2] = [
    KnownMethod::new("jdk/internal/vm/ThreadDumper", "dumpThreads", "(Ljava/lang/String;Z)[B"),
    KnownMethod::new("jdk/internal/vm/ThreadDumper", "dumpThreadsToJson", "(Ljava/lang/String;Z)[B"),
];

const ONLY_21: NativeTable = natives! {
    "java/lang/Thread" {
        "sleep0" "(J)V" => sleep,
        "getNextThreadIdOffset" "()J" => next_thread_id,
    }
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk"
            "(JILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;"
            => walk,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "closeScope0" "(Ljdk/internal/foreign/MemorySessionImpl;)Z" => unsafe_access::close_scope,
    }
};

pub(super) const FROM_21: NativeTable = natives! {
    "java/lang/Object" {
        "wait0" "(J)V" => thread::wait,
    }
    "java/lang/Class" {
        "getClassAccessFlagsRaw0" "()I" => class::access_flags,
        "getClassFileVersion0" "()I" => class_file_version,
    }
    "java/lang/Thread" {
        "yield0" "()V" => thread::yield_now,
        "getThreads" "()[Ljava/lang/Thread;" => live_threads,
        "getStackTrace0" "()Ljava/lang/Object;" => stack_trace_of,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElements" "([Ljava/lang/StackTraceElement;Ljava/lang/Object;I)V" => describe_backtrace,
    }
    "java/lang/ref/Finalizer" {
        "isFinalizationEnabled" "()Z" => finalizes,
        // Only Flight Recorder would want to know.
        "reportComplete" "(Ljava/lang/Object;)V" => nothing,
    }
    "jdk/internal/misc/PreviewFeatures" {
        "isPreviewEnabled" "()Z" => previews,
    }
    "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor" {
        "invoke0" "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" => call::invoke,
    }
    "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor" {
        "newInstance0" "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" => call::new_instance,
    }
    "jdk/internal/vm/ContinuationSupport" {
        "isSupported0" "()Z" => always::<false>,
    }
    "jdk/internal/vm/ForeignLinkerSupport" {
        "isSupported0" "()Z" => always::<false>,
    }
};

fn new_main_group(thread: &mut Thread, parent: Handle, name: Handle) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new(GROUP, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;IZ)V");
    let (max_priority, daemon) = (10, false);
    thread.construct(&NEW, &[parent.into(), name.into(), max_priority.into(), daemon.into()])
}

fn main_form(thread: &mut Thread) -> Java<MainForm> {
    static TYPE: KnownMethod = KnownMethod::new(LAUNCHER_HELPER, "getMainType", "()I");
    let (not_static, without_arguments, bits) = (2, 1, thread.invoke(&TYPE, &[])?.int());
    Ok(MainForm { is_static: bits & not_static == 0, takes_arguments: bits & without_arguments == 0 })
}

fn wrap_memory(thread: &mut Thread, address: i64, capacity: i32) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new("java/nio/DirectByteBuffer", "<init>", "(JJ)V");
    thread.construct(&NEW, &[address.into(), i64::from(capacity).into()])
}

/// The class library has checked that the time is not negative.
pub(super) fn sleep(thread: &mut Thread, nanos: i64) -> Java<()> {
    thread::sleep(thread, Duration::from_nanos(nanos as u64))
}

/// The address of the counter from which the class library takes ids. It gives the main thread 1.
fn next_thread_id(_: &mut Thread) -> Java<i64> {
    static NEXT: AtomicI64 = AtomicI64::new(2);
    Ok(NEXT.as_ptr() as i64)
}

#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    _scope: Option<Handle>,
    _continuation: Option<Handle>,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Java<Option<Handle>> {
    member_frames::walk(thread, walker, mode, skip, count, start, buffer)
}

fn class_file_version(_: &mut Thread, class: &'static Class) -> Java<i32> {
    Ok(i32::from(class.version().minor) << 16 | i32::from(class.version().major))
}

/// The lists that programs get have no virtual threads. The root of the thread containers, from which the class
/// library's thread dumps start, has no other way to learn of those that are bound to OS threads.
fn live_threads(thread: &mut Thread) -> Java<Handle> {
    const ROOT: &str = "jdk/internal/vm/ThreadContainers$RootContainer";
    // It asks through two accessors.
    let is_for_root = thread.frames().nth(3).is_some_and(|frame| frame.method.class().is_boot_class(ROOT));
    thread::thread_array(thread, &if is_for_root { vm().threads() } else { vm().platform_threads() })
}

/// The frames of another thread that an exception there would show, if it is alive.
fn stack_trace_of(thread: &mut Thread, target: Handle) -> Java<Option<Handle>> {
    let Some(mut frames) = stack_trace::frames_of(thread, &[Some(target)]).remove(0) else { return Ok(None) };
    frames.retain(|frame| !frame.method.is_hidden());
    frames.truncate(tenure_vm::MAX_TRACE_DEPTH);
    stack_trace::elements(thread, &frames).map(Some)
}

fn describe_backtrace(thread: &mut Thread, elements: Handle, backtrace: Option<Handle>, depth: i32) -> Java<()> {
    stack_trace::describe_all(thread, elements, thread.decode_backtrace(backtrace, depth).frames)
}

fn finalizes(_: &mut Thread) -> Java<bool> {
    Ok(vm().options().finalization)
}

fn previews(_: &mut Thread) -> Java<bool> {
    Ok(vm().options().enable_preview)
}
