//! Findings about the heap, class loaders, direct memory and the number of threads.

use std::cmp::Reverse;
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tenure_classfile::Utf8;
use tenure_vm::{Frame, vm};

use super::retainers::{self, Retainer};
use super::{Finding, flag_size};
use crate::graph::{Dominators, Exceeded, Graph, Path};
use crate::heap::{LoaderShare, Object, World};
use crate::text::{Count, Plain, Size, is_jdk};
use crate::threads::describe_frame;

/// A retainer of this share of an area's limit is a finding.
const SUSPECT_SHARE: usize = 4;
/// So is one that has grown by a quarter, and by this much, since the last look.
const SUSPECT_GROWTH: usize = 8 << 20;
/// So are this many live loaders that each define a class of the same name.
const SUSPECT_COPIES: usize = 3;

pub(super) const LEAK_ADVICE: &str = "remove entries that are no longer needed, or bound the collection";

pub(crate) fn max_heap() -> usize {
    vm().heap().settings().max_heap.0
}

pub(crate) fn max_direct() -> usize {
    let option = tenure_jdk::vm_options().into_iter().find(|option| option.name == "MaxDirectMemorySize");
    option.and_then(|option| option.value.parse().ok()).unwrap_or_else(max_heap)
}

/// Adds what is wrong with the memory of a running program, and returns the live bytes and their largest retainers.
pub(super) fn survey(graph: &Graph<'_>, findings: &mut Vec<Finding>) -> Result<(usize, Vec<Retainer>), Exceeded> {
    /// The uptime of the last look, and what each holder retained then.
    static EARLIER: Mutex<Option<(Duration, HashMap<String, usize>)>> = Mutex::new(None);
    let (tree, now) = (graph.dominators()?, tenure_jdk::uptime());
    let (live, retainers) = heap_retainers(graph, &tree)?;
    let sizes = retainers.iter().rev().map(|it| (it.path.holder.clone(), it.bytes)).collect();
    let earlier = EARLIER.lock().replace((now, sizes));
    for retainer in &retainers {
        let before = earlier.as_ref().and_then(|(then, sizes)| Some((now - *then, *sizes.get(&retainer.path.holder)?)));
        let growth = before.filter(|&(_, before)| retainer.bytes >= before + SUSPECT_GROWTH.max(before / 4));
        if growth.is_some() || retainer.bytes >= max_heap() / SUSPECT_SHARE {
            let mut details = retainer.details();
            details.extend(
                growth.map(|(ago, before)| format!("It has grown from {} in {:.1} s", Size(before), ago.as_secs_f64())),
            );
            let title = format!(
                "Possible memory leak: {} holds {}% of the heap",
                retainer.subject(),
                retainer.bytes * 100 / max_heap()
            );
            findings.push(Finding {
                kind: "heap-leak",
                title,
                details,
                advice: advice_for(retainer) + ". If it is meant to be this large, nothing needs to change.",
            });
        }
    }
    if tenure_jdk::unsafe_memory().0 >= max_direct() / SUSPECT_SHARE {
        let (_, holders) = direct_retainers(graph, &tree)?;
        findings.extend(holders.iter().filter(|it| it.bytes >= max_direct() / SUSPECT_SHARE).map(|it| Finding {
            kind: "direct-memory-leak",
            title: format!(
                "Possible leak of direct buffers: {} holds {}% of direct memory",
                it.subject(),
                it.bytes * 100 / max_direct().max(1)
            ),
            details: it.details(),
            advice: direct_advice(),
        }));
    }
    drop(tree);
    findings.extend(Family::all(graph)?.iter().filter_map(Family::finding));
    Ok((live, retainers))
}

pub(super) fn advice_for(retainer: &Retainer) -> String {
    let is_thread_local = retainer.path.steps.iter().any(|step| step.contains("ThreadLocalMap"));
    if is_thread_local {
        "call ThreadLocal.remove() when a task ends, since a pool's threads live on"
    } else {
        LEAK_ADVICE
    }
    .into()
}

pub(super) fn direct_advice() -> String {
    let larger = flag_size(max_direct() * 2);
    format!(
        "a buffer is freed only once nothing refers to it, so drop or reuse them. If all are needed, use -XX:MaxDirectMemorySize={larger}."
    )
}

pub(super) fn heap_retainers<'w>(
    graph: &Graph<'w>,
    tree: &Dominators<Object<'w>>,
) -> Result<(usize, Vec<Retainer>), Exceeded> {
    retainers::find(graph, tree, |object| graph.world.bytes(object).len())
}

/// The retainers of the buffers that own direct memory. A slice has no cleaner, and a mapped file has a descriptor.
pub(super) fn direct_retainers<'w>(
    graph: &Graph<'w>,
    tree: &Dominators<Object<'w>>,
) -> Result<(usize, Vec<Retainer>), Exceeded> {
    let (world, buffer) = (graph.world, vm().boot_loader().find(Utf8::new(b"java/nio/DirectByteBuffer")));
    retainers::find(graph, tree, |object| {
        let owns = Some(object.class()) == buffer
            && world.follow_named(object, "cleaner").is_some()
            && world.follow_named(object, "fd").is_none();
        if owns { world.int(object, "capacity").unwrap_or(0) as usize } else { 0 }
    })
}

