//! The stubs between compiled code and Rust, for x86-64.
//!
//! `r15` holds the thread. A call passes the method in `rdi`, and arguments in `rsi`, `rdx`, `rcx`, `r8` and `r9`.

use std::arch::naked_asm;

use super::layout::{ARGUMENTS, MUTATOR, STORE_LOG};
use super::runtime::{self, Resume};
use crate::Thread;

/// How many arguments travel in registers.
pub const REGISTER_ARGUMENTS: usize = 5;

/// Calls compiled code with `first`, and then the arguments that are in the thread.
///
/// # Safety
/// `entry` is code that takes those, and the thread is running.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn enter(thread: *mut Thread, entry: usize, first: usize) -> u64 {
    naked_asm!(
        "push rbp", "mov rbp, rsp", "push rbx", "push r12", "push r13", "push r14", "push r15", "push rax",
        "mov r15, rdi", "mov rax, rsi", "mov rdi, rdx",
        "mov rsi, [r15 + {arguments}]",
        "mov rdx, [r15 + {arguments} + 8]",
        "mov rcx, [r15 + {arguments} + 16]",
        "mov r8, [r15 + {arguments} + 24]",
        "mov r9, [r15 + {arguments} + 32]",
        "call rax",
        "pop rcx", "pop r15", "pop r14", "pop r13", "pop r12", "pop rbx", "pop rbp", "ret",
        arguments = const ARGUMENTS,
    )
}

/// Goes on as the [`Resume`] in `rax` and `rdx` says.
#[unsafe(naked)]
unsafe extern "C" fn resume() {
    naked_asm!(
        "2:",
        "mov rbp, rdx", "and rbp, -2", "mov rsp, rbp",
        "test dl, {interpret}", "jnz 3f",
        "pop rbp", "ret",
        "3:",
        "mov rdi, r15", "mov rsi, rbp", "mov rdx, rax", "call {finish}", "jmp 2b",
        interpret = const Resume::INTERPRET,
        finish = sym runtime::finish_in_interpreter,
    )
}

/// Defines a stub that calls `$routine(thread, exit, rdi, rsi)` and keeps no register.
macro_rules! clobbering {
    ($($name:ident => $routine:path $(, $before:literal)*;)*) => {$(
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            naked_asm!(
                "push rbp", "mov rbp, rsp", $($before,)*
                "mov rcx, rsi", "mov rdx, rdi", "mov rsi, rbp", "mov rdi, r15",
                "call {routine}", "jmp {resume}", "/* {arguments} */",
                routine = sym $routine,
                resume = sym resume,
                arguments = const ARGUMENTS,
            )
        }
    )*};
}

clobbering! {
    interpret => runtime::interpret,
        "mov [r15 + {arguments}], rsi",
        "mov [r15 + {arguments} + 8], rdx",
        "mov [r15 + {arguments} + 16], rcx",
        "mov [r15 + {arguments} + 24], r8",
        "mov [r15 + {arguments} + 32], r9";
    exit => runtime::exit, "xor edi, edi";
    exit_hoisted => runtime::exit, "mov edi, 1";
    throw => runtime::throw;
    new_multi_array => runtime::new_multi_array;
    returned_to_doomed => runtime::returned_to_doomed, "mov rdi, rax";
}

/// Where a callee returns to in place of a doomed frame.
pub(super) fn doomed_return() -> usize {
    /// Puts the return address back as it was, so that the stub looks like the callee.
    #[unsafe(naked)]
    unsafe extern "C" fn landing() {
        naked_asm!("2:", "lea rcx, [rip + 2b]", "push rcx", "jmp {}", sym returned_to_doomed)
    }
    landing as *const () as usize
}

/// Saves, or restores, the registers that C code may change, in the 336 bytes above `rsp`.
#[rustfmt::skip]
macro_rules! volatile_registers {
    (save) => { concat!(
        ".set at, 0\n .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov [rsp + 256 + at], \\r\n .set at, at + 8\n .endr\n",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n movups [rsp + 16 * \\n], xmm\\n\n .endr\n",
    ) };
    (restore) => { concat!(
        ".set at, 0\n .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov \\r, [rsp + 256 + at]\n .set at, at + 8\n .endr\n",
        ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n movups xmm\\n, [rsp + 16 * \\n]\n .endr\n",
    ) };
}

/// Defines a stub that calls `$routine(thread, exit, rdi, rsi, rdx)` and keeps every register, if it returns to its caller.
macro_rules! preserving {
    ($($name:ident => $routine:path;)*) => {$(
        #[unsafe(naked)]
        pub(super) unsafe extern "C" fn $name() {
            naked_asm!(
                "push rbp", "mov rbp, rsp", "sub rsp, 336", volatile_registers!(save),
                "mov r8, rdx", "mov rcx, rsi", "mov rdx, rdi", "mov rsi, rbp", "mov rdi, r15",
                "call {routine}", "cmp rdx, rbp", "jne {resume}",
                volatile_registers!(restore), "leave", "ret",
                routine = sym $routine,
                resume = sym resume,
            )
        }
    )*};
}

preserving! {
    poll => runtime::poll;
    check_entry => runtime::check_entry;
    new => runtime::new;
    new_array => runtime::new_array;
    lock => runtime::lock;
    unlock => runtime::unlock;
}

/// Logs the old, unmarked slot at `rdi`, which has been given a young reference. It keeps every register.
#[unsafe(naked)]
pub(super) unsafe extern "C" fn remember() {
    naked_asm!(
        "push rax", "push rcx",
        "mov rax, [r15 + {log}]", "mov rcx, [rax]", "cmp rcx, {capacity}", "je 2f",
        "inc rcx", "mov [rax + rcx * 8], rdi", "mov [rax], rcx",
        "pop rcx", "pop rax", "ret",
        "2:",
        "pop rcx", "pop rax",
        "push rbp", "mov rbp, rsp", "sub rsp, 336", volatile_registers!(save),
        "mov rsi, rdi", "lea rdi, [r15 + {mutator}]", "call {remember}",
        volatile_registers!(restore), "leave", "ret",
        log = const STORE_LOG,
        capacity = const tenure_gc::jit::LOG_CAPACITY,
        mutator = const MUTATOR,
        remember = sym tenure_gc::Mutator::remember,
    )
}
