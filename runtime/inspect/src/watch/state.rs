//! One moment of the live picture.

use parking_lot::Mutex;
use serde_json::{Value, json};
use tenure_gc::{ObjRef, PauseKind};
use tenure_vm::{Detail, Frame, Thread, ThreadSnapshot, vm};

use crate::text::{Count, Plain};
use crate::threads::{describe_frame, describe_state};

const MOST_TLABS: usize = 1000;
const MOST_THREADS: usize = 300;
const MOST_FRAMES: usize = 40;

/// How many collections there had been, and since then the address and the thread of each refill in eden.
static TLABS: Mutex<(u64, Vec<(usize, usize)>)> = Mutex::new((0, Vec::new()));

fn collections() -> u64 {
    vm().heap().collections(PauseKind::Young) + vm().heap().collections(PauseKind::Full)
}

/// `object` is the first in a TLAB, or is too large for one.
pub(super) fn note_refill(thread: &Thread, object: ObjRef) {
    let (epoch, tlabs) = &mut *TLABS.lock();
    if std::mem::replace(epoch, collections()) != *epoch {
        tlabs.clear();
    }
    if tlabs.len() < MOST_TLABS && vm().heap().is_young(object) {
        tlabs.push((object.address().0, thread.number()));
    }
}

pub(super) fn now(thread: &mut Thread) -> Value {
    let (map, mut tlabs, threads) = thread.stop_the_world_for("Watch", |viewer, world| {
        let tlabs = Some(TLABS.lock().clone()).filter(|(epoch, _)| *epoch == collections()).unwrap_or_default().1;
        let last = vm().threads().get(MOST_THREADS).map_or(usize::MAX, |record| record.number());
        let detail = Detail { frames: MOST_FRAMES, ..Detail::default() };
        let snapshot =
            tenure_jdk::has_booted().then(|| viewer.snapshot_of(world, detail, |record| record.number() < last));
        (vm().heap().space_map(), tlabs, snapshot.map(|snapshot| snapshot.threads).unwrap_or_default())
    });
    let [(eden_start, eden), _, _, (_, old)] = map.spaces;
    tlabs.sort_unstable();
    let tlabs: Vec<_> = tlabs.into_iter().map(|(address, thread)| [address - eden_start.0, thread]).collect();
    let area = |name: &str, used: usize, capacity: usize, note: &str| json!({ "name": name, "used": used, "capacity": capacity, "note": note });
    let survivor = |index: usize| {
        let (usage, role) = (map.spaces[index].1, if index == map.survivor { "from" } else { "to" });
        area(&format!("Survivor {}", index - 1), usage.used.0, usage.capacity.0, role)
    };
    let (metaspace, stats, (loaded, unloaded)) = (vm().metaspace_usage(), vm().heap().stats(), vm().class_counts());
    let mut areas = vec![
        area("Eden", eden.used.0, eden.capacity.0, "one block for each TLAB, in its thread's colour"),
        survivor(1),
        survivor(2),
        area("Old generation", old.used.0, old.capacity.0, ""),
        area("Metaspace", metaspace.used.0, vm().options().metaspace_limit.unwrap_or(metaspace.committed).0, ""),
        area("Direct memory", tenure_jdk::unsafe_memory().0, crate::explain::max_direct(), ""),
    ];
    areas.extend(vm().code_cache_usage().map(|code| area("Code cache", code.used, code.reserved, "")));
    areas[0]["tlabs"] = json!(tlabs);
    let seconds = tenure_jdk::uptime().as_secs_f64();
    let figures = [
        ("Uptime", format!("{seconds:.1} s")),
        ("Young collections", Count(stats.young.count as usize).to_string()),
        ("Full collections", Count(stats.full.count as usize).to_string()),
        ("Time in pauses", format!("{:.1}%", (stats.young.time + stats.full.time).as_secs_f64() * 100.0 / seconds)),
        ("Classes", Count(loaded.saturating_sub(unloaded) as usize).to_string()),
        ("Threads", Count(threads.len()).to_string()),
    ];
    let threads: Value = threads.iter().take(MOST_THREADS).map(|subject| describe(thread, subject)).collect();
    json!({ "seconds": seconds, "figures": figures, "areas": areas, "threads": threads })
}

fn describe(viewer: &Thread, subject: &ThreadSnapshot) -> Value {
    let frames = subject.frames.iter().map(|&frame| format!("{}  {}", describe_frame(frame), program_counter(frame)));
    json!({
        "number": subject.record.number(),
        "name": Plain(subject.record.name(viewer)).to_string(),
        "state": describe_state(subject.state).1,
        "pc": subject.frames.first().map(|&frame| program_counter(frame)).unwrap_or_default(),
        "frames": frames.collect::<Value>(),
    })
}

fn program_counter(frame: Frame) -> String {
    let Some((code, bci)) = frame.method.code().zip(frame.bci) else { return "pc undefined (native)".into() };
    format!(
        "pc {bci}: {}",
        code.bytecode.get(usize::from(bci)).copied().and_then(tenure_classfile::mnemonic).unwrap_or_default()
    )
}
