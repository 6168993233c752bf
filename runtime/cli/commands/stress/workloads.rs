//! `tenure stress` with no program: its options, its live progress and its verdict.

use std::io::{IsTerminal, stderr};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{CommandFactory, Parser};
use tenure_gc::{Bytes, Heap};
use tenure_stress::{Failure, Plan, Progress, Workload};

use super::{CLEAR_LINE, REDRAW, refuse, seconds, shell_line};
use crate::flags::{FlagError, Options};
use crate::output::emit;

/// The workloads fill the heap, so it does not default to a share of the machine.
const DEFAULT_HEAP: Bytes = Bytes::mib(256);

/// Hammer the memory system with workloads that check themselves.
#[derive(Parser)]
#[command(name = "tenure stress", bin_name = "tenure stress", no_binary_name = true, args_override_self = true)]
struct Arguments {
    /// How many threads run the workloads
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..))]
    threads: u32,
    /// How long to run
    #[arg(long, value_name = "S", default_value = "5", value_parser = seconds)]
    seconds: Duration,
    /// Run one workload, not a mix
    #[arg(long, value_name = "NAME", value_parser = workloads())]
    workload: Option<Workload>,
    /// Fixes each worker's choices [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Report a hang after this many seconds with no progress
    #[arg(long, value_name = "S", default_value = "20", value_parser = seconds)]
    patience: Duration,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn command() -> clap::Command {
    Arguments::command()
}

fn workloads() -> impl TypedValueParser<Value = Workload> {
    PossibleValuesParser::new(Workload::ALL.iter().map(|workload| workload.name()))
        .map(|name| *Workload::ALL.iter().find(|workload| workload.name() == name).expect("the name is in the list"))
}

/// Runs the subcommand, given the flags before its name and the arguments after it.
pub fn main(leading_flags: &[String], arguments: &[String]) -> Result<ExitCode, FlagError> {
    let (flags, own): (Vec<_>, Vec<_>) = arguments.iter().cloned().partition(|argument| argument.starts_with("-X"));
    let chosen = match Arguments::try_parse_from(own) {
        Ok(chosen) => chosen,
        Err(error) => return Ok(refuse(&error, ExitCode::FAILURE)),
    };
    let mut options = Options::default();
    options.parse(leading_flags.iter().cloned().chain(flags))?;
    options.prefer_max_heap(DEFAULT_HEAP);
    options.settle(!chosen.json)?;
    let heap = Heap::new(&options.heap).map_err(|error| FlagError::Initialization(error.to_string()))?;
    let plan = Plan {
        threads: chosen.threads as usize,
        duration: chosen.seconds,
        workload: chosen.workload,
        seed: chosen.seed.unwrap_or_else(|| fastrand::u32(..).into()),
        stack_size: options.stack_size(),
        patience: chosen.patience,
    };
    let mut words = [&["tenure".into()], leading_flags, &["stress".into()], arguments].concat();
    words.extend(chosen.seed.is_none().then(|| ["--seed".into(), plan.seed.to_string()]).into_iter().flatten());
    let repeat = format!("To repeat it: {}\n", shell_line(&words));
    report_crashes(format!("\nFAILED: the process crashed.\n{repeat}"));

    let live = stderr().is_terminal();
    let mut redraw_at = Duration::ZERO;
    let report = tenure_stress::run(&heap, &plan, |progress| {
        if live && progress.elapsed >= redraw_at {
            redraw_at = progress.elapsed + REDRAW;
            emit(false, &format!("{CLEAR_LINE}{}", progress_line(progress, &plan)));
        }
    });
    emit(false, if live { CLEAR_LINE } else { "" });
    match &report.failure {
        _ if chosen.json => emit(true, &format!("{:#}\n", report.json())),
        None => emit(true, &format!("{report}\nPassed.\n")),
        Some(Failure::Resources(_)) => {}
        Some(_) => emit(true, &format!("{report}\n")),
    }
    let Some(failure) = report.failure else { return Ok(ExitCode::SUCCESS) };
    emit(false, &format!("FAILED: {failure}\n{repeat}"));
    Ok(ExitCode::FAILURE)
}

fn progress_line(progress: &Progress, plan: &Plan) -> String {
    let Progress { elapsed, steps, stats, usage } = progress;
    format!(
        "{:.1}/{} s  {steps} steps  {} MiB made  {} young  {} full  {} MiB used",
        elapsed.as_secs_f64(),
        plan.duration.as_secs_f64(),
        stats.allocated.0 >> 20,
        stats.young.count,
        stats.full.count,
        usage.used().0 >> 20,
    )
}

/// Prints `message` if the process dies of a fault, a panic or a damaged heap, and lets it die.
fn report_crashes(message: String) {
    static MESSAGE: OnceLock<String> = OnceLock::new();
    extern "C" fn handler(signal: libc::c_int) {
        let message = MESSAGE.get().map_or("", String::as_str);
        // SAFETY: all three calls are async-signal-safe, and the message is never changed or freed.
        unsafe {
            libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len());
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
    MESSAGE.get_or_init(|| message);
    for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGABRT] {
        // SAFETY: the handler is async-signal-safe.
        unsafe { libc::signal(signal, handler as *const () as libc::sighandler_t) };
    }
}
