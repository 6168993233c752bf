//! All that differs between the releases of the JDK. No code elsewhere asks which one runs.
//!
//! Each release is one [`Release`], which states what has changed since the one before, and has the rows for the native
//! methods that not every release has. The other files here are subjects that only some releases have, or have that way.

mod class_queries;
mod flagged_frames;
mod jdk17;
mod jdk21;
mod jdk25;
mod member_frames;
mod scoped_values;
mod security_manager;
mod thread_snapshot;

use tenure_vm::conventions::Conventions;
use tenure_vm::{Frame, Handle, Java, KnownMethod, Method, NativeTable, Thread, natives};

use crate::natives::stack_trace;

/// The releases that tenure runs, oldest first.
pub(crate) static RELEASES: [&Release; 3] = [&jdk17::RELEASE, &jdk21::RELEASE, &jdk25::RELEASE];

/// The release that runs.
pub(crate) fn release() -> &'static Release {
    crate::settings().jdk.release
}

/// What one release of the JDK asks of the VM.
#[derive(Clone, Copy)]
pub struct Release {
    /// Its number, such as 17.
    pub feature: u32,
    /// What the VM proper must know of it.
    pub conventions: Conventions,
    /// The module and class that compile and run a source file.
    pub source_launcher: &'static str,
    /// Whether a thread dump has the OS's id of a thread in decimal, and also in brackets after the thread's own.
    pub dumps_decimal_ids: bool,
    /// The methods that write a thread dump to a file, in plain text and in JSON, if it has them.
    pub thread_dumpers: Option<&'static [KnownMethod; 2]>,
    /// The native methods that not every release has.
    pub(crate) natives: &'static [NativeTable],

    /// Makes the thread group "main", given its parent and its name.
    pub(crate) new_main_group: fn(&mut Thread, Handle, Handle) -> Java<Handle>,
    /// The method by which a group learns of an attached thread, if groups list their threads.
    pub(crate) add_to_group: Option<&'static KnownMethod>,
    /// The classes that must be initialised before the module system starts.
    pub(crate) early_classes: &'static [&'static str],
    /// The form of the `main` that `LauncherHelper` has found.
    pub(crate) main_form: fn(&mut Thread) -> Java<MainForm>,

    /// The newest version of JNI.
    pub(crate) jni_version: i32,
    /// The version of the management interface that its libraries ask for.
    pub(crate) management_version: i32,
    /// Asks the libraries of a native method's loader for the address of a symbol, which is zero if they lack it.
    pub(crate) find_native: fn(&mut Thread, &Method, Handle) -> Java<i64>,
    /// Makes a direct buffer over memory that it does not own, given the address and the capacity.
    pub(crate) wrap_memory: fn(&mut Thread, i64, i32) -> Java<Handle>,
    /// The frame that a `StackFrameInfo` stands for.
    walked_frame: fn(&mut Thread, Handle) -> Java<Frame>,
}

pub(crate) const LAUNCHER_HELPER: &str = "sun/launcher/LauncherHelper";

/// How a `main` method is declared.
pub(crate) struct MainForm {
    pub is_static: bool,
    pub takes_arguments: bool,
}

/// The rows that every release has, but whose work differs.
pub(crate) const NATIVES: NativeTable = natives! {
    "java/lang/StackTraceElement" {
        "initStackTraceElement" "(Ljava/lang/StackTraceElement;Ljava/lang/StackFrameInfo;)V" => describe_walked_frame,
    }
};

fn describe_walked_frame(thread: &mut Thread, element: Handle, info: Handle) -> Java<()> {
    let frame = (release().walked_frame)(thread, info)?;
    stack_trace::describe(thread, element, frame)
}
