//! Young and full collections.

use tenure_gc::{Bytes, Cause, PauseKind};

use crate::fixture::{Fixture, NODE_SIZE, checked_length, verified};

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
                mutator.collect_full(Cause::Requested("test"));
                assert_eq!(checked_length(mutator, list), 50_000);
            });
        }
    });
    assert!(fixture.heap.collections(PauseKind::Young) > 0);
    fixture.heap.attach().collect_full(Cause::Requested("test"));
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
