//! Reporting the misuse of JNI, and the checks that only `-Xcheck:jni` pays for.
//!
//! A wrong type of object is always reported, since going on would damage the heap.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::sync::LazyLock;

use jni_sys::jobjectRefType::{self, JNILocalRefType};
use parking_lot::Mutex;
use tenure_vm::{Handle, Thread};

use super::reference::Ref;
use crate::{process, settings};

/// The global and weak references that exist.
static GLOBALS: LazyLock<Mutex<HashSet<Ref>>> = LazyLock::new(Mutex::default);
/// The size of each buffer that has been lent to C code, by address.
static BUFFERS: LazyLock<Mutex<HashMap<usize, usize>>> = LazyLock::new(Mutex::default);

/// What follows the content of a lent buffer.
pub(super) const GUARD: [u8; 32] = [0xab; 32];

#[inline(always)]
pub(super) fn enabled() -> bool {
    settings().check_jni
}

/// Prints a warning and the thread's stack.
#[cold]
pub(super) fn warn(thread: &Thread, message: impl Display) {
    process::print(format_args!("WARNING in native method: {message}\n{}", process::stack_text(thread.frames())));
}

/// Prints the error and the thread's stack, and aborts.
#[cold]
pub(super) fn fatal(thread: &Thread, message: impl Display) -> ! {
    process::print(format_args!("FATAL ERROR in native method: {message}\n{}", process::stack_text(thread.frames())));
    process::abort()
}

/// Aborts with `message` unless the condition holds.
#[inline(always)]
pub(super) fn require(thread: &Thread, condition: bool, message: &str) {
    if !condition {
        fatal(thread, message);
    }
}

/// Checks that `env` belongs to the calling thread, before anything touches it.
#[cold]
pub(super) fn own_thread(env: *mut Thread) {
    if env != Thread::current() {
        process::print("FATAL ERROR in native method: Using JNIEnv in the wrong thread\n");
        process::abort();
    }
}

pub(super) fn remember_global(reference: Ref) {
    if enabled() {
        GLOBALS.lock().insert(reference);
    }
}

/// Checks that `reference` is null, or a live one that `thread` may use.
#[cold]
pub(super) fn reference(thread: &Thread, reference: Ref) {
    let root = reference.root();
    let valid = match reference.sort() {
        JNILocalRefType if thread.mutator().is_local(root) || thread.is_in_frame(root) => {
            // SAFETY: the address is one of this thread's slots. A deleted reference's slot holds null.
            unsafe { Handle::from_ptr(root.as_ptr()) }.is_some()
        }
        _ => reference == Ref::default() || GLOBALS.lock().contains(&reference),
    };
    require(thread, valid, "Bad global or local ref passed to JNI");
}

/// Checks that `deleted` is live and of this sort, and forgets it.
#[cold]
pub(super) fn deletion(thread: &Thread, deleted: Ref, sort: jobjectRefType) {
    reference(thread, deleted);
    require(thread, deleted.sort() as i32 == sort as i32, "Wrong sort of reference passed to a JNI Delete function");
    GLOBALS.lock().remove(&deleted);
}

/// Records a buffer of `size` bytes and a [`GUARD`].
pub(super) fn remember_buffer(buffer: *mut u8, size: usize) {
    BUFFERS.lock().insert(buffer as usize, size);
}

/// Checks that `buffer` is on loan and that nothing was written past its end. The loan ends if `ending`.
#[cold]
pub(super) fn returned_buffer(thread: &Thread, buffer: *mut u8, ending: bool) {
    let mut buffers = BUFFERS.lock();
    let size = if ending { buffers.remove(&(buffer as usize)) } else { buffers.get(&(buffer as usize)).copied() };
    let Some(size) = size else { fatal(thread, "Released elements that JNI had not lent, or released them twice") };
    // SAFETY: a recorded buffer has a guard after its content.
    let guard = unsafe { buffer.add(size).cast::<[u8; GUARD.len()]>().read() };
    require(thread, guard == GUARD, "Released elements failed the bounds check");
}
