//! The invocation interface: the `JavaVM`, through which threads that C code has started come to run Java.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

use jni_sys::{
    JNI_EDETACHED, JNI_EEXIST, JNI_ENOMEM, JNI_ERR, JNI_EVERSION, JNI_OK, JNI_VERSION_1_1, JNI_VERSION_1_2,
    JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8, JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20,
    JNI_VERSION_21, JNI_VERSION_24, JavaVM, JavaVMAttachArgs,
};
use tenure_classfile::Utf8;
use tenure_vm::{AttachedThread, Java, Thread, vm};

use super::convert::Argument;
use super::reference::Ref;
use crate::release::release;
use crate::vm_threads::introduce_thread;

pub(crate) fn is_supported_version(version: i32) -> bool {
    let early = [JNI_VERSION_1_1, JNI_VERSION_1_2, JNI_VERSION_1_4, JNI_VERSION_1_6, JNI_VERSION_1_8];
    let late = [JNI_VERSION_9, JNI_VERSION_10, JNI_VERSION_19, JNI_VERSION_20, JNI_VERSION_21, JNI_VERSION_24];
    version <= release().jni_version && (early.contains(&version) || late.contains(&version))
}

type Attach = unsafe extern "system" fn(*mut JavaVM, *mut *mut c_void, *mut c_void) -> i32;

/// What a `JavaVM` points to.
#[repr(C)]
struct Functions {
    reserved: [usize; 3],
    destroy: extern "system" fn(*mut JavaVM) -> i32,
    attach: Attach,
    detach: extern "system" fn(*mut JavaVM) -> i32,
    get_env: unsafe extern "system" fn(*mut JavaVM, *mut *mut c_void, i32) -> i32,
    attach_as_daemon: Attach,
}

static JAVA_VM: &Functions = &Functions {
    reserved: [0; 3],
    destroy,
    attach: attach::<false>,
    detach,
    get_env,
    attach_as_daemon: attach::<true>,
};

thread_local! {
    /// The attachment that C code asked for. It has no destructor, so that one of C's can still detach the thread.
    static ATTACHMENT: Cell<*mut AttachedThread> = const { Cell::new(ptr::null_mut()) };
}

/// The process's `JavaVM*`.
pub(super) fn java_vm() -> *const c_void {
    (&raw const JAVA_VM).cast()
}

/// The launcher owns the VM, and ends it.
extern "system" fn destroy(_: *mut JavaVM) -> i32 {
    JNI_ERR
}

unsafe extern "system" fn get_env(_: *mut JavaVM, env: *mut *mut c_void, version: i32) -> i32 {
    let (status, thread) = match Thread::current() {
        thread if thread.is_null() => (JNI_EDETACHED, thread),
        thread if is_supported_version(version) => (JNI_OK, thread),
        // The versions of JVMTI end here too.
        _ => (JNI_EVERSION, ptr::null_mut()),
    };
    // SAFETY: JNI requires a place for the result.
    unsafe { env.write(thread.cast()) };
    status
}

unsafe extern "system" fn attach<const DAEMON: bool>(
    _: *mut JavaVM,
    env: *mut *mut c_void,
    options: *mut c_void,
) -> i32 {
    if Thread::current().is_null() {
        let Ok(mut thread) = vm().attach(DAEMON) else { return JNI_ENOMEM };
        // SAFETY: JNI requires null or valid options.
        let options = unsafe { options.cast::<JavaVMAttachArgs>().as_ref() };
        let options = options.filter(|options| is_supported_version(options.version));
        // SAFETY: as above.
        if thread.scope(|thread| unsafe { introduce(thread, options, DAEMON) }).is_err() {
            return JNI_ERR;
        }
        // SAFETY: the thread goes back to C code, and uses the VM only through an entry or `detach`.
        unsafe { thread.mutator_mut().enter_native() };
        ATTACHMENT.set(Box::into_raw(Box::new(thread)));
    }
    // SAFETY: JNI requires a place for the result.
    unsafe { env.write(Thread::current().cast()) };
    JNI_OK
}

/// Gives the thread its `java.lang.Thread`.
///
/// # Safety
/// The name in `options` is null or a C string, and the group is null or a global reference.
unsafe fn introduce(thread: &mut Thread, options: Option<&JavaVMAttachArgs>, daemon: bool) -> Java<()> {
    let (name, group) = options.map_or((ptr::null(), 0), |options| (options.name.cast_const(), options.group as u64));
    // SAFETY: the caller's promise.
    let (name, group) =
        unsafe { (<Option<&Utf8> as Argument>::take(thread, name)?, Ref::from_bits(group).object(thread)) };
    introduce_thread(thread, name, group, daemon)
}

extern "system" fn detach(_: *mut JavaVM) -> i32 {
    let attachment = ATTACHMENT.get();
    // SAFETY: the pointer is null, or this thread's own box from `attach`.
    let Some(thread) = (unsafe { attachment.as_mut() }) else {
        return if Thread::current().is_null() { JNI_OK } else { JNI_ERR };
    };
    // SAFETY: the caller is C code (J1).
    unsafe { thread.mutator_mut().leave_native() };
    if thread.frames().next().is_some() {
        // SAFETY: the thread goes back to the native method that it is in.
        unsafe { thread.mutator_mut().enter_native() };
        return JNI_ERR;
    }
    while thread.mutator().in_critical() {
        thread.mutator().leave_critical();
    }
    if let Some(throw) = thread.pending() {
        thread.report_uncaught(throw);
    }
    // SAFETY: as above, and the pointer is forgotten.
    drop(unsafe { Box::from_raw(attachment) });
    ATTACHMENT.set(ptr::null_mut());
    JNI_OK
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_GetCreatedJavaVMs(vms: *mut *const c_void, capacity: i32, count: *mut i32) -> i32 {
    // SAFETY: JNI requires room for `capacity` pointers, and for the count unless that is null.
    unsafe {
        if capacity > 0 {
            vms.write(java_vm());
        }
        count.as_mut().into_iter().for_each(|count| *count = 1);
    }
    JNI_OK
}

/// C code runs only once the launcher has made the process's one VM.
#[unsafe(no_mangle)]
extern "C" fn JNI_CreateJavaVM() -> i32 {
    JNI_EEXIST
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JNI_GetDefaultJavaVMInitArgs(version: *const i32) -> i32 {
    // SAFETY: the arguments start with their version. Those of 1.1 have another layout, which is long gone.
    let version = unsafe { version.read() };
    if version != JNI_VERSION_1_1 && is_supported_version(version) { JNI_OK } else { JNI_EVERSION }
}
