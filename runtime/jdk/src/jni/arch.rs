//! What depends on the processor: the System V calling convention of x86-64.

use std::arch::naked_asm;

use tenure_classfile::Kind;

#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
compile_error!("JNI is implemented for Linux on x86-64");

const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;
/// The words of a call are the integer registers, then the floating-point registers, then the stack.
pub const REGISTER_WORDS: usize = INTEGER_REGISTERS + FLOAT_REGISTERS;

fn is_float(kind: Kind) -> bool {
    matches!(kind, Kind::Float | Kind::Double)
}

/// Assigns the arguments of a call, in order, to its words.
#[derive(Default)]
pub struct Assignment {
    integers: usize,
    floats: usize,
    /// How many words go on the stack.
    pub stack_words: usize,
}

impl Assignment {
    /// The index of the next argument's word.
    pub fn next(&mut self, kind: Kind) -> usize {
        let (first, used) = match is_float(kind) {
            false if self.integers < INTEGER_REGISTERS => (0, &mut self.integers),
            true if self.floats < FLOAT_REGISTERS => (INTEGER_REGISTERS, &mut self.floats),
            _ => (REGISTER_WORDS, &mut self.stack_words),
        };
        *used += 1;
        first + *used - 1
    }
}

/// Both of the registers in which a result can come back.
#[repr(C)]
pub struct Returned {
    pub integer: u64,
    pub float: f64,
}

/// Calls `function` with the arguments in `words`.
///
/// # Safety
/// `words` points to `REGISTER_WORDS + stack_words` words, laid out by an [`Assignment`] for the function's signature.
#[unsafe(naked)]
pub unsafe extern "C" fn call(function: usize, words: *const u64, stack_words: usize) -> Returned {
    naked_asm!(
        ".cfi_startproc",
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "mov r11, rdi",
        "mov r10, rsi",
        "test rdx, rdx",
        "jz 3f",
        // An odd number of words needs padding, to leave the stack 16-aligned.
        "test dl, 1",
        "jz 2f",
        "push rax",
        "2: push qword ptr [r10 + 8 * rdx + {last_register}]",
        "dec rdx",
        "jnz 2b",
        "3: mov rdi, [r10]",
        "mov rsi, [r10 + 8]",
        "mov rdx, [r10 + 16]",
        "mov rcx, [r10 + 24]",
        "mov r8, [r10 + 32]",
        "mov r9, [r10 + 40]",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movsd xmm\\n, qword ptr [r10 + 48 + 8 * \\n]",
        ".endr",
        "call r11",
        "leave",
        ".cfi_def_cfa rsp, 8",
        "ret",
        ".cfi_endproc",
        last_register = const 8 * (REGISTER_WORDS - 1),
    )
}

/// What a C `va_list` points to.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct VaList {
    integer_offset: u32,
    float_offset: u32,
    stack: *const u64,
    registers: *const u8,
}

impl VaList {
    /// The bits of the next argument. A `float` has been promoted to a `double`.
    ///
    /// # Safety
    /// There is one, of this kind.
    pub unsafe fn next(&mut self, kind: Kind) -> u64 {
        let (offset, end, step) = match is_float(kind) {
            false => (&mut self.integer_offset, 8 * INTEGER_REGISTERS, 8),
            true => (&mut self.float_offset, 8 * INTEGER_REGISTERS + 16 * FLOAT_REGISTERS, 16),
        };
        // SAFETY: the argument is in the next saved register of its class if one is left, and otherwise on the stack.
        unsafe {
            if (*offset as usize) < end {
                *offset += step;
                self.registers.add((*offset - step) as usize).cast::<u64>().read()
            } else {
                self.stack = self.stack.add(1);
                self.stack.sub(1).read()
            }
        }
    }
}

/// The body of a C-variadic function, which stable Rust cannot define itself.
pub trait Variadic {
    /// What it returns, in a register.
    type Result;

    /// # Safety
    /// `arguments` has all of the function's arguments, the named ones too.
    unsafe extern "C" fn body(arguments: &mut VaList) -> Self::Result;
}

/// The C-variadic function whose body is `V`'s.
///
/// # Safety
/// Only C code calls it, with the arguments that `V` expects.
#[unsafe(naked)]
pub unsafe extern "C" fn variadic<V: Variadic>() {
    naked_asm!(
        ".cfi_startproc",
        // 176 bytes of saved registers, then the `VaList`.
        "sub rsp, 200",
        ".cfi_def_cfa_offset 208",
        "mov [rsp], rdi",
        "mov [rsp + 8], rsi",
        "mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx",
        "mov [rsp + 32], r8",
        "mov [rsp + 40], r9",
        ".irp n, 0, 1, 2, 3, 4, 5, 6, 7",
        "movsd qword ptr [rsp + 48 + 16 * \\n], xmm\\n",
        ".endr",
        "mov dword ptr [rsp + 176], 0",
        "mov dword ptr [rsp + 180], 48",
        "lea rax, [rsp + 208]",
        "mov [rsp + 184], rax",
        "mov [rsp + 192], rsp",
        "lea rdi, [rsp + 176]",
        "call {body}",
        "add rsp, 200",
        ".cfi_def_cfa_offset 8",
        "ret",
        ".cfi_endproc",
        body = sym V::body,
    )
}
