//! The explanation that follows an `OutOfMemoryError` or a `StackOverflowError` that ends a thread.
//!
//! Memory is analysed when the allocation fails, while a leak that a local variable holds is still there. Whether the error
//! will be caught is not known then, so that is done once for each area and within a short time, and the result is kept.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenure_vm::{Handle, Shortage, Thread, vm};

use super::loaders::Family;
use super::retainers::Retainer;
use super::{Finding, flag_size, largest_classes, memory, overflow, thread_groups};
use crate::graph::{Budget, Exceeded, Graph};
use crate::heap::{self, Histogram, World};
use crate::options::options;
use crate::text::{Count, Size};
use crate::threads::own_frame;

/// The analysis gives up after this long, which leaves time to clean up within two seconds.
const PATIENCE: Duration = Duration::from_millis(1700);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Area {
    Heap,
    Metaspace,
    Direct,
    Threads,
}

impl Area {
    fn of_message(message: &str) -> Option<Self> {
        let starts = [
            (Shortage::Heap.message(), Self::Heap),
            (Shortage::Metaspace.message(), Self::Metaspace),
            (Shortage::ClassIndices.message(), Self::Metaspace),
            ("Cannot reserve ", Self::Direct),
            ("unable to create native thread", Self::Threads),
        ];
        starts.into_iter().find(|(start, _)| message.starts_with(start)).map(|(_, area)| area)
    }
}

struct Analysis {
    area: Area,
    finding: Finding,
    uptime: Duration,
    /// Whether it has been printed. Many threads may die of the same cause.
    is_told: bool,
}

static FIRST_OVERFLOW: std::sync::OnceLock<Finding> = std::sync::OnceLock::new();
static ANALYSES: Mutex<Vec<Analysis>> = Mutex::new(Vec::new());

pub(crate) fn out_of_memory(thread: &mut Thread, shortage: Shortage) {
    Area::of_message(shortage.message()).inspect(|&area| analyse(thread, area));
}

/// Analyses, if it is the class library that makes the error because direct memory or threads have run out.
pub(crate) fn constructing(thread: &mut Thread) {
    let maker = thread
        .frames()
        .map(|frame| frame.method)
        .find(|method| !method.class().extends_boot_class("java/lang/Throwable"));
    match maker {
        Some(method) if method.class().is_boot_class("java/nio/Bits") => analyse(thread, Area::Direct),
        Some(method) if method.class().is_boot_class("java/lang/Thread") && method.is_native() => {
            analyse(thread, Area::Threads)
        }
        _ => {}
    }
}

fn analyse(thread: &mut Thread, area: Area) {
    let is_new = || ANALYSES.lock().iter().all(|analysis| analysis.area != area);
    if !options().explain_errors || !tenure_jdk::has_booted() || thread.mutator().in_critical() || !is_new() {
        return;
    }
    let deadline = Instant::now() + PATIENCE;
    heap::inspect(thread, "Explain", None, |world| {
        // Another thread may have failed first.
        if is_new() {
            let budget = Budget::of_free_memory(Some(deadline));
            let mut finding = match area {
                Area::Heap => full_heap(world, budget),
                Area::Metaspace => full_metaspace(world, budget),
                Area::Direct => full_direct_memory(world, budget),
                Area::Threads => too_many_threads(world),
            };
            finding.details.extend(
                own_frame(world.viewer.frames()).map(|frame| format!("The request that failed came from {frame}")),
            );
            ANALYSES.lock().push(Analysis { area, finding, uptime: tenure_jdk::uptime(), is_told: false });
        }
    });
}

/// The largest retainer in full, and others that are not much smaller in one line each.
fn retainer_lines(retainers: &[Retainer]) -> Vec<String> {
    let Some((first, others)) = retainers.split_first() else { return Vec::new() };
    let others = others.iter().filter(|other| other.bytes >= first.bytes / 5);
    first
        .details()
        .into_iter()
        .chain(others.map(|it| format!("Another {} is kept alive by {}", Size(it.bytes), it.subject())))
        .collect()
}

fn full_heap(world: World<'_>, budget: Budget) -> Finding {
    let (histogram, max) = (Histogram::of(world), memory::max_heap());
    let used: usize = histogram.0.iter().map(|row| row.bytes).sum();
    let larger = format!("-Xmx{}", flag_size(max * 2));
    let finding = |title, details, advice| Finding { kind: "heap-exhausted", title, details, advice };
    if used < max / 4 {
        let title = format!(
            "One request was too large for the heap, whose limit is {} (-Xmx) and which held only {}",
            Size(max),
            Size(used)
        );
        return finding(
            title,
            Vec::new(),
            "check how the length of that array is computed. If it is right, raise -Xmx.".into(),
        );
    }
    let title = format!("The heap is full: live objects take {} and its limit is {} (-Xmx)", Size(used), Size(max));
    match Graph::of(world, budget).and_then(|graph| memory::heap_retainers(&graph, &graph.dominators()?)) {
        Ok((_, retainers)) => {
            let advice = retainers.first().map_or(memory::LEAK_ADVICE.into(), memory::advice_for);
            finding(title, retainer_lines(&retainers), format!("{advice}. If all of it is needed, use {larger}."))
        }
        Err(cause) => {
            let details = [format!("It is mostly {}", largest_classes(&histogram).join(", ")), cause.to_string()];
            finding(
                title,
                details.into(),
                format!(
                    "use -XX:+HeapDumpOnOutOfMemoryError, or `tenure explain` before it is full. If all of it is needed, use {larger}."
                ),
            )
        }
    }
}

