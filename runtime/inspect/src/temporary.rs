//! The temporary folder, where the JDK's tools find a process by its files.

/// Where the JDK's tools look, whatever `TMPDIR` and `java.io.tmpdir` say.
pub(crate) const TEMPORARY: &str = "/tmp";

/// Whether there is no process of this number.
pub(crate) fn is_dead(pid: i32) -> bool {
    pid > 0 && nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), None) == Err(nix::errno::Errno::ESRCH)
}
