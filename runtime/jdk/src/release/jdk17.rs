//! JDK 17.

use tenure_vm::conventions::{Conventions, Linkage, ThreadFields};
use tenure_vm::{Exception, Handle, Java, KnownField, KnownMethod, Method, NativeTable, Thread, Value, natives};

use super::{MainForm, Release, class_queries, member_frames, security_manager};
use crate::natives::reflect::call;
use crate::natives::{always, invoke, nothing, stack_trace, thread, unsafe_access};

pub(super) static RELEASE: Release = Release {
    feature: 17,
    conventions: Conventions {
        class_version: 61,
        injected_fields: &class_queries::FIELDS,
        complete_mirror: |_, _, _| {},
        thread: &THREAD_FIELDS,
        linkage: &LINKAGE,
    },
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.Main",
    dumps_decimal_ids: false,
    thread_dumpers: None,
    natives: &[ONLY_17, UP_TO_21, class_queries::NATIVES, member_frames::NATIVES, security_manager::NATIVES],
    new_main_group,
    add_to_group: Some(&ADD_TO_GROUP),
    early_classes: &[],
    main_form: |_| Ok(MainForm { is_static: true, takes_arguments: true }),
    jni_version: jni_sys::JNI_VERSION_10,
    management_version: 0x2003_0000,
    find_native,
    wrap_memory,
    walked_frame: member_frames::frame_behind,
};

const THREAD: &str = "java/lang/Thread";
pub(super) const GROUP: &str = "java/lang/ThreadGroup";
pub(super) const HANDLE_NATIVES: &str = "java/lang/invoke/MethodHandleNatives";

static ADD_TO_GROUP: KnownMethod = KnownMethod::new(GROUP, "add", "(Ljava/lang/Thread;)V");

static THREAD_FIELDS: ThreadFields = ThreadFields {
    holder: None,
    status: KnownField::new(THREAD, "threadStatus"),
    priority: KnownField::new(THREAD, "priority"),
    daemon: KnownField::new(THREAD, "daemon"),
    stack_size: KnownField::new(THREAD, "stackSize"),
    task: KnownField::new(THREAD, "target"),
    caches: &[],
    virtual_class: None,
};

static LINKAGE: Linkage = Linkage {
    call_site: KnownMethod::new(
        HANDLE_NATIVES,
        "linkCallSite",
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;\
         [Ljava/lang/Object;)Ljava/lang/invoke/MemberName;",
    ),
    constant: KnownMethod::new(
        HANDLE_NATIVES,
        "linkDynamicConstant",
        "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;",
    ),
    takes_pool_index: true,
};

const ONLY_17: NativeTable = natives! {
    "java/lang/Object" {
        "wait" "(J)V" => thread::wait,
    }
    "java/lang/Thread" {
        "yield" "()V" => thread::yield_now,
        "sleep" "(J)V" => sleep,
        "getThreads" "()[Ljava/lang/Thread;" => thread::live_threads,
        "stop0" "(Ljava/lang/Object;)V" => stop,
        "suspend0" "()V" => refuse_control,
        // No thread is ever suspended.
        "resume0" "()V" => nothing,
    }
    "java/lang/StackTraceElement" {
        "initStackTraceElements" "([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V" => describe_backtrace,
    }
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk" "(JIII[Ljava/lang/Object;)Ljava/lang/Object;" => member_frames::walk,
    }
    "java/lang/invoke/MethodHandleNatives" {
        "getMembers"
            "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;ILjava/lang/Class;I[Ljava/lang/invoke/MemberName;)I"
            => invoke::resolve::search,
        "clearCallSiteContext" "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V" => nothing,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "closeScope0"
            "(Ljdk/internal/misc/ScopedMemoryAccess$Scope;Ljdk/internal/misc/ScopedMemoryAccess$Scope$ScopedAccessError;)Z"
            => unsafe_access::close_scope,
    }
};

pub(super) const UP_TO_21: NativeTable = natives! {
    "java/lang/StringUTF16" {
        "isBigEndian" "()Z" => always::<{ cfg!(target_endian = "big") }>,
    }
    "java/util/concurrent/atomic/AtomicLong" {
        "VMSupportsCS8" "()Z" => always::<true>,
    }
    // There is no archive of shared classes.
    "jdk/internal/misc/CDS" {
        "isDumpingClassList0" "()Z" => always::<false>,
        "isDumpingArchive0" "()Z" => always::<false>,
        "isSharingEnabled0" "()Z" => always::<false>,
    }
    "jdk/internal/reflect/NativeMethodAccessorImpl" {
        "invoke0" "(Ljava/lang/reflect/Method;Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;" => call::invoke,
    }
    "jdk/internal/reflect/NativeConstructorAccessorImpl" {
        "newInstance0" "(Ljava/lang/reflect/Constructor;[Ljava/lang/Object;)Ljava/lang/Object;" => call::new_instance,
    }
};

fn new_main_group(thread: &mut Thread, parent: Handle, name: Handle) -> Java<Handle> {
    static NEW: KnownMethod =
        KnownMethod::new(GROUP, "<init>", "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    thread.construct(&NEW, &[Value::NULL, parent.into(), name.into()])
}

fn find_native(thread: &mut Thread, method: &Method, symbol: Handle) -> Java<i64> {
    static FIND: KnownMethod =
        KnownMethod::new("java/lang/ClassLoader", "findNative", "(Ljava/lang/ClassLoader;Ljava/lang/String;)J");
    Ok(thread.invoke(&FIND, &[method.class().loader().object(thread).into(), symbol.into()])?.long())
}

fn wrap_memory(thread: &mut Thread, address: i64, capacity: i32) -> Java<Handle> {
    static NEW: KnownMethod = KnownMethod::new("java/nio/DirectByteBuffer", "<init>", "(JI)V");
    thread.construct(&NEW, &[address.into(), capacity.into()])
}

fn describe_backtrace(thread: &mut Thread, elements: Handle, exception: Handle) -> Java<()> {
    stack_trace::describe_all(thread, elements, thread.backtrace(exception).frames)
}

fn sleep(thread: &mut Thread, millis: i64) -> Java<()> {
    let duration = thread::timeout(thread, millis)?;
    thread::sleep(thread, duration)
}

fn stop(thread: &mut Thread, target: Handle, exception: Handle) -> Java<()> {
    match thread.same(Some(target), thread.object()) {
        true => Err(thread.throw_object(exception)),
        false => refuse_control(thread),
    }
}

fn refuse_control(thread: &mut Thread) -> Java<()> {
    Err(thread.throw(
        Exception::UnsupportedOperation,
        "tenure does not support Thread.suspend, or Thread.stop on another thread",
    ))
}
