//! What an operation can see while the world is stopped.

use tenure_alloc::Bytes;

use crate::filler::is_filler;
use crate::mutator::Record;
use crate::roots::for_each_root;
use crate::safepoint::Pause;
use crate::{Damage, Heap, Mutator, MutatorId, ObjRef, Root, verify};

/// Proof that every other mutator is stopped or in native code.
pub struct Stopped<'a> {
    mutator: &'a Mutator,
    pause: &'a Pause<'a, Record>,
}

impl<'a> Stopped<'a> {
    pub(crate) fn new(mutator: &'a Mutator, pause: &'a Pause<'a, Record>) -> Self {
        crate::collect::gather(mutator.heap(), pause, &mut mutator.heap().collector.lock());
        Self { mutator, pause }
    }

    /// The mutator that stopped the world.
    pub fn mutator(&self) -> &'a Mutator {
        self.mutator
    }

    /// The heap.
    pub fn heap(&self) -> &'a Heap {
        self.mutator.heap()
    }

    /// Every attached mutator, with the bytes that it has allocated.
    pub fn mutators(&self) -> impl Iterator<Item = (MutatorId, Bytes)> {
        self.pause.all().map(|record| (record.id, record.stopped(self.pause, |private| private.allocated())))
    }

    /// Calls `visit` with every root that is not null.
    ///
    /// # Safety
    /// The caller keeps [the raw rule](crate).
    pub unsafe fn for_each_root(&self, mut visit: impl FnMut(Root, ObjRef)) {
        // The roots are gathered first, so that `visit` may make handles and globals.
        let mut roots = Vec::new();
        for_each_root(self.heap(), self.pause, |root, object, _| roots.push((root, object)));
        roots.into_iter().for_each(|(root, object)| visit(root, object));
    }

    /// Calls `visit` with every object in address order, dead ones included.
    ///
    /// # Safety
    /// The caller keeps [the raw rule](crate).
    pub unsafe fn for_each_object(&self, mut visit: impl FnMut(ObjRef)) {
        let heap = self.heap();
        heap.spaces.close_lanes();
        for space in heap.spaces.all() {
            // SAFETY: the TLABs were retired when the world stopped.
            unsafe { space.objects(&heap.shapes) }.filter(|object| !is_filler(object.shape())).for_each(&mut visit);
        }
    }

    /// Checks every object, root and card, as `-XX:+VerifyAfterGC` does.
    pub fn verify(&self) -> Result<(), Damage> {
        self.heap().spaces.close_lanes();
        verify::check(self.heap(), self.pause, &self.heap().collector.lock().dirty_cards)
    }
}
