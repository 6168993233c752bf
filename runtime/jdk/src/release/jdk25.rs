//! JDK 25.

use std::sync::atomic::AtomicI64;

use tenure_vm::conventions::Conventions;
use tenure_vm::{Class, Handle, Java, KnownField, KnownMethod, Method, NativeTable, Thread, natives};

use super::{LAUNCHER_HELPER, MainForm, Release, flagged_frames, jdk21, scoped_values, thread_snapshot};
use crate::natives::{always, reference, unsafe_access};

pub(super) static RELEASE: Release = Release {
    feature: 25,
    conventions: Conventions {
        class_version: 69,
        injected_fields: &[scoped_values::FIELD, flagged_frames::FIELD],
        complete_mirror,
        ..jdk21::RELEASE.conventions
    },
    source_launcher: "jdk.compiler/com.sun.tools.javac.launcher.SourceLauncher",
    natives: &[FROM_25, jdk21::FROM_21, flagged_frames::NATIVES, scoped_values::NATIVES],
    main_form,
    jni_version: jni_sys::JNI_VERSION_24,
    find_native,
    walked_frame: flagged_frames::frame_behind,
    ..jdk21::RELEASE
};

const FROM_25: NativeTable = natives! {
    "java/lang/Thread" {
        "sleepNanos0" "(J)V" => jdk21::sleep,
        "getNextThreadIdOffset" "()J" => next_thread_id,
    }
    "java/lang/ref/PhantomReference" {
        "clear0" "()V" => reference::clear,
    }
    // There is no archive of shared classes.
    "jdk/internal/misc/CDS" {
        "getCDSConfigStatus" "()I" => no_sharing,
        "needsClassInitBarrier0" "(Ljava/lang/Class;)Z" => always::<false>,
    }
    "jdk/internal/misc/ScopedMemoryAccess" {
        "closeScope0"
            "(Ljdk/internal/foreign/MemorySessionImpl;Ljdk/internal/misc/ScopedMemoryAccess$ScopedAccessError;)V"
            => close_scope,
    }
    "jdk/internal/vm/ThreadSnapshot" {
        "create" "(Ljava/lang/Thread;)Ljdk/internal/vm/ThreadSnapshot;" => thread_snapshot::create,
    }
    "jdk/internal/vm/vector/VectorSupport" {
        "getCPUFeatures" "()Ljava/lang/String;" => no_vector_features,
    }
};

fn complete_mirror(thread: &Thread, mirror: Handle, class: &'static Class) {
    static MODIFIERS: KnownField<u16> = KnownField::new("java/lang/Class", "modifiers");
    static PRIMITIVE: KnownField<bool> = KnownField::new("java/lang/Class", "primitive");
    thread.set(mirror, &MODIFIERS, class.modifiers().bits());
    thread.set(mirror, &PRIMITIVE, class.primitive().is_some());
}

fn main_form(thread: &mut Thread) -> Java<MainForm> {
    static IS_STATIC: KnownField<bool> = KnownField::new(LAUNCHER_HELPER, "isStaticMain");
    static TAKES_NOTHING: KnownField<bool> = KnownField::new(LAUNCHER_HELPER, "noArgMain");
    let is_set = |flag: &KnownField<bool>| thread.get_field(None, flag.field()).int() != 0;
    Ok(MainForm { is_static: is_set(&IS_STATIC), takes_arguments: !is_set(&TAKES_NOTHING) })
}

/// It also warns of, or refuses, a method whose module has no native access.
fn find_native(thread: &mut Thread, method: &Method, symbol: Handle) -> Java<i64> {
    static FIND: KnownMethod = KnownMethod::new(
        "java/lang/ClassLoader",
        "findNative",
        "(Ljava/lang/ClassLoader;Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;)J",
    );
    let (class, name) = (method.class(), thread.new_string_utf8(method.name())?);
    let arguments = [class.loader().object(thread).into(), thread.mirror(class).into(), symbol.into(), name.into()];
    Ok(thread.invoke(&FIND, &arguments)?.long())
}

/// The address of the counter from which the class library takes ids. It gives the main thread 3.
fn next_thread_id(_: &mut Thread) -> Java<i64> {
    static NEXT: AtomicI64 = AtomicI64::new(4);
    Ok(NEXT.as_ptr() as i64)
}

fn no_sharing(_: &mut Thread) -> Java<i32> {
    Ok(0)
}

fn close_scope(thread: &mut Thread, this: Handle) -> Java<()> {
    unsafe_access::close_scope(thread, this).map(drop)
}

fn no_vector_features(thread: &mut Thread) -> Java<Handle> {
    thread.new_string("")
}
