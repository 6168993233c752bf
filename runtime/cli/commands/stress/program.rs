//! `tenure stress` on a Java program: its options, the flags that it implies, its live progress and its verdict.

use std::io::{IsTerminal, Write, stderr};
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Duration;

use clap::Parser;
use tenure_gc::Bytes;
use tenure_schedule::{NOT_TESTED, Plan, Progress, Report, Schedule};

use super::{CLEAR_LINE, REDRAW, refuse, seconds, seconds_or_zero, shell_line};
use crate::command_line::CommandLine;
use crate::commands::{asks_for_help, hints};
use crate::flags::{FlagError, Options, Request, Role, role};
use crate::output::emit;
use crate::{launch, text};

const DEFAULT_DURATION: Duration = Duration::from_secs(10);
/// A schedule that is longer than this is written to a file.
const LONGEST_WORD: usize = 400;
/// The same on every machine, so that pools have the same size and a schedule replays anywhere.
const PROCESSORS: &str = "-XX:ActiveProcessorCount=4";
/// Likewise, so that collections come at the same steps.
const INITIAL_HEAP: Bytes = Bytes::mib(96);

/// Run a Java program again and again under different schedules, until it fails.
#[derive(Parser)]
#[command(
    name = "tenure stress",
    override_usage = "tenure stress [OPTIONS] <java arguments>",
    no_binary_name = true,
    args_override_self = true
)]
pub(super) struct Arguments {
    /// Stop after this many runs
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    runs: Option<u64>,
    /// Stop after this long [default: 10; for workloads 5]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Fixes schedules, hashes and clocks [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Run threads in parallel, and disturb them at random
    #[arg(long)]
    free: bool,
    /// Do all that comes before the program's first Thread.start once, and not in each run
    #[arg(long, conflicts_with = "free")]
    from_first_thread: bool,
    /// Run the schedule that a failure printed, or its file
    #[arg(long, value_name = "SCHEDULE", value_parser = schedule, conflicts_with_all = ["free", "runs", "seconds", "seed"])]
    replay: Option<Schedule>,
    /// The most virtual time in a run for which a thread that could run is held back
    #[arg(long, value_name = "S", default_value = "0.25", value_parser = seconds_or_zero, conflicts_with = "free")]
    stall: Duration,
    /// Report a hang after this long
    #[arg(long, value_name = "S", default_value = "20", value_parser = seconds)]
    patience: Duration,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

fn schedule(word: &str) -> Result<Schedule, String> {
    word.parse().or_else(|expected: &str| match std::fs::read_to_string(text::restore(word)) {
        Ok(contents) => contents.parse().map_err(|expected| format!("in that file, {expected}")),
        Err(cause) => Err(format!("{expected}, or a file with one ({cause})")),
    })
}

/// The subcommand's own options, each with its value, and the arguments for `java`, if those name a program or the
/// options ask for one. The two may be mixed up to the program's name.
pub(super) fn split(words: &[String]) -> Option<(Vec<Vec<String>>, Vec<String>)> {
    let commands = super::commands();
    let takes_value = |command: &clap::Command, name: &str| {
        command.get_arguments().find(|it| it.get_long() == Some(name)).map(|it| it.get_action().takes_values())
    };
    let (mut own, mut java, mut words, mut is_for_program) =
        (Vec::new(), Vec::new(), words.iter().cloned().peekable(), false);
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|rest| rest.split('=').next()).unwrap_or_default();
        let [for_programs, for_workloads] = commands.each_ref().map(|command| takes_value(command, name));
        if let Some(takes_value) = for_programs.or(for_workloads).or(asks_for_help(&word).then_some(false)) {
            is_for_program |= for_programs.is_some() && for_workloads.is_none();
            let value = (takes_value && !word.contains('=')).then(|| words.next()).flatten();
            own.push([word].into_iter().chain(value).collect());
            continue;
        }
        let Role::Flag { takes_next } = role(&word) else {
            return Some((own, java.into_iter().chain([word]).chain(words).collect()));
        };
        let is_unknown = |error| matches!(error, FlagError::Unrecognized(_));
        if !takes_next && !name.is_empty() && Options::default().parse([word.clone()]).is_err_and(is_unknown) {
            // It is taken for a slip in one of the subcommand's options, which then gets a suggestion.
            own.push([word].into_iter().chain(words.next_if(|next| next.parse::<f64>().is_ok())).collect());
            continue;
        }
        java.push(word);
        java.extend(takes_next.then(|| words.next()).flatten());
    }
    is_for_program.then_some((own, java))
}

pub(super) fn main(line: CommandLine, own: Vec<Vec<String>>, java: Vec<String>) -> Result<ExitCode, FlagError> {
    let not_tested = ExitCode::from(NOT_TESTED as u8);
    match Arguments::try_parse_from(own.concat()) {
        Err(error) => Ok(refuse(&error, not_tested)),
        Ok(chosen) => {
            let Err(error) = launch(line, chosen, &own, java);
            emit(false, &format!("{error}\n"));
            Ok(not_tested)
        }
    }
}

