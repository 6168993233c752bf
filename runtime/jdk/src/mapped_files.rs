//! Surviving the SIGBUS of an access to a mapped file that has been truncated, or whose disk is full.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::{mem, ptr};

use tenure_vm::Thread;

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// What had been installed before, which gets every other SIGBUS.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

pub(crate) fn catch_faults() {
    // SAFETY: zeroes are a valid action with an empty mask, and the handler has the form that `SA_SIGINFO` asks for.
    unsafe {
        let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
        libc::sigaction(libc::SIGBUS, ptr::null(), &mut previous);
        PREVIOUS.get_or_init(|| previous);
        ours.sa_sigaction = on_bus_error as Handler as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(libc::SIGBUS, &ours, ptr::null_mut());
    }
}

extern "C" fn on_bus_error(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes both structures. The thread is this one's own, and only its atomics are used. The previous
    // action's flags say what form its handler has.
    unsafe {
        let thread = Thread::current().as_ref().filter(|_| (*info).si_code == libc::BUS_ADRERR);
        if thread.is_some_and(|thread| skip_instruction(&mut *context.cast(), |pc| thread.absorb_fault(pc))) {
            return;
        }
        match PREVIOUS.get().filter(|previous| previous.sa_flags & libc::SA_SIGINFO != 0) {
            Some(previous) => mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context),
            None => libc::abort(),
        }
    }
}

/// Moves `context` past the instruction that has faulted, if it can and `may_skip` its address.
///
/// # Safety
/// `context` is that of a fault on this thread.
#[cfg(target_arch = "x86_64")]
unsafe fn skip_instruction(context: &mut libc::ucontext_t, may_skip: impl FnOnce(usize) -> bool) -> bool {
    const LONGEST_INSTRUCTION: usize = 15;
    let pc = &mut context.uc_mcontext.gregs[libc::REG_RIP as usize];
    if !may_skip(*pc as usize) {
        return false;
    }
    // SAFETY: the decoder gets one more byte only while the instruction is incomplete, and all of that has been fetched.
    let bytes = |length| unsafe { std::slice::from_raw_parts(*pc as *const u8, length) };
    let decoder = yaxpeax_x86::long_mode::InstDecoder::default();
    let length = (1..=LONGEST_INSTRUCTION).find(|&length| decoder.decode_slice(bytes(length)).is_ok());
    length.inspect(|&length| *pc += length as i64).is_some()
}
