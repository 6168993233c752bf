//! The list of references that a collection has cleared, until the embedder takes them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::sync::{Condvar, Mutex};

use crate::{ObjRef, Slot};

/// The references that wait for the embedder, linked through their `discovered` fields.
#[derive(Default)]
pub struct PendingList {
    head: AtomicU32,
    /// Held to test the head before sleeping, and to wake the sleepers.
    lock: Mutex<()>,
    occupied: Condvar,
}

impl PendingList {
    /// The root that holds the first reference.
    pub fn head(&self) -> Slot {
        Slot::of(&self.head)
    }

    pub(crate) fn is_occupied(&self) -> bool {
        self.head.load(Relaxed) != 0
    }

    pub(crate) fn take(&self) -> Option<ObjRef> {
        // SAFETY: the head is a root. Relaxed: only pauses add to the list, and the caller is running.
        unsafe { ObjRef::from_bits(self.head.swap(0, Relaxed)) }
    }

    /// Sleeps until the list is not empty.
    pub fn wait(&self) {
        let mut lock = self.lock.lock();
        while !self.is_occupied() {
            self.occupied.wait(&mut lock);
        }
    }

    /// Wakes the waiters, if a pause has left them something.
    pub fn announce(&self) {
        if self.is_occupied() {
            drop(self.lock.lock());
            self.occupied.notify_all();
        }
    }
}
