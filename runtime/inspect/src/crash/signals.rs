//! Catching the fatal signals, and dying of one.

use std::ffi::{CStr, c_int, c_void};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use nix::unistd::alarm;

use crate::arch::{self, Registers};

const FATAL: [Signal; 6] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGFPE, Signal::SIGTRAP, Signal::SIGABRT];
const REPORT_STACK: usize = 4 << 20;
/// The seconds that a report may take.
const PATIENCE: u32 = 30;

/// What the kernel says of a fatal signal.
pub(super) struct Fault {
    pub signal: c_int,
    /// Why it was sent. Zero or less means that a process sent it.
    pub code: c_int,
    /// The address that was accessed, or else the process that sent it.
    pub source: usize,
    pub pc: usize,
    pub registers: Registers,
}

fn handle_with(signal: Signal, handler: SigHandler) {
    // A fault in the handler must reach it again.
    let action = SigAction::new(handler, SaFlags::SA_ONSTACK | SaFlags::SA_NODEFER, SigSet::empty());
    // SAFETY: the handler never returns to the code that it interrupts, and guards against its own faults and hangs.
    let _ = unsafe { sigaction(signal, &action) };
}

pub(super) fn install() {
    FATAL.into_iter().for_each(|signal| handle_with(signal, SigHandler::SigAction(on_signal)));
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both structures, and the code says which field of the union is set.
    let (code, source, (pc, registers)) = unsafe {
        let info = &*info;
        let source = if info.si_code > 0 { info.si_addr() as usize } else { info.si_pid() as usize };
        (info.si_code, source, arch::registers(&*context.cast()))
    };
    let mut fault = Some(Fault { signal, code, source, pc, registers });
    // A signal stack has only a few KiB to spare. This one is never unmapped, since nothing returns.
    match memmap2::MmapMut::map_anon(REPORT_STACK) {
        // SAFETY: the memory is fresh, and ends on a page.
        Ok(mut stack) => unsafe { arch::call_on_stack(&mut fault, report, stack.as_mut_ptr_range().end as usize) },
        Err(_) => report(&mut fault),
    }
}

extern "C" fn report(fault: &mut Option<Fault>) -> ! {
    let (signal, pc) = fault.as_ref().map_or((0, 0), |fault| (fault.signal, fault.pc));
    let name = Signal::try_from(signal).map_or("signal", Signal::as_str);
    super::report(fault.take(), || format!("{name} ({signal:#x}) at pc={pc:#018x}"))
}

pub(super) fn start_watchdog() {
    handle_with(Signal::SIGALRM, SigHandler::SigDfl);
    alarm::set(PATIENCE);
}

pub(super) fn stop_watchdog() {
    alarm::cancel();
}

/// Aborts, as HotSpot does after a report.
pub(super) fn die() -> ! {
    handle_with(Signal::SIGABRT, SigHandler::SigDfl);
    std::process::abort()
}

/// The library that `pc` is in, its offset there, and the exported function before it.
pub(super) fn describe_code(pc: usize) -> String {
    // SAFETY: zeroes are a valid `Dl_info`, whose strings are null or last as long as their library.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(pc as *const c_void, &mut info) == 0 || info.dli_fname.is_null() {
            return format!("?  {pc:#018x}");
        }
        let path = CStr::from_ptr(info.dli_fname).to_string_lossy();
        let mut own: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(describe_code as *const c_void, &mut own);
        let (kind, file) =
            (if own.dli_fbase == info.dli_fbase { 'V' } else { 'C' }, path.rsplit('/').next().unwrap_or_default());
        let symbol = (!info.dli_sname.is_null()).then(|| {
            format!("  {}+{:#x}", CStr::from_ptr(info.dli_sname).to_string_lossy(), pc - info.dli_saddr as usize)
        });
        format!("{kind}  [{file}+{:#x}]{}", pc - info.dli_fbase as usize, symbol.unwrap_or_default())
    }
}
