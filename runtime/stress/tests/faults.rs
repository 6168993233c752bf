//! Every workload passes on a sound heap, and the checks notice faults that another thread injects.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tenure_gc::{Bytes, Heap, HeapConfig, Mutator, ObjRef};
use tenure_stress::{Failure, Plan, Report, Workload, run};

/// The size of the workloads' nodes, and the offsets of their first link and their changeable number.
const NODE_SIZE: Bytes = Bytes(40);
const LINK: usize = 8;
const VALUE: Bytes = Bytes(32);

fn small_heap(config: HeapConfig) -> Arc<Heap> {
    Heap::new(&HeapConfig { max_heap: Some(Bytes::mib(16)), ..config }).unwrap()
}

fn plan(workload: Option<Workload>, duration: Duration) -> Plan {
    Plan { threads: 4, duration, workload, seed: 1, stack_size: Bytes::kib(256), patience: Duration::from_secs(60) }
}

#[test]
fn every_workload_passes_under_the_verifier() {
    for &workload in Workload::ALL {
        let heap = small_heap(HeapConfig { verify_after_gc: Some(true), stress_gc: Some(2000), ..Default::default() });
        let report = run(&heap, &plan(Some(workload), Duration::from_millis(200)), |_| {});
        assert_eq!(report.failure, None, "{workload:?}");
        assert!(report.steps[workload as usize].1 > 0, "{workload:?}");
    }
}

/// Runs `plan` while another mutator of the same heap repeats `sabotage`.
fn sabotaged(plan: &Plan, sabotage: impl Fn(&mut Mutator) + Sync) -> Report {
    let (heap, done) = (small_heap(HeapConfig::default()), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let mut mutator = heap.attach();
            while !done.load(Relaxed) {
                sabotage(&mut mutator);
            }
        });
        let report = run(&heap, plan, |_| {});
        done.store(true, Relaxed);
        report
    })
}

/// The failure of `workload` when `damage` is done to every node, again and again.
fn failure_with(workload: Workload, damage: impl Fn(ObjRef) + Sync) -> String {
    let report = sabotaged(&plan(Some(workload), Duration::from_secs(20)), |mutator| {
        mutator.blocking(|| std::thread::sleep(Duration::from_millis(20)));
        mutator.stop_the_world(|world| {
            // An array of a node's size has no such slots.
            let is_node = |object: ObjRef| {
                let mut offsets = Vec::new();
                world.heap().for_each_slot(object, |slot| offsets.push((slot.address() - object.address()).0));
                offsets.sort_unstable();
                world.heap().size_of(object) == NODE_SIZE && offsets == [LINK, LINK + 4]
            };
            let visit = |object| {
                if is_node(object) {
                    damage(object);
                }
            };
            // SAFETY: no reference is kept.
            unsafe { world.for_each_object(visit) };
        });
    });
    match report.failure {
        Some(Failure::Broken(message)) => message,
        other => panic!("{workload:?} ended with {other:?}"),
    }
}

#[test]
fn a_lost_link_is_caught() {
    for workload in [Workload::Churn, Workload::Trees, Workload::Graph, Workload::Threads] {
        // SAFETY: a node has a reference there.
        let message = failure_with(workload, |node| unsafe { node.slot(LINK) }.store(None));
        assert!(message.contains(workload.name()) && message.contains("leads to node None"), "{message}");
    }
}

#[test]
fn a_damaged_number_is_caught() {
    for workload in [Workload::OldToYoung, Workload::LargeArrays, Workload::DeepStacks] {
        // SAFETY: a node's checksum is there.
        let message = failure_with(workload, |node| unsafe { (node.address() + VALUE - Bytes(8)).write(0_u64) });
        assert!(message.contains("wrong checksum"), "{message}");
    }
}

#[test]
fn a_lost_update_is_caught() {
    // SAFETY: a node has a number there.
    let message = failure_with(Workload::Monitors, |node| unsafe { (node.address() + VALUE).write(-1_000_000_i64) });
    assert!(message.contains("should hold") || message.contains("past the turnstile"), "{message}");
}

#[test]
fn a_thread_that_never_polls_is_reported_as_a_hang() {
    let plan = Plan { patience: Duration::from_millis(500), ..plan(Some(Workload::Churn), Duration::from_secs(60)) };
    let report = sabotaged(&plan, |_| std::thread::sleep(Duration::from_millis(10)));
    assert!(matches!(&report.failure, Some(Failure::Hung(message)) if message.contains("no step ended")), "{report}");
}
