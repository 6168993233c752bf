//! Young and full collections.

use std::sync::Barrier;

use tenure_gc::{Bytes, Element, PauseKind, Shape};

use crate::fixture::{Fixture, NODE_SIZE, TEST, VALUE, checked_length, verified};

#[test]
fn lists_of_several_threads_survive_both_kinds_of_collection() {
    let fixture = Fixture::new(&verified(32));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mutator = &mut fixture.heap.attach();
                let list = fixture.list(mutator, 50_000);
                fixture.churn(mutator, Bytes::mib(20));
                assert_eq!(checked_length(mutator, list), 50_000);
                mutator.collect_full(TEST);
                assert_eq!(checked_length(mutator, list), 50_000);
            });
        }
    });
    assert!(fixture.heap.collections(PauseKind::Young) > 0);
    fixture.heap.attach().collect_full(TEST);
    assert_eq!(fixture.heap.usage().used(), Bytes::ZERO);
}

#[test]
fn an_exhausted_heap_recovers() {
    let fixture = Fixture::new(&verified(8));
    let mutator = &mut fixture.heap.attach();
    for _ in 0..3 {
        mutator.scope(|mutator| {
            let list = fixture.list(mutator, 1);
            while fixture.push(mutator, list).is_ok() {}
            let filled = NODE_SIZE * checked_length(mutator, list);
            assert!(filled > Bytes::mib(7), "exhausted at {filled}");
        });
    }
}

#[test]
fn a_young_collection_reads_only_the_cards_that_were_written() {
    let fixture = Fixture::new(&verified(64));
    let mutator = &mut fixture.heap.attach();
    let shape = fixture.heap.define_shape(Shape::Array { element: Element::Reference, base: 16 }).unwrap();
    let array = mutator.new_array(shape, 4_000_000).unwrap();
    assert!(!mutator.get(array).is_young());
    let indices = [0, 1, 2_000_000, 3_999_999];
    for index in indices {
        mutator.scope(|mutator| {
            let node = fixture.node(mutator, index as u64);
            mutator.get(array).set_element(index, Some(mutator.get(node)));
        });
    }
    (0..17).for_each(|_| mutator.collect_young(TEST));
    let cards: Vec<_> = fixture.take_pauses().iter().filter(|it| it.cause == TEST).map(|it| it.scanned_cards).collect();
    assert_eq!((cards[0], cards[16]), (3, 0));
    assert!(indices.iter().all(|&index| mutator.get(array).element(index).unwrap().read::<u64>(VALUE) == index as u64));
}

#[test]
fn a_young_collection_skips_waiting_threads_whose_roots_are_old() {
    let fixture = Fixture::new(&verified(8));
    let (ready, done) = (Barrier::new(21), Barrier::new(21));
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| {
                let mutator = &mut fixture.heap.attach();
                let list = fixture.list(mutator, 100);
                mutator.blocking(|| (ready.wait(), done.wait()));
                assert_eq!(checked_length(mutator, list), 100);
            });
        }
        ready.wait();
        let mut mutator = fixture.heap.attach();
        (0..17).for_each(|_| mutator.collect_young(TEST));
        done.wait();
    });
    let scanned: Vec<_> = fixture.take_pauses().iter().map(|pause| pause.scanned_mutators).collect();
    assert_eq!((scanned[0], scanned[16]), (21, 1));
}

#[test]
fn a_pause_waits_for_a_critical_section() {
    let fixture = Fixture::new(&verified(8));
    let mut mutator = fixture.heap.attach();
    let list = fixture.list(&mut mutator, 10);
    mutator.enter_critical();
    std::thread::scope(|scope| {
        let collector = scope.spawn(|| fixture.heap.attach().collect_full(TEST));
        while !mutator.is_poll_due() {
            std::thread::yield_now();
        }
        mutator.poll();
        mutator.blocking(std::thread::yield_now);
        fixture.push(&mut mutator, list).unwrap();
        assert!(mutator.get(list).is_young() && fixture.take_pauses().is_empty());
        mutator.leave_critical();
        mutator.blocking(|| collector.join()).unwrap();
    });
    assert!(!mutator.get(list).is_young());
    assert_eq!(checked_length(&mutator, list), 11);
}

#[test]
fn a_heap_that_threads_fill_together_can_be_walked_at_any_time() {
    let fixture = Fixture::new(&verified(64));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mutator = &mut fixture.heap.attach();
                let list = fixture.list(mutator, 100);
                for _ in 0..20 {
                    fixture.churn(mutator, Bytes::mib(3));
                    mutator.stop_the_world(|stopped| stopped.verify()).unwrap();
                }
                assert_eq!(checked_length(mutator, list), 100);
            });
        }
    });
    assert!(fixture.heap.collections(PauseKind::Young) > 0);
}

#[test]
fn a_global_keeps_the_object_that_it_was_last_given() {
    let fixture = Fixture::new(&verified(8));
    let mutator = &mut fixture.heap.attach();
    let global = mutator.new_global(None, tenure_gc::Strength::Strong);
    for value in [1, 2] {
        mutator.scope(|mutator| {
            let node = fixture.node(mutator, value);
            mutator.set_global(&global, Some(mutator.get(node)));
        });
        mutator.collect_young(TEST);
        assert_eq!(mutator.get_global(&global).map(|node| node.read(crate::fixture::VALUE)), Some(value));
    }
}
