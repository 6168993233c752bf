//! The entry points that C code does call. Its thread is in the native state.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::ptr;

use libc::pthread_mutex_t;
use tenure_vm::known::STRING;
use tenure_vm::{Exception, Handle, Thread, vm};

use crate::jni::entry::enter;
use crate::jni::reference::Ref;
use crate::jni::{self, platform_string};
use crate::{clocks, library, process, settings};

unsafe extern "C" {
    fn vsnprintf(buffer: *mut c_char, size: usize, format: *const c_char, list: *mut c_void) -> c_int;
    fn vfprintf(stream: *mut libc::FILE, format: *const c_char, list: *mut c_void) -> c_int;
}

/// Returns -1 if the text does not fit.
#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vsnprintf(
    buffer: *mut c_char,
    size: isize,
    format: *const c_char,
    list: *mut c_void,
) -> c_int {
    // SAFETY: the caller owes what `vsnprintf` asks for.
    let length = if size > 0 { unsafe { vsnprintf(buffer, size as usize, format, list) } } else { -1 };
    if (length as isize) < size { length } else { -1 }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn jio_vfprintf(stream: *mut libc::FILE, format: *const c_char, list: *mut c_void) -> c_int {
    // SAFETY: the caller owes what `vfprintf` asks for.
    unsafe { vfprintf(stream, format, list) }
}

/// Names and values in turn.
#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_GetProperties(env: *mut Thread) -> Ref {
    let texts: Vec<_> = settings().properties.iter().flat_map(|(name, value)| [name, value]).collect();
    // SAFETY: libjava passes its thread's `JNIEnv`.
    unsafe {
        enter(env, |thread| {
            thread.collect_array(&STRING, texts, |thread, text| platform_string(thread, text).map(Some))
        })
    }
}

/// There are no agents, so there is nothing to add.
#[unsafe(no_mangle)]
extern "C" fn JVM_InitAgentProperties(_env: *mut Thread, properties: Ref) -> Ref {
    properties
}

/// Where tools look for the files of a VM, whatever `java.io.tmpdir` says.
#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_GetTemporaryDirectory(env: *mut Thread) -> Ref {
    // SAFETY: libjava passes its thread's `JNIEnv`.
    unsafe { enter(env, |thread| platform_string(thread, OsStr::new("/tmp"))) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_LoadLibrary(path: *const c_char, throw_on_failure: u8) -> *mut c_void {
    // SAFETY: libjava passes a C string, from a native method.
    unsafe {
        let path = CStr::from_ptr(path);
        library::open(path).unwrap_or_else(|cause| {
            if throw_on_failure != 0 {
                let message = format!("{}: {cause}", path.to_string_lossy());
                enter::<Option<Handle>>(Thread::current(), |thread| {
                    Err(thread.throw(Exception::UnsatisfiedLink, message))
                });
            }
            ptr::null_mut()
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_UnloadLibrary(library: *mut c_void) {
    // SAFETY: libjava passes an open library, whose loader and so whose native methods are gone.
    unsafe { libc::dlclose(library) };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindLibraryEntry(library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: the caller owes what `dlsym` asks for.
    unsafe { libc::dlsym(library, name) }
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsSupportedJNIVersion(version: i32) -> bool {
    jni::is_supported_version(version)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NativePath(path: *mut c_char) -> *mut c_char {
    path
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorCreate() -> Box<pthread_mutex_t> {
    Box::new(libc::PTHREAD_MUTEX_INITIALIZER)
}

#[unsafe(no_mangle)]
extern "C" fn JVM_RawMonitorDestroy(_monitor: Option<Box<pthread_mutex_t>>) {}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorEnter(monitor: *mut pthread_mutex_t) -> c_int {
    // SAFETY: the caller got it from `JVM_RawMonitorCreate`.
    unsafe { libc::pthread_mutex_lock(monitor) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RawMonitorExit(monitor: *mut pthread_mutex_t) {
    // SAFETY: the caller has entered it.
    unsafe { libc::pthread_mutex_unlock(monitor) };
}

#[unsafe(no_mangle)]
extern "C" fn JVM_NanoTime() -> i64 {
    clocks::monotonic_nanos()
}

#[unsafe(no_mangle)]
extern "C" fn JVM_CurrentTimeMillis() -> i64 {
    clocks::wall_clock().as_millis() as i64
}

#[unsafe(no_mangle)]
extern "C" fn JVM_ActiveProcessorCount() -> i32 {
    vm().options().processors as i32
}

#[unsafe(no_mangle)]
extern "C" fn JVM_IsUseContainerSupport() -> bool {
    settings().use_container_support
}

/// Whether a `long` can be compared and swapped.
#[unsafe(no_mangle)]
extern "C" fn JVM_SupportsCX8() -> bool {
    cfg!(target_has_atomic = "64")
}

/// The VM has nothing to do before the shutdown hooks run.
#[unsafe(no_mangle)]
extern "C" fn JVM_BeforeHalt() {}

#[unsafe(no_mangle)]
extern "C" fn JVM_Halt(code: i32) -> ! {
    process::halt(code)
}

/// The milliseconds since the last full collection. RMI asks, to learn whether it should call `System.gc`.
#[unsafe(no_mangle)]
extern "C" fn JVM_MaxObjectInspectionAge() -> i64 {
    clocks::since_full_collection().as_millis() as i64
}

/// Whether the JDK's libraries are part of the executable.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsStaticallyLinked() -> bool {
    false
}

/// libjimage asks for it, to read a compressed image.
#[unsafe(no_mangle)]
extern "C" fn JVM_LoadZipLibrary() -> *mut c_void {
    library::open_own(&settings().jdk.home, "libzip.so").unwrap_or(ptr::null_mut())
}

/// Whether a control group limits the process.
#[unsafe(no_mangle)]
extern "C" fn JVM_IsContainerized() -> bool {
    settings().use_container_support && (settings().is_contained)()
}
