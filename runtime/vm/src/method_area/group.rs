//! Classes that are unloaded together.

use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use tenure_alloc::{Arena, ChunkPool};
use tenure_gc::{Global, ShapeId, Strength};

use super::{Class, Loader};
use crate::{Handle, Thread, vm};

/// The classes of one loader, or one hidden class, with the arena that holds them.
pub struct ClassGroup {
    arena: Arena,
    /// The object whose death unloads the group. The boot loader's group has none.
    anchor: Option<Global>,
    permanent: bool,
    loader: Option<Loader>,
    contents: Mutex<GroupContents>,
}

/// What a group owns outside its arena.
#[derive(Default)]
pub(crate) struct GroupContents {
    pub classes: Vec<&'static Class>,
    pub shapes: Vec<ShapeId>,
    pub mirrors: Vec<Global>,
}

impl ClassGroup {
    pub(super) fn new(pool: Arc<ChunkPool>, anchor: Option<Global>, permanent: bool, loader: Option<Loader>) -> Self {
        Self { arena: Arena::new(pool), anchor, permanent, loader, contents: Mutex::default() }
    }

    /// Makes the group of a new loader, and returns the loader.
    pub(super) fn for_loader(thread: &mut Thread, object: Handle, permanent: bool) -> &'static Loader {
        let anchor = thread.new_global(object, if permanent { Strength::Strong } else { Strength::WeakInFull });
        let group = vm().metaspace.add_group(Some(anchor), permanent, Some(Loader::new(false)));
        group.loader.as_ref().expect("it was just given one")
    }

    /// Makes the group of a hidden class that is unloaded when `anchor` dies.
    pub(crate) fn for_hidden_class(thread: &mut Thread, anchor: Handle) -> &'static Self {
        vm().metaspace.add_group(Some(thread.new_global(anchor, Strength::WeakInFull)), false, None)
    }

    /// Whether its classes are never unloaded.
    pub fn is_permanent(&self) -> bool {
        self.permanent
    }

    /// Whether a collection has found its classes unreachable.
    pub(crate) fn is_dead(&self) -> bool {
        self.anchor.as_ref().is_some_and(Global::is_cleared)
    }

    /// The loader whose group it is, unless it is that of one hidden class.
    pub fn loader(&self) -> Option<&Loader> {
        self.loader.as_ref()
    }

    /// The arena with its metadata.
    pub fn arena(&self) -> &Arena {
        &self.arena
    }

    /// Its classes, array classes included.
    pub fn classes(&self) -> Vec<&'static Class> {
        self.lock().classes.clone()
    }

    /// The object whose death unloads it.
    pub fn anchor(&self, thread: &Thread) -> Option<Handle> {
        thread.upgrade(self.anchor.as_ref()?)
    }

    /// Also serialises changes to the metadata in the arena. Never held across a safepoint.
    pub(crate) fn lock(&self) -> MutexGuard<'_, GroupContents> {
        self.contents.lock()
    }
}
