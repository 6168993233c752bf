//! Looking into the VM in the ways that HotSpot's users and tools know: logs, heap dumps, thread dumps, counters,
//! diagnostic commands and crash reports. On the same views it builds explanations in plain words.
//!
//! Start at [`install`]. This crate only reads the VM, and needs no room in the Java heap to do so. It collects only when
//! a command asks for a collection or for live objects.

mod arch;
pub mod attach;
mod beans;
mod commands;
mod counters;
mod crash;
mod exhaustion;
mod explain;
mod graph;
mod heap;
mod history;
mod hprof;
mod identity;
pub mod log;
mod native_memory;
mod page;
mod report;
mod shell;
mod step;
mod text;
mod threads;
mod watch;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use tenure_jdk::Observer;
use tenure_threads::ThreadOptions;
use tenure_vm::{Handle, NativeTable, Shortage, Thread, vm};

pub use self::explain::explain_hangs;
pub use self::log::LegacyGcLog;
pub use self::report::report_to;
pub use self::step::{StepOptions, step_with, stepper};
pub use self::text::Plain;
pub use self::watch::watch_on;

/// How this crate's own threads are started.
const THREAD: ThreadOptions = ThreadOptions { stack_size: tenure_alloc::Bytes::mib(1), daemon: true };

static OPTIONS: OnceLock<Options> = OnceLock::new();

/// What the flags ask of the diagnostics, other than [logs](log::configure).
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

fn options() -> &'static Options {
    OPTIONS.get().expect("the diagnostics are installed before the launch")
}

/// Sets up the diagnostics of this process, and returns what [`tenure_jdk::launch`] is to tell of the VM's life.
pub fn install(options: Options) -> &'static dyn Observer {
    OPTIONS.get_or_init(|| options);
    log::subscribe();
    &Inspector
}

struct Inspector;

impl Observer for Inspector {
    fn vm_created(&self) {
        crash::install();
        history::begin();
        log::heap_created();
        vm().heap().add_listener(|record| {
            history::remember(record);
            log::collection_ended(record);
        });
        attach::prepare();
        report::start();
        watch::start();
        if options().counters {
            counters::start();
        }
    }

    fn quit_signal(&self, thread: &mut Thread) {
        if !attach::answer_trigger() {
            print_dump(thread);
        }
    }

    fn out_of_memory(&self, thread: &mut Thread, shortage: Shortage) {
        explain::errors::out_of_memory(thread, shortage);
        exhaustion::respond(thread, shortage);
    }

    fn constructing_out_of_memory(&self, thread: &mut Thread) {
        explain::errors::constructing(thread);
    }

    fn uncaught(&self, thread: &mut Thread, exception: Handle) {
        explain::errors::uncaught(thread, exception);
    }

    fn exiting(&self) {
        report::finish();
        step::finish();
        remove_files();
        log::finish();
        crash::yield_to_report();
    }

    fn natives(&self) -> NativeTable {
        beans::NATIVES
    }
}

/// Prints the threads and the heap's spaces on standard output.
fn print_dump(thread: &mut Thread) {
    let dump = format!("{}Heap\n{}\n", threads::dump(thread, threads::Style::default()), heap::summary());
    thread.blocking(|| tenure_jdk::print(dump));
}

/// Takes this process's files out of the temporary folder.
fn remove_files() {
    counters::remove();
    attach::remove();
}
