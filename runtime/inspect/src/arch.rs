//! What depends on the processor.

/// Each register with its name.
#[cfg(target_arch = "x86_64")]
pub(crate) type Registers = [(&'static str, u64); 17];

/// The program counter, and every register.
#[cfg(target_arch = "x86_64")]
pub(crate) fn registers(context: &libc::ucontext_t) -> (usize, Registers) {
    const NAMES: [&str; 17] = [
        "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "RDI", "RSI", "RBP", "RBX", "RDX", "RAX", "RCX", "RSP",
        "RIP",
    ];
    let values = &context.uc_mcontext.gregs;
    (values[libc::REG_RIP as usize] as usize, std::array::from_fn(|index| (NAMES[index], values[index] as u64)))
}

/// Calls `function` with `argument` on the stack that ends at `top`. An unwinder can follow the call back.
///
/// # Safety
/// `top` is the aligned end of writable memory that serves nothing else.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn call_on_stack<T>(
    argument: &mut T,
    function: extern "C" fn(&mut T) -> !,
    top: usize,
) -> ! {
    std::arch::naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov rsp, rdx",
        "call rsi",
        "ud2",
        ".cfi_endproc",
    )
}

/// Starts to bring `address`, which may be any, into the cache.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch never faults.
    unsafe { _mm_prefetch(address as *const i8, _MM_HINT_T0) }
}
