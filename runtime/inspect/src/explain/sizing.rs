//! Findings about the sizes of the generations, from what collections have done.

use tenure_gc::{Cause, PauseKind, PauseRecord};
use tenure_vm::vm;

use super::memory::max_heap;
use super::{Finding, flag_size};
use crate::history;
use crate::text::{Count, Size};

pub(super) fn find() -> Option<Finding> {
    let latest = history::latest();
    too_small(&latest).or_else(|| premature_promotion(&latest))
}

/// The last two full collections that the program needed left the heap four fifths full.
fn too_small(latest: &[PauseRecord]) -> Option<Finding> {
    let fulls: Vec<_> =
        latest.iter().filter(|it| it.kind == PauseKind::Full && it.cause == Cause::AllocationFailure).collect();
    let is_crowded = |record: &PauseRecord| {
        record.after.used().0 > vm().heap().settings().max_usable().0 / 5 * 4
            || record.after.old.used.0 > record.after.old.max.0 / 10 * 9
    };
    let [.., _, last] = fulls[..] else { return None };
    let (live, span) = (last.after.used().0, last.start + last.duration - fulls[0].start);
    let share = fulls.iter().map(|record| record.duration).sum::<std::time::Duration>().div_duration_f64(span) * 100.0;
    fulls.iter().rev().take(2).all(|record| is_crowded(record)).then(|| Finding {
        kind: "heap-too-small",
        title: format!(
            "The heap is too small: {} of {} is still in use after a full collection",
            Size(live),
            Size(max_heap())
        ),
        details: vec![format!(
            "{} of the last {} collections were full ones, and took {share:.0}% of the time",
            fulls.len(),
            latest.len()
        )],
        advice: format!("unless that is a leak, use -Xmx{}.", flag_size(live * 3)),
    })
}

/// Most of what was promoted had not reached the age for it, and then died in the old generation.
fn premature_promotion(latest: &[PauseRecord]) -> Option<Finding> {
    let (totals, stats, settings) = (history::totals(), vm().heap().stats(), vm().heap().settings());
    let promoted = stats.promoted.0;
    // The adaptive policy promotes early on purpose, where that costs less than copying.
    let is_costly = !settings.adaptive || stats.full.time > tenure_jdk::uptime() / 10;
    if totals.forced_fulls < 2
        || totals.promoted_early * 2 < promoted
        || totals.died_old * 2 < promoted
        || promoted == 0
        || !is_costly
    {
        return None;
    }
    let young = latest.iter().filter(|record| record.kind == PauseKind::Young);
    let (surviving, space) =
        young.map(|it| ((it.after.survivor.used + it.promoted).0, it.before.survivor.capacity.0)).max()?;
    // With this ratio a survivor space is a quarter of the young generation, and it should stay under half full.
    let young = (surviving * 10).max(settings.max_new_size.0);
    let heap = if young > max_heap() / 2 {
        format!(" -Xmx{}", flag_size(young * 2 + stats.after_collection.old.used.0))
    } else {
        String::new()
    };
    let ages = if settings.max_tenuring_threshold < 2 { " -XX:MaxTenuringThreshold=15" } else { "" };
    Some(Finding {
        kind: "premature-promotion",
        title: "Premature promotion: short-lived objects reach the old generation, and only full collections free them"
            .into(),
        details: vec![
            format!(
                "Up to {} survives a young collection, and a survivor space holds {}",
                Size(surviving),
                Size(space)
            ),
            format!(
                "{} was promoted, and {} has since died there, at the cost of {} full collections",
                Size(promoted),
                Size(totals.died_old.min(promoted)),
                Count(totals.forced_fulls)
            ),
        ],
        advice: match settings.adaptive {
            true => format!("give them longer to die, with -Xmx{}.", flag_size(max_heap() * 2)),
            false => format!(
                "use -Xmn{} -XX:SurvivorRatio=2{ages}{heap}, or leave out the flags for the young generation.",
                flag_size(young)
            ),
        },
    })
}
