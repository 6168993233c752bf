//! The references from outside the heap: globals, each mutator's local handles, and the embedder's own frames.

mod census;
mod globals;
mod locals;
mod pending;

pub use self::census::Root;
pub(crate) use self::census::for_each_root;
pub(crate) use self::globals::Globals;
pub use self::globals::{Global, Strength};
pub use self::locals::LocalMark;
pub(crate) use self::locals::Locals;
pub use self::pending::PendingList;
use crate::object::Boundary;
use crate::{ObjRef, Slot};

/// Roots that belong to one mutator and are kept by the embedder, such as the frames of a VM stack.
///
/// # Safety
/// `visit` passes every slot to the visitor. Unless [`RootVisitor::is_full`], it may leave out a slot that has not
/// been written since the visitor returned `false` for it. The slots change only while their mutator is running.
pub unsafe trait StackRoots: Send + Sync {
    /// Visits the roots. It is called in a pause, on any thread, and must not follow the references that it finds.
    fn visit(&self, visitor: &mut RootVisitor<'_>);
}

/// What a collection, the verifier or a heap walk does with the roots that it is shown.
pub(crate) trait RootSink {
    /// Takes in `object`, which `slot` holds if there is one, and returns where the object is now.
    fn root(&mut self, slot: Option<Slot>, object: ObjRef) -> ObjRef;
}

impl<F: FnMut(Option<Slot>, ObjRef) -> ObjRef> RootSink for F {
    fn root(&mut self, slot: Option<Slot>, object: ObjRef) -> ObjRef {
        self(slot, object)
    }
}

/// Receives the roots of one mutator.
pub struct RootVisitor<'a> {
    sink: &'a mut dyn RootSink,
    boundary: Boundary,
    full: bool,
    found_young: bool,
}

impl<'a> RootVisitor<'a> {
    pub(crate) fn new(sink: &'a mut dyn RootSink, boundary: Boundary, full: bool) -> Self {
        Self { sink, boundary, full, found_young: false }
    }

    /// Whether every root is wanted, as in a full collection, and not only those that may be young.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.full
    }

    /// Keeps the object in `slot` alive, and sees that the slot is updated before the pause ends. Visiting a slot
    /// twice does no harm. Returns whether the slot may hold a young reference afterwards.
    #[inline(always)]
    pub fn visit(&mut self, slot: Slot) -> bool {
        let value = slot.load();
        let Some(object) = (if self.full { value } else { self.boundary.young(value) }) else { return false };
        let young = self.boundary.is_young(self.sink.root(Some(slot), object));
        self.found_young |= young;
        young
    }

    /// If [`is_full`](Self::is_full), keeps alive an object whose own slot is elsewhere, such as in a
    /// [`Strength::WeakInFull`] global.
    #[inline]
    pub fn keep_alive(&mut self, object: ObjRef) {
        if self.full {
            self.sink.root(None, object);
        }
    }

    /// Whether any slot visited so far may hold a young reference.
    pub(crate) fn found_young(&self) -> bool {
        self.found_young
    }
}
