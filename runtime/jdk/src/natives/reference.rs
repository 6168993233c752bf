//! `java.lang.ref`: the list on which a collection leaves references, and access to a referent that does not revive it.

use std::sync::Arc;

use tenure_vm::schedule::{Blocking, scheduler};
use tenure_vm::{Handle, Java, KnownField, NativeTable, Thread, natives, vm};

use super::ObjectField;

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/ref/Reference" {
        "getAndClearReferencePendingList" "()Ljava/lang/ref/Reference;" => take_pending,
        "hasReferencePendingList" "()Z" => has_pending,
        "waitForReferencePendingList" "()V" => wait_for_pending,
        "refersTo0" "(Ljava/lang/Object;)Z" => refers_to,
        "clear0" "()V" => clear,
    }
    "java/lang/ref/PhantomReference" {
        "refersTo0" "(Ljava/lang/Object;)Z" => refers_to,
    }
};

static REFERENT: ObjectField = KnownField::new("java/lang/ref/Reference", "referent");

fn take_pending(thread: &mut Thread) -> Java<Option<Handle>> {
    // SAFETY: the reference is rooted at once.
    Ok(unsafe { thread.mutator().take_pending_references() }.map(|first| thread.handle(first)))
}

fn has_pending(_: &mut Thread) -> Java<bool> {
    Ok(vm().heap().has_pending_references())
}

fn wait_for_pending(thread: &mut Thread) -> Java<()> {
    if let Some(scheduler) = scheduler() {
        scheduler.await_condition(thread, Blocking::References, Arc::new(|| vm().heap().has_pending_references()));
    }
    thread.mutator_mut().wait_for_pending_references();
    Ok(())
}

fn refers_to(thread: &mut Thread, reference: Handle, object: Option<Handle>) -> Java<bool> {
    Ok(thread.same(thread.get(reference, &REFERENT), object))
}

pub(crate) fn clear(thread: &mut Thread, reference: Handle) -> Java<()> {
    thread.set(reference, &REFERENT, None);
    Ok(())
}
