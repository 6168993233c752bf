//! What the kernel says of this process's threads and children.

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

/// Kills a process, or with a negative id a group.
pub(crate) fn kill(id: i32) {
    // SAFETY: it has no preconditions.
    unsafe { libc::kill(id, libc::SIGKILL) };
}

/// A field of a `stat` file, counted from the end of the name, which is in brackets and may hold anything.
fn status_field(stat: &[u8], index: usize) -> Option<&str> {
    str::from_utf8(stat.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace().nth(index)
}

/// This process's children, theirs and so on, without those in `except` and what descends from them.
pub(crate) fn descendants(except: &[i32]) -> Vec<i32> {
    let with_parent = |entry: fs::DirEntry| -> Option<(i32, i32)> {
        let id = entry.file_name().to_str()?.parse().ok().filter(|id| !except.contains(id))?;
        Some((id, status_field(&fs::read(entry.path().join("stat")).ok()?, 1)?.parse().ok()?))
    };
    let mut others = Vec::from_iter(fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(with_parent));
    let mut family = vec![std::process::id() as i32];
    while let Some(at) = others.iter().position(|(_, parent)| family.contains(parent)) {
        family.push(others.swap_remove(at).0);
    }
    family.split_off(1)
}

/// Where the thread of this id is asleep, if it is. Waiting for the disk or for a processor does not count.
pub(crate) fn asleep(id: i32) -> Option<Asleep> {
    let read = |file| fs::read(format!("/proc/self/task/{id}/{file}")).ok();
    status_field(&read("stat")?, 0).filter(|&state| state == "S")?;
    let call = read("syscall").unwrap_or_default();
    match String::from_utf8_lossy(&call).split_whitespace().next().map(str::parse::<libc::c_long>) {
        Some(Ok(libc::SYS_futex)) | None => Some(Asleep::OnFutex),
        Some(Ok(0..)) => Some(Asleep::InCall),
        Some(_) => None,
    }
}
