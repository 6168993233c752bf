//! Calling the C function behind a native method.
//!
//! A signature is classified once, into a [`Target`]. A call then copies each argument to its word and jumps through
//! one stub. A reference argument needs no new root: its `jobject` is the address of its slot in the frame.

use std::collections::HashSet;
use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Release};

use parking_lot::Mutex;
use tenure_classfile::Kind;
use tenure_vm::{Arguments, Java, Method, Primitive, Thread, Value};

use super::arch::{self, Assignment, REGISTER_WORDS};
use super::reference::Ref;
use super::{check, convert, link};

/// Nearly every call has at most this many words on the stack.
const FEW_STACK_WORDS: usize = 10;
/// A method has at most 255 arguments.
const MOST_STACK_WORDS: usize = 255;

/// A C function and how to call it.
#[derive(PartialEq, Eq, Hash)]
struct Target {
    function: usize,
    is_static: bool,
    /// The kind and the word of each argument, the receiver included.
    arguments: Box<[(Kind, u16)]>,
    stack_words: usize,
    /// The result's type, or `None` for a reference.
    result: Option<Primitive>,
}

/// Makes `function` the code of `method`, from its next call on.
pub(super) fn set_target(method: &Method, function: usize) {
    /// A replaced target may still be in use, so targets are never freed. Sharing keeps reloaded classes from adding any.
    static TARGETS: LazyLock<Mutex<HashSet<&'static Target>>> = LazyLock::new(Mutex::default);

    let mut assignment = Assignment::default();
    // The `JNIEnv`, and a static method's class, take the first words.
    for _ in 0..1 + usize::from(method.is_static()) {
        assignment.next(Kind::Reference);
    }
    let target = Target {
        function,
        is_static: method.is_static(),
        arguments: method.argument_kinds().map(|kind| (kind, assignment.next(kind) as u16)).collect(),
        stack_words: assignment.stack_words,
        result: method.signature().result().map_or(Some(Primitive::Void), Primitive::of),
    };
    let mut targets = TARGETS.lock();
    let shared = targets.get(&target).copied().unwrap_or_else(|| Box::leak(Box::new(target)));
    targets.insert(shared);
    // Release: pairs with `target_of`, and publishes the target.
    method.native_code().store(ptr::from_ref(shared) as usize, Release);
}

/// Makes `method` look for its code again at its next call.
pub(super) fn clear_target(method: &Method) {
    method.native_code().store(0, Release);
}

pub(super) fn has_target(method: &Method) -> bool {
    target_of(method).is_some()
}

#[inline(always)]
fn target_of(method: &Method) -> Option<&'static Target> {
    // SAFETY: only `set_target` stores anything but zero.
    unsafe { (method.native_code().load(Acquire) as *const Target).as_ref() }
}

/// The `NativeFn` of every method that is written in C.
pub(super) fn call_c(thread: &mut Thread, arguments: Arguments) -> Java<Value> {
    loop {
        match target_of(arguments.method()) {
            Some(target) if target.stack_words <= FEW_STACK_WORDS => {
                return call::<{ REGISTER_WORDS + FEW_STACK_WORDS }>(thread, target, arguments);
            }
            Some(target) => return call_wide(thread, target, arguments),
            None => link::link(thread, arguments.method())?,
        }
    }
}

#[inline(never)]
fn call_wide(thread: &mut Thread, target: &Target, arguments: Arguments) -> Java<Value> {
    call::<{ REGISTER_WORDS + MOST_STACK_WORDS }>(thread, target, arguments)
}

#[inline(always)]
fn call<const WORDS: usize>(thread: &mut Thread, target: &Target, mut arguments: Arguments) -> Java<Value> {
    thread.check_native_stack()?;
    let mut words = [MaybeUninit::<u64>::uninit(); WORDS];
    if target.is_static {
        words[1].write(Ref::local(Some(thread.mirror(arguments.method().class()))).bits());
    }
    for &(kind, word) in &target.arguments {
        words[usize::from(word)].write(arguments.next_word(kind));
    }
    let returned = in_native(thread, |env| {
        words[0].write(env as u64);
        // SAFETY: the words are laid out for the method's signature, which JNI requires the function to have.
        unsafe { arch::call(target.function, words.as_ptr().cast(), target.stack_words) }
    })?;
    let bits = match target.result {
        Some(Primitive::Float | Primitive::Double) => returned.float.to_bits(),
        _ => returned.integer,
    };
    // SAFETY: JNI requires a returned reference to be valid.
    Ok(unsafe { convert::from_bits(thread, target.result, bits) })
}

/// Runs `c_code`, which is given the `JNIEnv`, in the native state.
///
/// # Errors
/// The exception that it leaves pending.
#[inline(always)]
pub(crate) fn in_native<R>(thread: &mut Thread, c_code: impl FnOnce(*mut Thread) -> R) -> Java<R> {
    let frames = &mut thread.local_frames;
    let outer_floor = mem::replace(&mut frames.floor, frames.marks.len());
    // SAFETY: C code uses the thread only through `entry`, which leaves the native state and comes back to it.
    let result = unsafe {
        thread.mutator_mut().enter_native();
        let result = c_code(ptr::from_mut(thread));
        thread.mutator_mut().leave_native();
        result
    };
    // The references of frames that were not popped go with the enclosing scope.
    let frames = &mut thread.local_frames;
    frames.marks.truncate(mem::replace(&mut frames.floor, outer_floor));
    if thread.mutator().in_critical() && check::enabled() {
        check::fatal(thread, "Native method returned inside a critical section");
    }
    thread.pending().map_or(Ok(result), Err)
}
