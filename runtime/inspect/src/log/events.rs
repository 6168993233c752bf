//! Turns the `tracing` events of the other crates into lines. An event's target is the name of its tag set.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Debug;
use std::time::Duration;

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use parking_lot::Mutex;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Metadata, Subscriber};

use super::{Batch, Level, TagSet, is_enabled};

/// Makes the logs the process's subscriber.
pub(crate) fn subscribe() {
    // An embedder that has a subscriber already keeps it.
    let _ = tracing::subscriber::set_global_default(Listener);
}

/// User and system time, in seconds.
pub(super) type ProcessorTime = [f64; 2];

thread_local! {
    /// The processor time of the collections that this thread has run and not yet reported.
    static MEASURED: RefCell<VecDeque<ProcessorTime>> = const { RefCell::new(VecDeque::new()) };
}

/// The processor time of the collection that is being reported, if it was measured.
pub(super) fn take_processor_time() -> Option<ProcessorTime> {
    MEASURED.try_with(|measured| measured.borrow_mut().pop_front()).ok().flatten()
}

fn processor_time() -> ProcessorTime {
    let times = getrusage(UsageWho::RUSAGE_SELF).map(|usage| [usage.user_time(), usage.system_time()]);
    times.map_or([0.0; 2], |times| times.map(|time| time.num_microseconds() as f64 / 1e6))
}

/// Adds the line of a pause that ended at the uptime `end`.
pub(super) fn add_safepoint(batch: &mut Batch, operation: &str, reaching: Duration, stopped: Duration, end: Duration) {
    static LAST_END: Mutex<Duration> = Mutex::new(Duration::ZERO);
    if is_enabled(TagSet::Safepoint, Level::Info) {
        let since = end.saturating_sub(reaching + stopped).saturating_sub(std::mem::replace(&mut LAST_END.lock(), end));
        let [since, reaching, stopped] = [since, reaching, stopped].map(|time| time.as_nanos());
        let text = format_args!(
            "Safepoint \"{operation}\", Time since last: {since} ns, Reaching safepoint: {reaching} ns, Cleanup: 0 ns, \
             At safepoint: {stopped} ns, Total: {} ns",
            reaching + stopped
        );
        batch.add(TagSet::Safepoint, Level::Info, end, text);
    }
}

fn subject(metadata: &Metadata<'_>) -> Option<(TagSet, Level)> {
    let set = TagSet::ALL.into_iter().find(|set| set.name() == metadata.target())?;
    let level = match *metadata.level() {
        tracing::Level::TRACE => Level::Trace,
        tracing::Level::DEBUG => Level::Debug,
        tracing::Level::INFO => Level::Info,
        tracing::Level::WARN => Level::Warning,
        tracing::Level::ERROR => Level::Error,
    };
    // A collection's record says more than its event.
    ((set, level) != (TagSet::Gc, Level::Info)).then_some((set, level))
}

/// The fields of an event, as text.
#[derive(Default)]
struct Fields(Vec<(&'static str, String)>);

impl Fields {
    fn text(&self, name: &str) -> &str {
        self.0.iter().find(|(other, _)| *other == name).map_or("", |(_, text)| text)
    }

    fn number(&self, name: &str) -> u64 {
        self.text(name).parse().unwrap_or_default()
    }
}

impl tracing::field::Visit for Fields {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.0.push((field.name(), value.into()));
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.0.push((field.name(), format!("{value:?}")));
    }
}

struct Listener;

impl Subscriber for Listener {
    fn register_callsite(&self, metadata: &'static Metadata<'static>) -> Interest {
        // Logs can be turned on while the VM runs.
        subject(metadata).map_or(Interest::never(), |_| Interest::sometimes())
    }

    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        subject(metadata)
            .is_some_and(|(set, level)| is_enabled(set, level) && metadata.is_span() == (set == TagSet::GcCpu))
    }

    fn event(&self, event: &Event<'_>) {
        let Some((set, level)) = subject(event.metadata()) else { return };
        let (mut fields, mut batch, now) = (Fields::default(), Batch::default(), tenure_jdk::uptime());
        event.record(&mut fields);
        let mut add = |text| batch.add(set, level, now, text);
        match set {
            TagSet::ClassLoad => add(format!("{} source: {}", fields.text("class"), fields.text("source"))),
            TagSet::ClassUnload => {
                add(format!("unloading class {} {:#018x}", fields.text("class"), fields.number("address")))
            }
            TagSet::OsThread => add(format!("Failed to start thread - {}", fields.text("cause"))),
            TagSet::Safepoint => {
                let [reaching, stopped] =
                    ["reaching_ns", "stopped_ns"].map(|name| Duration::from_nanos(fields.number(name)));
                add_safepoint(&mut batch, fields.text("operation"), reaching, stopped, now);
            }
            _ => add(fields.0.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(": ")),
        }
        batch.write();
    }

    /// The only span that is ever enabled is the one around a collection.
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn enter(&self, _: &Id) {
        let _ = MEASURED.try_with(|measured| measured.borrow_mut().push_back(processor_time()));
    }

    fn exit(&self, _: &Id) {
        let _ = MEASURED.try_with(|measured| {
            if let Some(times) = measured.borrow_mut().back_mut() {
                times.iter_mut().zip(processor_time()).for_each(|(time, now)| *time = now - *time);
            }
        });
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}

    fn record_follows_from(&self, _: &Id, _: &Id) {}
}
