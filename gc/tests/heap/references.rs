//! What the shadow model leaves open: how promptly references are cleared, and when soft ones go.

use std::time::Duration;

use tenure_gc::{Bytes, Handle, HeapConfig, Mutator, PauseKind, ReferenceKind, Shape, Strength};

use crate::fixture::{Fixture, TEST, VALUE, verified};

const REFERENT: u32 = 8;
const LINK: u32 = 16;
const TIMESTAMP: u32 = 24;
const SOFT: ReferenceKind = ReferenceKind::Soft { timestamp: TIMESTAMP };
const FINAL: ReferenceKind = ReferenceKind::Final { next: LINK };

fn reference(fixture: &Fixture, mutator: &mut Mutator, kind: ReferenceKind, referent: Handle) -> Handle {
    let shape = Shape::Reference { size: 32, references: &[LINK], kind, referent: REFERENT, discovered: 12 };
    let reference = mutator.new_object(fixture.heap.define_shape(shape).unwrap()).unwrap();
    mutator.get(reference).set_field(REFERENT, Some(mutator.get(referent)));
    mutator.get(reference).write(TIMESTAMP, fixture.heap.soft_clock());
    reference
}

/// References of these kinds to one node of value 7, which nothing else holds.
fn references<const N: usize>(fixture: &Fixture, mutator: &mut Mutator, kinds: [ReferenceKind; N]) -> [Handle; N] {
    let node = fixture.node(mutator, 7);
    let references = kinds.map(|kind| reference(fixture, mutator, kind, node));
    mutator.set(node, mutator.get(references[0]));
    references
}

fn value(mutator: &Mutator, reference: Handle) -> Option<u64> {
    mutator.get(reference).field(REFERENT).map(|node| node.read(VALUE))
}

#[test]
fn either_collection_clears_weak_then_finalizes_then_clears_phantom() {
    for collect in [Mutator::collect_young, Mutator::collect_full] {
        let fixture = Fixture::new(&verified(8));
        let mutator = &mut fixture.heap.attach();
        let all = references(&fixture, mutator, [ReferenceKind::Weak, FINAL, ReferenceKind::Phantom]);
        let global = mutator.get(all[0]).field(REFERENT).unwrap().to_global(Strength::Weak);
        collect(mutator, TEST);
        assert_eq!(all.map(|reference| value(mutator, reference)), [None, Some(7), Some(7)]);
        assert!(!global.is_cleared());
        mutator.get(all[1]).set_field(REFERENT, None);
        collect(mutator, TEST);
        assert_eq!(value(mutator, all[2]), None);
        assert!(global.is_cleared());
        assert_eq!(fixture.heap.cleared_globals(Strength::Weak), 1);
    }
}

#[test]
fn a_waiter_wakes_when_references_go_pending() {
    let fixture = Fixture::new(&verified(8));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            fixture.heap.attach().wait_for_pending_references();
            assert!(fixture.heap.has_pending_references());
        });
        let mutator = &mut fixture.heap.attach();
        references(&fixture, mutator, [ReferenceKind::Weak]);
        mutator.collect_young(TEST);
    });
}

#[test]
fn a_soft_reference_lasts_until_it_is_stale() {
    for (ms_per_mb, afterwards) in [(1000, Some(7)), (0, None)] {
        let fixture = Fixture::new(&HeapConfig { soft_ref_ms_per_mb: Some(ms_per_mb), ..verified(1024) });
        let mutator = &mut fixture.heap.attach();
        let [soft] = references(&fixture, mutator, [SOFT]);
        std::thread::sleep(Duration::from_millis(2));
        mutator.collect_full(TEST);
        assert_eq!(value(mutator, soft), Some(7), "it was used since the collection before");
        mutator.collect_full(TEST);
        assert_eq!(value(mutator, soft), afterwards);
    }
}

#[test]
fn soft_references_go_before_the_heap_is_exhausted() {
    let fixture = Fixture::new(&HeapConfig { soft_ref_ms_per_mb: Some(u64::MAX), ..verified(8) });
    let mutator = &mut fixture.heap.attach();
    let [first] = references(&fixture, mutator, [SOFT]);
    for _ in 0..100 {
        let array = fixture.array(mutator, Bytes::kib(300)).unwrap();
        let soft = reference(&fixture, mutator, SOFT, array);
        mutator.set(array, mutator.get(soft));
    }
    assert_eq!(value(mutator, first), None);
    assert!(fixture.heap.collections(PauseKind::Full) < 40);
}
