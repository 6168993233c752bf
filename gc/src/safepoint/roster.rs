//! A set of threads with constant-time insertion and removal, and iteration that costs only its present size.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::Member;

/// The registry's notes on one thread. They are atomic only to be shared: the registry's lock, or a pause, orders them.
#[derive(Default)]
pub(super) struct Places {
    /// The thread's position in each roster plus one, or zero.
    positions: [AtomicUsize; 2],
    /// When the thread's turn ends, in nanoseconds on the registry's clock.
    pub(super) turn_ends: AtomicU64,
}

pub(super) struct Roster<T> {
    members: Vec<Arc<Member<T>>>,
    number: usize,
}

impl<T> Roster<T> {
    /// The two rosters that a thread can be on.
    pub(super) fn pair() -> [Self; 2] {
        [0, 1].map(|number| Self { members: Vec::new(), number })
    }

    pub(super) fn take(&mut self) -> Self {
        Self { members: std::mem::take(&mut self.members), number: self.number }
    }

    pub(super) fn iter(&self) -> std::slice::Iter<'_, Arc<Member<T>>> {
        self.members.iter()
    }

    fn position<'m>(&self, member: &'m Member<T>) -> &'m AtomicUsize {
        &member.places.positions[self.number]
    }

    pub(super) fn insert(&mut self, member: &Arc<Member<T>>) {
        if self.position(member).load(Relaxed) == 0 {
            self.members.push(Arc::clone(member));
            self.position(member).store(self.members.len(), Relaxed);
        }
    }

    pub(super) fn remove(&mut self, member: &Member<T>) {
        if let Some(index) = self.position(member).load(Relaxed).checked_sub(1) {
            self.remove_at(index);
        }
    }

    fn remove_at(&mut self, index: usize) {
        let removed = self.members.swap_remove(index);
        self.position(&removed).store(0, Relaxed);
        if let Some(moved) = self.members.get(index) {
            self.position(moved).store(index + 1, Relaxed);
        }
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(&Arc<Member<T>>) -> bool) {
        for index in (0..self.members.len()).rev() {
            if !keep(&self.members[index]) {
                self.remove_at(index);
            }
        }
    }
}
