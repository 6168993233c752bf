//! The registers of an interrupted thread.

/// Each register with its name.
#[cfg(target_arch = "x86_64")]
pub(super) type Registers = [(&'static str, u64); 17];

/// The program counter, and every register.
#[cfg(target_arch = "x86_64")]
pub(super) fn registers(context: &libc::ucontext_t) -> (usize, Registers) {
    const NAMES: [&str; 17] = [
        "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15", "RDI", "RSI", "RBP", "RBX", "RDX", "RAX", "RCX", "RSP",
        "RIP",
    ];
    let values = &context.uc_mcontext.gregs;
    (values[libc::REG_RIP as usize] as usize, std::array::from_fn(|index| (NAMES[index], values[index] as u64)))
}
