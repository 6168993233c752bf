//! What the C library's allocator holds.

use super::{Scale, maps};
use crate::text::{Answer, reason};

/// The bytes that `malloc` has handed out, and the free bytes that it keeps. glibc tells from version 2.33 on.
pub(super) fn usage() -> Option<[usize; 2]> {
    // SAFETY: the name is a C string, and a function of that name has this signature.
    let function: Option<extern "C" fn() -> libc::mallinfo2> =
        unsafe { std::mem::transmute(libc::dlsym(libc::RTLD_DEFAULT, c"mallinfo2".as_ptr())) };
    function.map(|function| function()).map(|info| [info.uordblks + info.hblkhd, info.fordblks])
}

/// Gives free pages back to the kernel, and says what that has gained.
pub(crate) fn trim() -> Answer {
    let size = || {
        let pieces = maps::pieces().map_err(|error| reason(&error))?;
        Ok::<_, String>(Scale::KB.show(pieces.iter().map(|piece| piece.figures.resident + piece.figures.swapped).sum()))
    };
    let before = size()?;
    // SAFETY: it touches only free memory.
    unsafe { libc::malloc_trim(0) };
    Ok(format!("Trim native heap: RSS+Swap: {before}->{}\n", size()?))
}
