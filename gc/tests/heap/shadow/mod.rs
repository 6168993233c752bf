//! Seeded random programs, run on the heap and on a shadow model that must agree with it after every collection.

mod graph;
mod program;
mod twin;

use tenure_gc::{Bytes, HeapConfig, PauseKind};

use self::program::Program;
use self::twin::Twin;
use crate::fixture::{Fixture, any_config, seeds};

fn start_alone(config: &HeapConfig, seed: u64, scale: u32) -> (Program, Fixture) {
    let fixture = Fixture::new(config);
    (Program::new(Twin::new(fixture.heap.attach(), true), seed, scale), fixture)
}

#[test]
fn small_graphs_with_references_and_unloading() {
    let (mut pending, mut unloaded) = (0, 0);
    for seed in seeds(0..12) {
        let config = HeapConfig { stress_gc: (seed % 3 == 0).then_some(200), ..any_config(seed, 4) };
        let (mut program, _) = start_alone(&config, seed, 60);
        program.run(10_000);
        (pending, unloaded) = (pending + program.twin.went_pending, unloaded + program.twin.unloaded);
    }
    assert!(pending > 100 && unloaded > 100, "{pending} references went pending, and {unloaded} shapes were unloaded");
}

#[test]
fn large_graphs_that_helpers_share() {
    let mut helped = [0; 2];
    let mut run = |seed| {
        let config = HeapConfig { parallel_gc_threads: Some(2 + seed as usize % 3), ..any_config(seed, 48) };
        let (mut program, fixture) = start_alone(&config, seed, 60_000);
        for _ in 0..3 {
            program.build_web().unwrap_or_default();
            program.collect(seed % 2 == 0);
            program.run(100);
        }
        fixture.take_pauses().iter().for_each(|pause| helped[pause.kind as usize] += usize::from(pause.workers > 1));
        helped.iter().all(|&count| count >= 2)
    };
    seeds(0..4).for_each(|seed| _ = run(seed));
    // On a busy machine the helpers may wake too late, so this goes on until they have taken part.
    assert!(seeds(4..200).any(run), "helpers joined only {helped:?} young and full collections");
}

#[test]
fn heaps_too_small_for_the_program() {
    let (mut exhaustions, mut pauses) = (0, Vec::new());
    for seed in seeds(0..8) {
        let (mut program, fixture) = start_alone(&any_config(seed, 2), seed, 30_000);
        program.run(1500);
        exhaustions += program.exhaustions;
        pauses.append(&mut fixture.take_pauses());
    }
    assert!(exhaustions > 0);
    assert!(pauses.iter().any(|pause| pause.promotion_failed));
    assert!(pauses.iter().any(|pause| pause.kind == PauseKind::Full && pause.after.eden.used != Bytes::ZERO));
}

#[test]
fn many_threads_that_come_and_go() {
    for seed in seeds(0..4) {
        let fixture = Fixture::new(&any_config(seed, 4));
        std::thread::scope(|scope| {
            for thread in 0..12 {
                let heap = &fixture.heap;
                scope.spawn(move || {
                    for life in 0..3 {
                        Program::new(Twin::new(heap.attach(), false), seed << 16 | thread << 8 | life, 500).run(700);
                    }
                });
            }
        });
    }
}
