//! Each kind of damage, done on purpose, is found and named.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use tenure_gc::{Address, Bytes, Damage, Mutator, ObjRef, Root, RootVisitor, Slot, StackRoots, Strength, header};

use crate::fixture::{Fixture, NEXT, TEST, VALUE, verified};

/// What the verifier says once `damage` has had its way with an old node and a young one.
fn verdict(damage: impl FnOnce(&mut Mutator, ObjRef, ObjRef)) -> Result<(), Damage> {
    let fixture = Fixture::new(&verified(8));
    let mutator = &mut fixture.heap.attach();
    let old = fixture.node(mutator, 1);
    mutator.collect_full(TEST);
    let young = fixture.node(mutator, 2);
    // SAFETY: nothing moves before the end of the test.
    let [old, young] = [old, young].map(|node| unsafe { mutator.get(node).raw() });
    assert_eq!(mutator.stop_the_world(|world| world.verify()), Ok(()));
    damage(mutator, old, young);
    mutator.stop_the_world(|world| world.verify())
}

fn place(object: ObjRef, offset: u32) -> Slot {
    // SAFETY: the place is inside a node, and only the verifier will look at it.
    unsafe { object.slot(offset as usize) }
}

fn middle_of(object: ObjRef) -> Option<ObjRef> {
    // SAFETY: only the verifier will look at it.
    Some(unsafe { ObjRef::from_address(object.address() + Bytes(8)) })
}

#[test]
fn a_store_with_no_barrier() {
    assert_eq!(verdict(|mutator, old, young| mutator.write(place(old, NEXT), Some(young))), Ok(()));
    let found = verdict(|_, old, young| place(old, NEXT).store(Some(young)));
    assert!(matches!(found, Err(Damage::MissingCard { offset: 8, .. })), "{found:?}");
}

#[test]
fn a_mark_on_what_is_no_slot() {
    let found = verdict(|mutator, old, _| mutator.remember(place(old, VALUE)));
    assert!(matches!(found, Err(Damage::Card(_))), "{found:?}");
}

#[test]
fn a_field_that_refers_to_no_object() {
    let found = verdict(|_, old, young| place(young, NEXT).store(middle_of(old)));
    assert!(matches!(found, Err(Damage::Dangling { offset: 8, .. })), "{found:?}");
}

#[test]
fn a_root_that_refers_to_no_object() {
    let found = verdict(|mutator, old, _| _ = mutator.adopt(middle_of(old).unwrap()).root());
    assert!(matches!(found, Err(Damage::DanglingRoot(Root::Mutator(_), _))), "{found:?}");
}

#[test]
fn a_global_written_behind_the_heaps_back() {
    let mut kept = None;
    let found = verdict(|mutator, old, young| {
        let global = kept.insert(mutator.new_global(Some(old), Strength::Strong));
        // SAFETY: the address is that of the global's slot.
        unsafe { Slot::at(global.address()) }.store(Some(young));
    });
    assert!(matches!(found, Err(Damage::HiddenRoot(Root::Global(Strength::Strong), _))), "{found:?}");
}

#[test]
fn a_frame_written_while_its_thread_waits() {
    struct Frame(AtomicU32);
    // SAFETY: the one slot is visited. The test breaks the rule on writing it, for the verifier to find.
    unsafe impl StackRoots for Frame {
        fn visit(&self, visitor: &mut RootVisitor<'_>) {
            // SAFETY: the cell holds only references.
            visitor.visit(unsafe { Slot::at(Address::from_ptr(&self.0)) });
        }
    }
    let (fixture, frame) = (Fixture::new(&verified(8)), Arc::new(Frame(AtomicU32::new(0))));
    let (mut waiter, mut mutator) = (fixture.heap.attach(), fixture.heap.attach());
    waiter.add_stack_roots(frame.clone());
    let found = waiter.blocking(|| {
        mutator.collect_young(TEST);
        let young = fixture.node(&mut mutator, 1);
        // SAFETY: nothing moves before the end of the test.
        frame.0.store(unsafe { mutator.get(young).raw() }.bits(), Relaxed);
        mutator.stop_the_world(|world| world.verify())
    });
    assert!(matches!(found, Err(Damage::HiddenRoot(Root::Mutator(id), _)) if id == waiter.id()), "{found:?}");
}

#[test]
fn a_bad_header() {
    for bits in [header::FORWARDED, header::SELF_FORWARDED, 1 << 63] {
        let found = verdict(|_, old, _| _ = old.header().fetch_or(bits, Relaxed));
        assert!(matches!(found, Err(Damage::Object { header, .. }) if header & bits == bits), "{found:?}");
    }
}

#[test]
fn an_array_longer_than_its_space() {
    let fixture = Fixture::new(&verified(8));
    let mutator = &mut fixture.heap.attach();
    let array = fixture.array(mutator, Bytes(64)).unwrap();
    // SAFETY: only the verifier will look at the length.
    unsafe { (mutator.get(array).raw().address() + Bytes(header::LENGTH_OFFSET)).write(i32::MAX) };
    assert!(matches!(mutator.stop_the_world(|world| world.verify()), Err(Damage::Object { .. })));
}