fn lines_or_cause(outcome: Result<Vec<String>, Exceeded>) -> Vec<String> {
    outcome.unwrap_or_else(|cause| vec![cause.to_string()])
}

fn full_metaspace(world: World<'_>, budget: Budget) -> Finding {
    let ((loaded, unloaded), committed) = (vm().class_counts(), vm().metaspace_usage().committed.0);
    let limit = vm()
        .options()
        .metaspace_limit
        .map(|limit| format!(" and its limit is {} (-XX:MaxMetaspaceSize)", Size(limit.0)));
    let families = Graph::of(world, budget).and_then(|graph| Family::all(&graph));
    let larger = format!("-XX:MaxMetaspaceSize={}", flag_size(committed * 2));
    Finding {
        kind: "metaspace-exhausted",
        title: format!(
            "Metaspace is full: {} classes take {}{}",
            Count((loaded - unloaded) as usize),
            Size(committed),
            limit.unwrap_or_default()
        ),
        details: lines_or_cause(families.map(|families| {
            families.iter().filter(|it| it.bytes >= committed / 10).flat_map(Family::details).collect()
        })),
        advice: format!("{} If all of them are needed, use {larger}.", Family::ADVICE),
    }
}

fn full_direct_memory(world: World<'_>, budget: Budget) -> Finding {
    let retainers = Graph::of(world, budget).and_then(|graph| memory::direct_retainers(&graph, &graph.dominators()?));
    let used = retainers.as_ref().map_or(tenure_jdk::unsafe_memory().0, |(used, _)| *used);
    Finding {
        kind: "direct-memory-exhausted",
        title: format!(
            "Direct memory is full: buffers take {} and its limit is {} (-XX:MaxDirectMemorySize)",
            Size(used),
            Size(memory::max_direct())
        ),
        details: lines_or_cause(retainers.map(|(_, retainers)| retainer_lines(&retainers))),
        advice: memory::direct_advice(),
    }
}

fn too_many_threads(world: World<'_>) -> Finding {
    let threads = vm().threads();
    let cure = match threads.iter().filter(|thread| thread.is_virtual()).count() > threads.len() / 2 {
        true => "each virtual thread takes an OS thread on tenure, so bound how many are started, as with a Semaphore",
        false => "use a bounded pool, and shut down pools that are done",
    };
    Finding {
        kind: "threads-exhausted",
        title: format!("The OS has refused another thread, with {} alive", Count(threads.len())),
        details: thread_groups::largest(world),
        advice: format!(
            "{cure}. If all are needed, raise `ulimit -u` or the container's limit on processes, or lower -Xss."
        ),
    }
}

/// Prints the analysis behind the `OutOfMemoryError` with this message, unless that has been done.
pub(crate) fn print_for(message: &str) {
    let mut analyses = ANALYSES.lock();
    let Some(analysis) = analyses.iter_mut().find(|it| Some(it.area) == Area::of_message(message) && !it.is_told)
    else {
        return;
    };
    analysis.is_told = true;
    let (mut finding, age) = (analysis.finding.clone(), tenure_jdk::uptime() - analysis.uptime);
    drop(analyses);
    if age > Duration::from_secs(5) {
        finding.details.push(format!("This was found at the first such error, {} s ago", age.as_secs()));
    }
    tell(&finding);
}

/// What has been found at errors so far, whether or not they were caught.
pub(crate) fn findings() -> Vec<Finding> {
    ANALYSES.lock().iter().map(|analysis| analysis.finding.clone()).chain(FIRST_OVERFLOW.get().cloned()).collect()
}

fn tell(finding: &Finding) {
    tenure_jdk::complain(format_args!("\ntenure: {finding}"));
}

/// Explains `exception`, or one of its causes.
pub(crate) fn uncaught(thread: &mut Thread, exception: Handle) {
    let is = |error, name| thread.class_of(error).is_boot_class(name);
    let is_exhaustion = |&it: &Handle| is(it, "java/lang/OutOfMemoryError") || is(it, "java/lang/StackOverflowError");
    let Some(error) = thread.with_causes(exception).find(is_exhaustion).filter(|_| options().explain_errors) else {
        return;
    };
    if is(error, "java/lang/OutOfMemoryError") {
        let message = thread.exception_message(error).unwrap_or_default();
        thread.blocking(|| print_for(&message));
    } else if let Some(finding) = overflow::explain(thread, error) {
        FIRST_OVERFLOW.get_or_init(|| finding.clone());
        thread.blocking(|| tell(&finding));
    }
}
