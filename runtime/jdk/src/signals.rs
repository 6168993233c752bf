//! Signals. The handler writes the number to a pipe, and the thread "Signal Dispatcher" passes it on to Java code.

use std::ffi::{CStr, c_char, c_int};
use std::io::{self, PipeReader, Read};
use std::os::fd::IntoRawFd;
use std::sync::OnceLock;
use std::{mem, ptr};

use libc::{SIG_ERR, SIG_IGN, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGPIPE, SIGQUIT, SIGSEGV, SIGTERM, SIGXFSZ};
use tenure_vm::{KnownMethod, Thread};

use crate::observer::observer;
use crate::{process, settings};

/// How `jdk.internal.misc.Signal` asks for a signal to be dispatched to Java.
const TO_JAVA: usize = 2;
const SHUTDOWN_SIGNALS: [c_int; 3] = [SIGHUP, SIGINT, SIGTERM];

static WRITE_END: OnceLock<c_int> = OnceLock::new();

extern "C" fn enqueue(signal: c_int) {
    // SAFETY: `write` may be called in a handler, and `errno` is left as it was. A full pipe drops the signal.
    unsafe {
        let errno = *libc::__errno_location();
        WRITE_END.get().inspect(|&&pipe| _ = libc::write(pipe, [signal as u8].as_ptr().cast(), 1));
        *libc::__errno_location() = errno;
    }
}

/// Unlike `SIG_IGN`, this is not inherited by child processes.
extern "C" fn discard(_: c_int) {}

/// Installs `handler`, if there is one, and returns the previous one or `SIG_ERR`.
///
/// # Safety
/// `handler` is `SIG_DFL`, `SIG_IGN` or a function that can be a handler.
unsafe fn exchange(signal: c_int, handler: Option<usize>) -> usize {
    // SAFETY: zeroes are a valid action with an empty mask. The rest is the caller's promise.
    unsafe {
        let (mut new, mut old): (libc::sigaction, libc::sigaction) = mem::zeroed();
        (new.sa_sigaction, new.sa_flags) = (handler.unwrap_or_default(), libc::SA_RESTART);
        let failed = libc::sigaction(signal, handler.map_or(ptr::null(), |_| &raw const new), &mut old) != 0;
        if failed { SIG_ERR } else { old.sa_sigaction }
    }
}

/// Sets up the process's signals, before there is a second thread. Signals wait in the pipe until [`dispatch`] runs.
pub(crate) fn prepare() -> io::Result<PipeReader> {
    let (reader, writer) = io::pipe()?;
    let writer = *WRITE_END.get_or_init(|| writer.into_raw_fd());
    // SAFETY: the descriptor is open, the set is initialised before its use, and both functions can be handlers.
    unsafe {
        libc::fcntl(writer, libc::F_SETFL, libc::O_NONBLOCK);
        for signal in [SIGPIPE, SIGXFSZ] {
            exchange(signal, Some(discard as *const () as usize));
        }
        if !settings().reduce_signal_usage {
            exchange(SIGQUIT, Some(enqueue as *const () as usize));
            let mut wanted = mem::zeroed();
            libc::sigemptyset(&mut wanted);
            SHUTDOWN_SIGNALS.iter().chain(&[SIGQUIT]).for_each(|&signal| _ = libc::sigaddset(&mut wanted, signal));
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &wanted, ptr::null_mut());
        }
    }
    Ok(reader)
}

/// The body of the dispatcher thread.
pub(crate) fn dispatch(thread: &mut Thread, mut pipe: PipeReader) {
    static DISPATCH: KnownMethod = KnownMethod::new("jdk/internal/misc/Signal", "dispatch", "(I)V");
    let mut number = [0];
    while thread.blocking(|| pipe.read_exact(&mut number)).is_ok() {
        thread.scope(|thread| match c_int::from(number[0]) {
            SIGQUIT => observer().quit_signal(thread),
            signal => {
                if let Err(throw) = thread.invoke(&DISPATCH, &[signal.into()]) {
                    let exception = thread.catch(throw);
                    let class = thread.class_of(exception);
                    process::complain(format_args!("tenure: {class} occurred dispatching signal {signal}\n"));
                }
            }
        });
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_RegisterSignal(signal: c_int, handler: usize) -> usize {
    let ours = enqueue as *const () as usize;
    let starts_shutdown = SHUTDOWN_SIGNALS.contains(&signal);
    if [SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGQUIT].contains(&signal) || starts_shutdown && settings().reduce_signal_usage
    {
        return SIG_ERR;
    }
    // SAFETY: the class library passes `SIG_DFL`, `SIG_IGN`, `TO_JAVA`, or a handler that this function once returned.
    unsafe {
        // Whoever started the process, such as `nohup`, meant it to outlive this signal.
        if starts_shutdown && exchange(signal, None) == SIG_IGN {
            return SIG_IGN;
        }
        let previous = exchange(signal, Some(if handler == TO_JAVA { ours } else { handler }));
        if previous == ours { TO_JAVA } else { previous }
    }
}

/// Returns false for a signal that would not reach its handler.
#[unsafe(no_mangle)]
extern "C" fn JVM_RaiseSignal(signal: c_int) -> bool {
    // SAFETY: neither call has preconditions.
    unsafe {
        let unheard = settings().reduce_signal_usage || exchange(signal, None) == SIG_IGN;
        !(unheard && SHUTDOWN_SIGNALS.contains(&signal)) && libc::raise(signal) == 0
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn JVM_FindSignal(name: *const c_char) -> c_int {
    macro_rules! numbers {
        ($($signal:ident)*) => { [$((stringify!($signal), libc::$signal)),*] };
    }
    let numbers = numbers!(
        SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGIOT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2 SIGPIPE SIGALRM
        SIGTERM SIGSTKFLT SIGCHLD SIGCONT SIGSTOP SIGTSTP SIGTTIN SIGTTOU SIGURG SIGXCPU SIGXFSZ SIGVTALRM SIGPROF
        SIGWINCH SIGIO SIGPOLL SIGPWR SIGSYS
    );
    // SAFETY: libjava passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    numbers.iter().find(|(known, _)| known.as_bytes()["SIG".len()..] == *name).map_or(-1, |&(_, number)| number)
}
