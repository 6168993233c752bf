//! What the kernel says of this process's threads.

use std::fs;

/// Where a thread is asleep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asleep {
    /// In a call such as `read`, `accept` or `waitpid`.
    InCall,
    /// On a lock or a condition, which may be one of the VM's own and brief, or the kernel does not say.
    OnFutex,
}

/// The kernel's id of the calling thread.
pub(crate) fn own_id() -> i32 {
    // SAFETY: it has no preconditions.
    unsafe { libc::gettid() }
}

/// Where the thread of this id is asleep, if it is. Waiting for the disk or for a processor does not count.
pub(crate) fn asleep(id: i32) -> Option<Asleep> {
    let read = |file| fs::read(format!("/proc/self/task/{id}/{file}")).ok();
    // The state follows the name, which is in brackets and may hold anything.
    read("stat")?.rsplit(|&byte| byte == b')').next().filter(|rest| rest.starts_with(b" S"))?;
    let call = read("syscall").unwrap_or_default();
    match String::from_utf8_lossy(&call).split_whitespace().next().map(str::parse::<libc::c_long>) {
        Some(Ok(libc::SYS_futex)) | None => Some(Asleep::OnFutex),
        Some(Ok(0..)) => Some(Asleep::InCall),
        Some(_) => None,
    }
}
