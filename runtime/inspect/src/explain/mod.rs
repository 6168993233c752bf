//! What is wrong with a program, in plain words.
//!
//! An explanation names classes, fields, variables and threads, and gives sizes. It never shows what an object holds.

pub(crate) mod errors;
mod hangs;
mod loaders;
mod memory;
mod overflow;
mod retainers;
mod sizing;
mod tally;
mod thread_groups;

use std::fmt::{self, Display};

use serde_json::{Value, json};
use tenure_vm::{Detail, Thread};

pub(crate) use self::memory::max_direct;
use self::retainers::Retainer;
use crate::graph::{Budget, Graph};
use crate::heap::{self, Histogram};
use crate::text::{Count, Plain, Size};

/// One thing that is wrong.
#[derive(Clone)]
pub(crate) struct Finding {
    /// A fixed name for scripts.
    pub kind: &'static str,
    pub title: String,
    /// The evidence. A line that starts with spaces belongs to the one before.
    pub details: Vec<String>,
    /// What to try.
    pub advice: String,
}

impl Finding {
    /// Whether this is about an area that ran out, and `other` only suspects that area.
    pub fn covers(&self, other: &Self) -> bool {
        matches!(
            (self.kind, other.kind),
            ("heap-exhausted", "heap-leak" | "heap-too-small")
                | ("direct-memory-exhausted", "direct-memory-leak")
                | ("metaspace-exhausted", "class-loader-leak")
        )
    }

    pub fn to_json(&self) -> Value {
        json!({ "kind": self.kind, "title": self.title, "details": self.details, "advice": self.advice })
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        self.details.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        writeln!(f, "  What to try: {}", self.advice)
    }
}

/// In words, why threads will wait for ever, as far as cycles of waits and starved pools explain it.
pub fn explain_hangs(thread: &mut Thread) -> String {
    heap::inspect(thread, "Explain", None, |world| {
        hangs::find(world, &snapshot(world)).iter().map(Finding::to_string).collect()
    })
}

fn snapshot(world: heap::World<'_>) -> tenure_vm::Snapshot {
    world.viewer.snapshot_of(world.stopped, Detail { frames: 64, ..Detail::default() }, |_| true)
}

/// What a look at a running program has found.
pub(crate) struct Explanation {
    pub findings: Vec<Finding>,
    /// The bytes that can be reached and their largest retainers, or why only the histogram is known.
    pub heap: Result<(usize, Vec<Retainer>), String>,
    /// The largest classes, dead objects included.
    pub histogram: Vec<String>,
}

impl Explanation {
    /// Stops the world while it looks, and collects nothing.
    pub fn of(thread: &mut Thread, deadline: Option<std::time::Instant>) -> Self {
        let budget = Budget::of_free_memory(deadline);
        heap::inspect(thread, "Explain", None, |world| {
            let mut findings = hangs::find(world, &snapshot(world));
            let heap = Graph::of(world, budget).and_then(|graph| memory::survey(&graph, &mut findings));
            findings.extend(sizing::find());
            Self {
                findings,
                heap: heap.map_err(|cause| cause.to_string()),
                histogram: largest_classes(&Histogram::of(world)),
            }
        })
    }

    pub fn to_json(&self) -> Value {
        let heap = self.heap.as_ref().ok();
        json!({
            "findings": self.findings.iter().map(Finding::to_json).collect::<Value>(),
            "live_bytes": heap.map(|(live, _)| live),
            "max_heap_bytes": memory::max_heap(),
            "retainers": heap.map(|(_, retainers)| retainers.iter().map(Retainer::to_json).collect::<Value>()),
            "incomplete": self.heap.as_ref().err(),
            "largest_classes": self.histogram,
        })
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}"))?;
        match &self.heap {
            Ok((live, retainers)) => {
                if self.findings.is_empty() {
                    writeln!(
                        f,
                        "Nothing is wrong: no deadlock, no sign of a leak, and the heap's sizes suit the program.\n\
                         A slow leak shows only by its growth, so if you suspect one, ask again later.\n"
                    )?;
                }
                writeln!(
                    f,
                    "Live objects take {} of a heap of {}. The largest retainers:",
                    Size(*live),
                    Size(memory::max_heap())
                )?;
                retainers
                    .iter()
                    .try_for_each(|it| writeln!(f, "  {:>10}  {}", Size(it.bytes).to_string(), it.subject()))
            }
            Err(cause) => {
                if self.findings.is_empty() {
                    writeln!(f, "There is no deadlock, and the heap's sizes suit the program.\n")?;
                }
                writeln!(f, "The largest classes, dead objects included. {cause}")?;
                self.histogram.iter().try_for_each(|line| writeln!(f, "  {line}"))
            }
        }
    }
}

fn largest_classes(histogram: &Histogram) -> Vec<String> {
    histogram.0.iter().take(5).map(|row| share(row.instances, &row.source_name, row.bytes)).collect()
}

/// The objects of one class, as in `1,000 byte[] (1.0 MiB)`.
fn share(instances: usize, class: &str, bytes: usize) -> String {
    format!("{} {} ({})", Count(instances), Plain(class), Size(bytes))
}

/// A size for a flag: `bytes` or a little more, in round MiB.
fn flag_size(bytes: usize) -> String {
    let mib = bytes.div_ceil(1 << 20).max(1);
    tenure_alloc::Bytes::mib(mib.next_multiple_of((mib.next_power_of_two() / 8).max(1))).to_string()
}
