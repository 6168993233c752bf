//! Looking into the VM in the ways that HotSpot's users and tools know: logs, heap dumps, thread dumps, counters,
//! diagnostic commands and crash reports. On the same views it builds explanations in plain words.
//!
//! Start at [`install`]. This crate only reads the VM, and needs no room in the Java heap to do so. It collects only when
//! a command asks for a collection or for live objects.

mod arch;
pub mod attach;
mod beans;
mod code_cache;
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
mod options;
mod page;
mod process_state;
mod report;
mod shell;
mod step;
mod temporary;
mod text;
mod threads;
mod watch;

use tenure_jdk::Observer;
use tenure_vm::{Handle, NativeTable, Shortage, Thread, vm};

use self::options::{OPTIONS, options};

pub use self::explain::explain_hangs;
pub use self::log::LegacyGcLog;
pub use self::options::Options;
pub use self::report::report_to;
pub use self::step::{StepOptions, step_with, stepper};
pub use self::text::Plain;
pub use self::watch::watch_on;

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
            counters::start(attach::clear_stale);
        }
    }

    fn quit_signal(&self, thread: &mut Thread) {
        if !attach::answer_trigger() {
            threads::print_dump(thread);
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
        counters::remove();
        attach::remove();
        log::finish();
        crash::yield_to_report();
    }

    fn natives(&self) -> NativeTable {
        beans::NATIVES
    }
}
