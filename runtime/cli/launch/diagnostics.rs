//! From the flags to the logs, dumps and reports that they ask for.

use tenure_inspect::{LegacyGcLog, log};

use crate::flags::{FlagError, Options};
use crate::text::restore;

/// Opens the logs.
pub fn open_logs(options: &Options) -> Result<(), FlagError> {
    let refuse = |flag: String, cause| {
        log::report_error(cause);
        FlagError::Invalid(format!("Invalid -Xlog option '{flag}', see error log for details."))
    };
    for what in &options.logs {
        log::configure(&restore(what)).map_err(|cause| refuse(format!("-Xlog:{what}"), cause))?;
    }
    let legacy = LegacyGcLog {
        print: options.settings.print_gc,
        details: options.settings.print_gc_details,
        file: options.gc_log.as_deref().map(restore),
    };
    legacy.configure().map_err(|cause| refuse(format!("-Xloggc:{}", options.gc_log.as_deref().unwrap_or("")), cause))
}

/// What the diagnostics are to do.
pub fn of(options: &Options) -> tenure_inspect::Options {
    let settings = &options.settings;
    let commands = |commands: &[String]| commands.iter().map(|command| restore(command)).collect();
    tenure_inspect::Options {
        heap_dump_on_out_of_memory: settings.heap_dump_on_out_of_memory,
        heap_dump_path: restore(&settings.heap_dump_path).into(),
        on_out_of_memory: commands(&settings.on_out_of_memory.0),
        exit_on_out_of_memory: settings.exit_on_out_of_memory,
        crash_on_out_of_memory: settings.crash_on_out_of_memory,
        explain_errors: settings.explain_errors,
        error_file: restore(&settings.error_file).into(),
        on_error: commands(&settings.on_error.0),
        attach: !settings.disable_attach,
        // With no handler for SIGQUIT, a tool's signal would end the process.
        listen_at_once: settings.start_attach_listener || settings.reduce_signal_usage,
        counters: settings.use_perf_data && !settings.perf_disable_shared_memory,
    }
}
