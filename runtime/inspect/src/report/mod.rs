//! `tenure report`: records a run, and writes one page or JSON file about it.
//!
//! One thread samples and writes. It rewrites the file every few seconds, so that even a crash or a kill leaves a report,
//! and at exit adds an explanation of the program's last state. What is kept has a bounded size, however long the run.

mod html;
mod profile;
mod timeline;

use std::path::Path;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tenure_vm::{Thread, vm};

use self::profile::Contention;
use self::timeline::Timeline;
use crate::explain::{Explanation, Finding, errors};
use crate::page::Output;
use crate::text::Plain;
use crate::{commands, identity};

const REWRITE_EVERY: Duration = Duration::from_secs(5);

/// The file, from when it is open until there is a VM.
static WAITING: Mutex<Option<Output>> = Mutex::new(None);
/// Asks the recorder for the last report, and takes the way to say that it is written.
static FINISH: OnceLock<Sender<Sender<()>>> = OnceLock::new();

/// Opens the report's file.
pub fn report_to(path: &Path) -> Result<(), String> {
    *WAITING.lock() = Some(Output::create(path)?);
    Ok(())
}

pub(crate) fn start() {
    let Some(output) = WAITING.lock().take() else { return };
    let (finish, asked) = mpsc::channel();
    vm().heap().add_listener(timeline::note_collection);
    vm().sample_allocations(profile::note_refill);
    match vm().spawn(crate::options::THREAD, move |thread| record(thread, output, &asked)) {
        Ok(_) => _ = FINISH.set(finish),
        Err(error) => tenure_jdk::complain(format_args!("tenure: cannot record a report: {error}\n")),
    }
}

/// How long the analysis at exit may take.
fn patience() -> Duration {
    (tenure_jdk::uptime() / 50).max(Duration::from_millis(250))
}

/// Waits for the last report. That needs a pause, which a thread that exits without leaving Java would hold up for ever.
pub(crate) fn finish() {
    let (done, written) = mpsc::channel();
    if FINISH.get().is_some_and(|finish| finish.send(done).is_ok()) {
        let _ = written.recv_timeout(patience() + Duration::from_secs(10));
    }
}

fn record(thread: &mut Thread, mut output: Output, asked: &Receiver<Sender<()>>) {
    let (mut timeline, mut contention, mut rewrite_at) = (Timeline::new(), Contention::default(), Duration::ZERO);
    let done = loop {
        timeline.sample();
        if tenure_jdk::uptime() >= rewrite_at {
            rewrite_at = tenure_jdk::uptime() + REWRITE_EVERY;
            // A fault is reported once, at the end.
            let _ = thread.blocking(|| output.write(&gather(&timeline, &contention, None), html::page));
        }
        thread.scope(|thread| contention.sample(thread));
        match thread.blocking(|| asked.recv_timeout(timeline::TICK)) {
            Err(RecvTimeoutError::Timeout) => {}
            outcome => break outcome.ok(),
        }
    };
    timeline.close();
    let ending = tenure_jdk::has_booted()
        .then(|| (Explanation::of(thread, Some(Instant::now() + patience())), commands::loaders::by_kind(thread)));
    thread.blocking(|| output.write_last("the report is", &gather(&timeline, &contention, ending), html::page));
    drop(done);
}

/// The explanation at exit, and each kind of loader with its number, classes and bytes.
type Ending = (Explanation, Vec<(String, [usize; 3])>);

/// The whole report. The page is a view of this.
fn gather(timeline: &Timeline, contention: &Contention, ending: Option<Ending>) -> Value {
    let (stats, (sites, threads)) = (vm().heap().stats(), profile::allocations());
    let mut report =
        ending.as_ref().map_or_else(|| json!({ "findings": [] }), |(explanation, _)| explanation.to_json());
    let mut findings = errors::findings();
    let at_exit = ending.iter().flat_map(|(explanation, _)| &explanation.findings);
    findings
        .extend(at_exit.filter(|later| !findings.iter().any(|error| error.covers(later))).cloned().collect::<Vec<_>>());
    let loader = |(kind, [loaders, classes, bytes]): &(String, [usize; 3])| json!({ "kind": kind, "loaders": loaders, "classes": classes, "bytes": bytes });
    let parts = [
        ("findings", findings.iter().map(Finding::to_json).collect()),
        ("ended", json!(ending.is_some())),
        ("flags", json!(Plain(identity::arguments()).to_string())),
        ("seconds", json!(tenure_jdk::uptime().as_secs_f64())),
        ("allocated_bytes", json!(stats.allocated.0)),
        ("promoted_bytes", json!(stats.promoted.0)),
        ("young_collections", json!(stats.young.count)),
        ("full_collections", json!(stats.full.count)),
        ("pause_seconds", json!((stats.young.time + stats.full.time).as_secs_f64())),
        ("timeline", timeline.to_json()),
        ("ages", timeline::ages()),
        ("allocation_sites", sites),
        ("allocation_threads", threads),
        ("contended_locks", contention.to_json()),
        ("loaders", ending.iter().flat_map(|(_, loaders)| loaders).map(loader).collect()),
    ];
    parts.into_iter().for_each(|(name, part)| report[name] = part);
    report
}
