//! How C code enters the VM, and how an ordinary Rust function becomes a JNI function.
//!
//! The function takes the thread and [`Argument`]s, and returns `Java<impl Outcome>`. The entry around it leaves the
//! native state, converts both ways, and releases the handles that it made.

use std::mem;

use tenure_vm::{Java, Thread};

use super::check;
use super::convert::{Argument, Outcome};

/// What the specification allows around a function, as bits.
pub(super) type Rules = u8;
pub(super) const ORDINARY: Rules = 0;
/// It may be called with an exception pending, and sees it.
pub(super) const WHILE_THROWING: Rules = 1;
/// It may be called inside a critical section.
pub(super) const WHILE_CRITICAL: Rules = 2;
/// It works on its caller's scope of local references.
pub(super) const UNSCOPED: Rules = 4;

/// Runs `work` in the VM for C code. What it throws stays pending.
///
/// # Safety
/// `env` is the calling thread's `JNIEnv`, and the thread is in C code.
#[inline(always)]
pub(crate) unsafe fn enter<R: Outcome>(env: *mut Thread, work: impl FnOnce(&mut Thread) -> Java<R>) -> R::C {
    // SAFETY: the caller's promise.
    unsafe { enter_by::<R, ORDINARY>(env, work) }
}

/// # Safety
/// As for [`enter`].
#[inline(always)]
unsafe fn enter_by<R: Outcome, const RULES: Rules>(
    env: *mut Thread,
    work: impl FnOnce(&mut Thread) -> Java<R>,
) -> R::C {
    if check::enabled() {
        check::own_thread(env);
    }
    // SAFETY: the frames below, which lent the thread to C code, do not use it until that returns.
    let thread = unsafe { &mut *env };
    // SAFETY: C code runs in the native state (J1).
    unsafe { thread.mutator_mut().leave_native() };
    if RULES & WHILE_CRITICAL == 0 && check::enabled() && thread.mutator().in_critical() {
        check::warn(thread, "JNI call made inside a critical section");
    }
    let mark = (RULES & UNSCOPED == 0).then(|| thread.mutator().mark_locals());
    // Running Java code could lose an exception that careless C code has left pending, so it is set aside.
    let earlier = thread.pending().filter(|_| RULES & WHILE_THROWING == 0).map(|throw| {
        if check::enabled() {
            check::warn(thread, "JNI call made with exception pending");
        }
        thread.catch(throw)
    });
    let outcome = work(thread).map(Outcome::detach);
    if let Some(exception) = earlier.filter(|_| thread.pending().is_none()) {
        let _ = thread.throw_object(exception);
    }
    if let Some(mark) = mark {
        thread.mutator().truncate_locals(mark);
    }
    let result = outcome.map_or_else(|_| R::failure(), |detached| R::into_c(thread, detached));
    // SAFETY: the thread is running, and C code uses it only by entering again.
    unsafe { thread.mutator_mut().enter_native() };
    result
}

/// A Rust function that can stand in the JNI table.
pub(super) trait Function<Parameters>: Copy {
    /// The address of its entry.
    fn entry<const RULES: Rules>(self) -> usize;
}

macro_rules! arities {
    ($($($value:ident: $parameter:ident),*;)*) => {$(
        impl<F, R: Outcome, $($parameter: Argument),*> Function<($($parameter,)*)> for F
        where
            F: Copy + Fn(&mut Thread $(, $parameter)*) -> Java<R>,
        {
            fn entry<const RULES: Rules>(self) -> usize {
                unsafe extern "C" fn entry<F, R: Outcome, $($parameter: Argument,)* const RULES: Rules>(
                    env: *mut Thread,
                    $($value: $parameter::C,)*
                ) -> R::C
                where
                    F: Copy + Fn(&mut Thread $(, $parameter)*) -> Java<R>,
                {
                    const { assert!(size_of::<F>() == 0) };
                    // SAFETY: `F` has no bytes and is `Copy`, and a value of it was seen. The rest is JNI's contract.
                    unsafe {
                        enter_by::<R, RULES>(env, |thread| {
                            $(let $value = $parameter::take(thread, $value)?;)*
                            mem::zeroed::<F>()(thread $(, $value)*)
                        })
                    }
                }
                entry::<F, R, $($parameter,)* RULES> as *const () as usize
            }
        }
    )*};
}

arities! {
    ;
    a: A;
    a: A, b: B;
    a: A, b: B, c: C;
    a: A, b: B, c: C, d: D;
}
