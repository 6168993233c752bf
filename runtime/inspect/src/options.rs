//! How the diagnostics are set up.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use tenure_threads::ThreadOptions;

pub(crate) static OPTIONS: OnceLock<Options> = OnceLock::new();

/// The flags of the diagnostics, other than those of [logs](crate::log::configure).
#[derive(Clone, Debug)]
pub struct Options {
    /// `-XX:+HeapDumpOnOutOfMemoryError`.
    pub heap_dump_on_out_of_memory: bool,
    /// `-XX:HeapDumpPath`, or empty.
    pub heap_dump_path: PathBuf,
    /// Each `-XX:OnOutOfMemoryError`.
    pub on_out_of_memory: Vec<OsString>,
    /// `-XX:+ExitOnOutOfMemoryError`.
    pub exit_on_out_of_memory: bool,
    /// `-XX:+CrashOnOutOfMemoryError`.
    pub crash_on_out_of_memory: bool,
    /// `-XX:+ExplainErrors`.
    pub explain_errors: bool,
    /// `-XX:ErrorFile`, or empty.
    pub error_file: PathBuf,
    /// Each `-XX:OnError`.
    pub on_error: Vec<OsString>,
    /// Whether tools may attach.
    pub attach: bool,
    /// Whether to listen for them without waiting for a signal.
    pub listen_at_once: bool,
    /// Whether to keep the file of counters.
    pub counters: bool,
}

pub(crate) fn options() -> &'static Options {
    OPTIONS.get().expect("the diagnostics are installed before the launch")
}

/// How this crate's own threads are started.
pub(crate) const THREAD: ThreadOptions = ThreadOptions { stack_size: tenure_alloc::Bytes::mib(1), daemon: true };
