//! The limit on open files.

use std::io;
use std::os::fd::AsFd;

/// With fewer descriptors to spare, the class library fails as it starts, in ways that do not name the cause.
const NEEDED: usize = 12;

/// Raises the limit to the hard one, as Java programs count on, and refuses one that is still too low.
pub(super) fn prepare() -> Result<(), String> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: both calls get a valid structure.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            libc::setrlimit(libc::RLIMIT_NOFILE, &libc::rlimit { rlim_cur: limit.rlim_max, ..limit });
        }
    }
    let spare: io::Result<Vec<_>> = (0..NEEDED).map(|_| io::stderr().as_fd().try_clone_to_owned()).collect();
    match spare {
        Err(error) if error.raw_os_error() == Some(libc::EMFILE) => Err(format!(
            "too few file descriptors: starting takes {NEEDED} besides those that are open, and the limit is {} (ulimit -n)",
            limit.rlim_max
        )),
        _ => Ok(()),
    }
}