/// The live loaders of one class.
pub(super) struct Family {
    kind: String,
    loaders: usize,
    classes: usize,
    pub bytes: usize,
    /// The class name that the most of them define, and how many do.
    copies: Option<(usize, String)>,
    /// The paths that keep them loaded, each with how many it pins, most first. The JDK's own loaders have none.
    pins: Vec<(usize, Path)>,
}

impl Family {
    /// Every family, largest first.
    pub fn all(graph: &Graph<'_>) -> Result<Vec<Self>, Exceeded> {
        let (permanent, others): (Vec<_>, Vec<_>) =
            LoaderShare::all(graph.world).into_iter().partition(|it| it.loader.group().is_permanent());
        let paths = graph.paths(&others.iter().filter_map(|share| share.object).collect::<Vec<_>>())?;
        let pinned = others.iter().zip(paths).filter(|(_, path)| path.is_some());
        let mut kinds: HashMap<String, Vec<_>> = HashMap::default();
        for (share, path) in pinned.chain(permanent.iter().map(|share| (share, None))) {
            kinds.entry(share.kind()).or_default().push((share, path));
        }
        let mut families: Vec<_> = kinds.into_iter().map(|(kind, members)| Self::of(kind, members)).collect();
        families.sort_by_key(|family| Reverse(family.bytes));
        Ok(families)
    }

    fn of(kind: String, members: Vec<(&LoaderShare<'_>, Option<Path>)>) -> Self {
        let classes =
            || members.iter().flat_map(|(share, _)| &share.classes).filter(|class| class.component().is_none());
        let copies = tally(classes().map(|class| (class.name().as_bytes(), class)))
            .first()
            .map(|(count, class)| (*count, Plain(class).to_string()));
        let pins = tally(members.iter().filter_map(|(_, path)| path.as_ref()).map(|path| (&path.holder, path)));
        Self {
            loaders: members.len(),
            classes: classes().count(),
            bytes: members.iter().map(|(share, _)| share.capacity.0).sum(),
            pins: pins.into_iter().take(3).map(|(count, path)| (count, path.clone())).collect(),
            kind,
            copies,
        }
    }

    pub fn is_leaked(&self) -> bool {
        self.copies.as_ref().is_some_and(|&(count, _)| count >= SUSPECT_COPIES)
    }

    pub fn details(&self) -> Vec<String> {
        let Self { kind, loaders, classes, bytes, .. } = self;
        let mut lines =
            vec![format!("{} {kind}: {} classes in {} of Metaspace", Count(*loaders), Count(*classes), Size(*bytes))];
        lines.extend(
            self.copies
                .iter()
                .filter(|_| self.is_leaked())
                .map(|(count, class)| format!("  {class} is loaded {} times", Count(*count))),
        );
        for (count, path) in &self.pins {
            lines.push(format!("  {} cannot be unloaded because of {}:", Count(*count), path.holder));
            lines.extend(path.steps.iter().map(|step| format!("    {step}")));
        }
        lines
    }

    pub const ADVICE: &str = "a loader stays while anything refers to it, to one of its classes or to an instance, so clear those references when it is retired.";

    fn finding(&self) -> Option<Finding> {
        let (_, path) = self.pins.first().filter(|_| self.is_leaked())?;
        let title = format!("Possible class loader leak: {} keeps old copies of classes loaded", path.holder);
        Some(Finding { kind: "class-loader-leak", title, details: self.details(), advice: Self::ADVICE.into() })
    }
}

/// How often each key occurs, with its first value. The most frequent come first, and of those the earliest.
pub(super) fn tally<K: std::hash::Hash + Eq, V>(items: impl Iterator<Item = (K, V)>) -> Vec<(usize, V)> {
    let (mut indices, mut counts) = (HashMap::default(), Vec::new());
    for (key, value) in items {
        let index = *indices.entry(key).or_insert_with(|| {
            counts.push((0, value));
            counts.len() - 1
        });
        counts[index].0 += 1;
    }
    counts.sort_by_key(|&(count, _)| Reverse(count));
    counts
}

/// The innermost of `frames` that is the program's own, or else the innermost.
pub(crate) fn own_frame(frames: impl Iterator<Item = Frame>) -> Option<String> {
    let (mut frames, is_own) =
        (frames.peekable(), |frame: &Frame| !is_jdk(frame.method.class()) && !frame.method.is_hidden());
    let innermost = frames.peek().copied();
    frames.find(is_own).or(innermost).map(describe_frame)
}

/// The largest groups of threads that have like names and are at the same place.
pub(super) fn thread_groups(world: World<'_>) -> Vec<String> {
    let describe = |record: std::sync::Arc<tenure_vm::ThreadRecord>| {
        let name = record.name(world.viewer);
        let stem: Vec<_> = name
            .split(|c: char| c.is_ascii_digit())
            .enumerate()
            .filter(|(at, part)| *at == 0 || !part.is_empty())
            .collect();
        let stem = stem.iter().map(|(_, part)| *part).collect::<Vec<_>>().join("*")
            + if name.ends_with(|c: char| c.is_ascii_digit()) { "*" } else { "" };
        let text = format!(
            "named \"{}\" at {}",
            Plain(stem),
            own_frame(record.frames(world.stopped)).unwrap_or_else(|| "their start".into())
        );
        (text.clone(), text)
    };
    let groups = tally(vm().threads().into_iter().map(describe));
    groups
        .into_iter()
        .enumerate()
        .take(3)
        .filter(|(rank, group)| *rank == 0 || group.0 > 1)
        .map(|(_, (count, text))| format!("{} {text}", Count(count)))
        .collect()
}
