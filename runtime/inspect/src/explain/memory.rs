//! Findings about what fills the heap and direct memory.

use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tenure_classfile::Utf8;
use tenure_vm::vm;

use super::loaders::Family;
use super::retainers::{self, Retainer};
use super::{Finding, flag_size};
use crate::graph::{Dominators, Exceeded, Graph};
use crate::heap::Object;
use crate::text::Size;

/// A retainer of this share of an area's limit is a finding.
const SUSPECT_SHARE: usize = 4;
/// So is one that has grown by a quarter, and by this much, since the last look.
const SUSPECT_GROWTH: usize = 8 << 20;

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
        let is_large = retainer.bytes >= max_heap() / SUSPECT_SHARE;
        if growth.is_some() || is_large {
            let mut details = retainer.details();
            details.extend(
                growth.map(|(ago, before)| format!("It has grown from {} in {:.1} s", Size(before), ago.as_secs_f64())),
            );
            let sign = match is_large {
                true => format!("holds {}% of the heap", retainer.bytes * 100 / max_heap()),
                false => "is growing".into(),
            };
            let title = format!("Possible memory leak: {} {sign}", retainer.subject());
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
