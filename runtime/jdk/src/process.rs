//! What the VM itself prints, and how the process ends.

use std::fmt::Display;
use std::io::{self, Write};

use parking_lot::Mutex;
use tenure_vm::{Frame, KnownMethod, Thread, Throw};

use crate::observer::OBSERVER;

/// Prints on standard output, where HotSpot prints its own messages. A reader that has gone away is no error.
pub fn print(text: impl Display) {
    let mut output = io::stdout().lock();
    let _ = output.write_all(text.to_string().as_bytes()).and_then(|()| output.flush());
}

/// Prints on standard error.
pub fn complain(text: impl Display) {
    let _ = io::stderr().write_all(text.to_string().as_bytes());
}

/// Frames as a stack trace has them, without running any Java code.
pub(crate) fn stack_text(frames: impl Iterator<Item = Frame>) -> String {
    frames.filter(|frame| !frame.method.is_hidden()).map(|frame| format!("\tat {frame}\n")).collect()
}

/// Takes the pending exception, and gives it with its frames and causes. No Java code runs.
pub(crate) fn failure_text(thread: &mut Thread, throw: Throw) -> String {
    let first = thread.catch(throw);
    let describe = |exception| {
        let frames = thread.backtrace(exception).frames;
        format!("{}\n{}", thread.exception_text(exception), stack_text(frames.into_iter()))
    };
    Vec::from_iter(thread.with_causes(first).map(describe)).join("Caused by: ").trim_end().to_owned()
}

/// Takes the pending exception and prints it on standard error, past any handler.
pub(crate) fn describe_exception(thread: &mut Thread, throw: Throw) {
    static PRINT: KnownMethod = KnownMethod::new("java/lang/Throwable", "printStackTrace", "()V");
    let exception = thread.catch(throw);
    complain(format_args!("Exception in thread \"{}\" ", thread.name()));
    if let Err(throw) = thread.invoke(&PRINT, &[exception.into()]) {
        thread.discard(throw);
        complain(format_args!(". Uncaught exception of type {}.\n", thread.class_of(exception)));
    }
}

static PARTING_HINT: Mutex<Option<String>> = Mutex::new(None);

/// Runs `work`, and prints `hint` if the process ends meanwhile.
pub(crate) fn with_parting_hint<R>(hint: Option<&str>, work: impl FnOnce() -> R) -> R {
    *PARTING_HINT.lock() = hint.map(str::to_owned);
    let outcome = work();
    *PARTING_HINT.lock() = None;
    outcome
}

/// Ends the process. C's exit handlers run and its streams are flushed, so the thread should not be running Java.
pub fn halt(code: i32) -> ! {
    if let Some(hint) = PARTING_HINT.lock().take() {
        complain(format_args!("tenure: {hint}\n"));
    }
    OBSERVER.get().inspect(|observer| observer.exiting());
    tenure_vm::schedule::scheduler().inspect(|scheduler| scheduler.exiting(code));
    std::process::exit(code)
}

/// Aborts for a reason that has been printed, and so needs no crash report.
pub(crate) fn abort() -> ! {
    OBSERVER.get().inspect(|observer| observer.exiting());
    // SAFETY: any signal may have its default action.
    unsafe { libc::signal(libc::SIGABRT, libc::SIG_DFL) };
    std::process::abort()
}

/// Ends the process because the VM could not be started.
pub(crate) fn abort_boot(cause: impl Display) -> ! {
    print(format_args!("Error occurred during initialization of VM\n{cause}\n"));
    halt(1)
}
