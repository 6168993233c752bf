//! `-Xlog`: messages picked by tag and level, decorated, and written to standard output or to files.
//!
//! Collections arrive as the heap's records, and the rest as `tracing` events. Both come after the pause.

mod collections;
mod config;
mod decorators;
mod events;
mod file;
mod output;
mod tags;

use std::fmt::Display;
use std::sync::LazyLock;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

pub(crate) use self::collections::{collection_ended, headline, heap_created};
pub use self::config::{LegacyGcLog, configure, help};
pub(crate) use self::config::{configure_parts, describe};
pub(crate) use self::events::subscribe;
use self::output::{Message, Output, Sink};
pub(crate) use self::tags::{Level, TagSet};
use crate::text::Plain;

/// The lowest level that any output takes of each [`TagSet`]. It only saves work, so it orders nothing.
static LOWEST: [AtomicU8; TagSet::ALL.len()] = [const { AtomicU8::new(Level::Warning as u8) }; TagSet::ALL.len()];

static LOGS: LazyLock<Mutex<Logs>> = LazyLock::new(|| {
    let mut outputs = vec![Output::new("stdout", Sink::Stdout), Output::new("stderr", Sink::Stderr)];
    outputs[0].levels.fill(Level::Warning);
    Mutex::new(Logs { outputs, is_async: false })
});

struct Logs {
    /// Standard output, standard error, and then the files.
    outputs: Vec<Output>,
    /// Whether a line is dropped where it would have to wait.
    is_async: bool,
}

/// One message.
struct Line {
    set: TagSet,
    level: Level,
    uptime: Duration,
    text: String,
}

fn change<R>(edit: impl FnOnce(&mut Logs) -> R) -> R {
    let mut logs = LOGS.lock();
    let result = edit(&mut logs);
    for (index, lowest) in LOWEST.iter().enumerate() {
        lowest.store(logs.outputs.iter().map(|output| output.levels[index]).min().unwrap_or(Level::Off) as u8, Relaxed);
    }
    result
}

fn is_enabled(set: TagSet, level: Level) -> bool {
    level as u8 >= LOWEST[set as usize].load(Relaxed)
}

/// Lines that are written together.
#[derive(Default)]
struct Batch(Vec<Line>);

impl Batch {
    /// Adds a message about the moment `uptime`, if any output wants it.
    fn add(&mut self, set: TagSet, level: Level, uptime: Duration, text: impl Display) {
        if is_enabled(set, level) {
            self.0.push(Line { set, level, uptime, text: Plain(text).to_string() });
        }
    }

    fn write(self) {
        if !self.0.is_empty() {
            let Logs { outputs, is_async } = &mut *LOGS.lock();
            let now = tenure_jdk::uptime();
            outputs.iter_mut().for_each(|output| output.write(&self.0, now, *is_async));
        }
    }
}

/// Writes one message.
pub(crate) fn write(set: TagSet, level: Level, text: impl Display) {
    let mut batch = Batch::default();
    batch.add(set, level, tenure_jdk::uptime(), text);
    batch.write();
}

/// Prints why a log could not be set up, whatever the logs select.
pub fn report_error(cause: String) {
    tenure_jdk::print(format_args!("[{:.3}s][error][logging] {}\n", tenure_jdk::uptime().as_secs_f64(), Plain(cause)));
}

/// Whether standard output gets the ordinary messages of `set`.
pub(crate) fn is_verbose(set: TagSet) -> bool {
    LOGS.lock().outputs[0].levels[set as usize] <= Level::Info
}

pub(crate) fn set_verbose(sets: &[TagSet], verbose: bool) {
    let level = if verbose { Level::Info } else { Level::Warning };
    change(|logs| sets.iter().for_each(|&set| logs.outputs[0].levels[set as usize] = level));
}

/// Rotates every file.
pub(crate) fn rotate() {
    LOGS.lock().outputs.iter().for_each(|output| output.ask(Message::Rotate));
}

/// Waits until what has been logged is written, unless that is stuck.
pub(crate) fn flush() {
    if let Some(logs) = LOGS.try_lock_for(Duration::from_secs(1)) {
        logs.outputs.iter().for_each(|output| output.ask(Message::Flush));
    }
}

/// Logs the state at exit, and flushes.
pub(crate) fn finish() {
    collections::heap_at_exit();
    flush();
}