fn launch(
    mut line: CommandLine,
    chosen: Arguments,
    own: &[Vec<String>],
    java: Vec<String>,
) -> Result<std::convert::Infallible, FlagError> {
    let is_kept = |option: &&Vec<String>| {
        ["--free", "--from-first-thread", "--stall", "--patience"].iter().any(|it| option[0].starts_with(it))
    };
    let command = Command {
        options: own.iter().filter(is_kept).flatten().cloned().collect(),
        java: line.flag_words().chain(java.iter().cloned()).collect(),
    };
    line.rest.splice(1.., java);
    let mut line = line.after_subcommand()?;
    line.add_environment()?;
    // A run leaves no files behind, and under a controlled schedule no signal is passed on to Java code.
    let (defaults, demands): (&[&str], &[&str]) = match chosen.free {
        true => (&["-ea"], &["-XX:-UsePerfData"]),
        false => (
            &["-ea", PROCESSORS, "-XX:SoftRefLRUPolicyMSPerMB=1000000000"],
            &[
                "-XX:-UsePerfData",
                "-XX:+DisableAttachMechanism",
                "-Xrs",
                "-Xint",
                "-XX:ParallelGCThreads=1",
                "-XX:-UseAdaptiveSizePolicy",
            ],
        ),
    };
    let words = |flags: &[&str]| Vec::from_iter(flags.iter().map(|&flag| flag.to_owned()));
    let parse = |defaults: Vec<String>| {
        let mut options = Options::default();
        options.parse(defaults.into_iter().chain(line.flag_words()).chain(words(demands)).chain(line.rest.clone()))?;
        Ok::<_, FlagError>(options)
    };
    let mut options = parse(words(defaults))?;
    if !matches!(options.request, Some(Request::Class(_) | Request::Module(_))) {
        return Err(FlagError::Usage("these options need a main class, a source file, -jar or -m".into()));
    }
    if !chosen.free {
        options.prefer_initial_heap(INITIAL_HEAP);
    }
    options.settle(!chosen.json)?;
    let jdk = launch::find_jdk(&options)?;
    if let Some(seed) = tenure_schedule::prepare(plan(chosen, command)) {
        options = parse([words(defaults), compiler_flags(seed)].concat())?;
        options.resolve()?;
    }
    let hint = hints::for_main_class(&options);
    launch::launch(options, &line, jdk, hint)
}

/// How soon a free run compiles, and how often it throws compiled code away.
fn compiler_flags(seed: u64) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (threshold, micros) = (128 << random.u32(..4), [0, 2_000, 20_000][random.usize(..3)]);
    vec![format!("-XX:CompileThreshold={threshold}"), format!("-XX:StressDeoptimization={micros}")]
}

fn plan(chosen: Arguments, command: Command) -> Plan {
    let Arguments { runs, seconds, seed, free, from_first_thread, replay, stall, patience, json } = chosen;
    let (seed, live) = (seed.unwrap_or_else(|| fastrand::u32(..).into()), stderr().is_terminal());
    let (duration, redraw_at) = (seconds.or(runs.is_none().then_some(DEFAULT_DURATION)), Mutex::new(Duration::ZERO));
    let progress = move |progress: &Progress| {
        if let Some(mut redraw_at) = redraw_at.lock().ok().filter(|at| live && progress.elapsed >= **at) {
            *redraw_at = progress.elapsed + REDRAW;
            emit(false, &format!("{CLEAR_LINE}{}", progress_line(progress, runs, duration)));
        }
    };
    let verdict = move |report: &Report| {
        emit(false, if live { CLEAR_LINE } else { "" });
        let command = command.that_repeats(report, seed);
        emit(true, &if json { format!("{:#}\n", report.json(&command)) } else { report.text(&command) });
        i32::from(!report.passed())
    };
    Plan {
        free,
        from_first_thread,
        runs,
        duration,
        seed,
        replay,
        patience,
        stall,
        progress: Box::new(progress),
        verdict: Box::new(verdict),
    }
}

fn progress_line(progress: &Progress, most_runs: Option<u64>, duration: Option<Duration>) -> String {
    let Progress { elapsed, runs, shrinking } = progress;
    if let Some(moves) = shrinking {
        return format!("Run {runs} failed. Shrinking its schedule: {moves} moves");
    }
    let of = |limit: Option<String>| limit.map(|limit| format!("/{limit}")).unwrap_or_default();
    let (of_seconds, of_runs) =
        (of(duration.map(|it| it.as_secs_f64().to_string())), of(most_runs.map(|it| it.to_string())));
    let seconds = elapsed.as_secs_f64();
    format!("{seconds:.1}{of_seconds} s  {runs}{of_runs} runs  {:.0} a second", *runs as f64 / seconds.max(0.001))
}

/// The parts of the command line that a replay needs.
struct Command {
    options: Vec<String>,
    java: Vec<String>,
}

impl Command {
    fn that_repeats(&self, report: &Report, seed: u64) -> String {
        let choice = match report.schedule().map(Schedule::to_string) {
            Some(word) if word.len() > LONGEST_WORD => vec!["--replay".into(), save(&word).unwrap_or(word)],
            Some(word) => vec!["--replay".into(), word],
            None => vec!["--seed".into(), seed.to_string(), "--runs".into(), (report.runs() * 10).to_string()],
        };
        let program = std::env::args_os().next().map_or("tenure".into(), |name| name.to_string_lossy().into_owned());
        let words = [&[program, "stress".into()][..], &self.options, &choice, &self.java].concat();
        shell_line(&words)
    }
}

/// Writes a schedule to a new file in the temporary folder, and returns its path.
fn save(schedule: &str) -> Option<String> {
    let (mut file, path) =
        tempfile::Builder::new().prefix("tenure-").suffix(".schedule").tempfile().ok()?.keep().ok()?;
    writeln!(file, "{schedule}").ok()?;
    path.into_os_string().into_string().ok()
}
