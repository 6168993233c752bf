//! Fat monitors: the queues of threads that want a lock or a notification, in a table keyed by identity hash.
//!
//! The lock itself never leaves the header, so a fat monitor holds no owner and no count. It exists only while some
//! thread is queued on it, and that thread keeps the object alive (H2). So it never outlives its object, no collection
//! visits the table, and a lock is thin again as soon as contention ends.
//!
//! Invariant F1: while a monitor has entrants, either its lock is inflated, or a thread that was given its turn has
//! yet to call [`Monitors::lock_or_queue`], which inflates it again. So an entrant is never forgotten, and until that
//! successor runs, the threads that are running use the lock at the thin price.
//!
//! Only running threads lock a bucket, and none reaches a safepoint while it holds one.

use std::collections::VecDeque;

use tenure_alloc::sync::{Mutex, bounded};
use tenure_gc::ObjRef;

use crate::parker::Signals;
use crate::{Host, ThreadHandle, ThreadState, lock_word};

const BUCKETS: usize = bounded(256, 1);

/// The fat monitors of one heap. All of that heap's threads must use the same table.
#[derive(Debug)]
pub struct Monitors {
    buckets: Box<[Mutex<Vec<FatMonitor>>]>,
    /// Whether a lock's holder can be running while another thread spins.
    pub(crate) spinning_pays: bool,
}

#[derive(Debug, Default)]
struct FatMonitor {
    /// The threads that want the lock.
    entrants: VecDeque<ThreadHandle>,
    /// The wait set.
    waiters: VecDeque<ThreadHandle>,
}

impl FatMonitor {
    /// The monitor's object, or `None` if no thread is queued.
    fn object(&self) -> Option<ObjRef> {
        self.entrants.front().or(self.waiters.front())?.0.blocker().load()
    }
}

impl Monitors {
    /// An empty table for a machine on which `processors` threads can run at once.
    pub fn new(processors: usize) -> Self {
        Self { buckets: (0..BUCKETS).map(|_| Mutex::default()).collect(), spinning_pays: processors > 1 }
    }

    /// How many fat monitors there are now.
    pub fn count(&self) -> usize {
        self.buckets.iter().map(|bucket| bucket.lock().len()).sum()
    }

    /// Runs `work` on `object`'s fat monitor with its bucket locked. The monitor stays only if a thread is queued.
    fn with<R>(&self, host: &impl Host, object: ObjRef, work: impl FnOnce(&mut FatMonitor) -> R) -> R {
        let mut bucket = self.buckets[host.identity_hash(object) as usize % self.buckets.len()].lock();
        let found = bucket.iter().position(|monitor| monitor.object() == Some(object));
        let mut monitor = found.map(|index| bucket.swap_remove(index)).unwrap_or_default();
        let result = work(&mut monitor);
        if monitor.object().is_some() {
            bucket.push(monitor);
        }
        result
    }

    /// Takes the lock and returns `true`, or else queues `thread`, whose blocker is `object`, for its turn.
    pub(crate) fn lock_or_queue(&self, host: &impl Host, object: ObjRef, thread: &ThreadHandle) -> bool {
        self.with(host, object, |monitor| {
            let locked = lock_word::lock_or_inflate(host.header(object), !monitor.entrants.is_empty());
            monitor.entrants.extend((!locked).then(|| thread.clone()));
            locked
        })
    }

    /// Lets go of the lock and gives the first entrant its turn. In the same step `waiter`, whose blocker is `object`,
    /// joins the wait set.
    pub(crate) fn unlock(&self, host: &impl Host, object: ObjRef, waiter: Option<&ThreadHandle>) {
        let successor = self.with(host, object, |monitor| {
            monitor.waiters.extend(waiter.cloned());
            lock_word::unlock(host.header(object));
            monitor.entrants.pop_front()
        });
        if let Some(successor) = successor {
            successor.0.parker.raise(Signals::TURN);
        }
    }

    /// Makes entrants of the first `count` waiters. The caller holds the lock, so waking them now would be futile.
    pub(crate) fn notify(&self, host: &impl Host, object: ObjRef, count: usize) {
        self.with(host, object, |FatMonitor { entrants, waiters }| {
            let notified = waiters.drain(..count.min(waiters.len()));
            entrants.extend(notified.inspect(|thread| thread.0.set_state(ThreadState::Blocked)));
            if !entrants.is_empty() {
                lock_word::inflate(host.header(object));
            }
        });
    }

    /// Takes `thread` out of the wait set. `false` means that a notification has done so already.
    pub(crate) fn stop_waiting(&self, host: &impl Host, object: ObjRef, thread: &ThreadHandle) -> bool {
        self.with(host, object, |FatMonitor { waiters, .. }| {
            waiters.iter().position(|waiter| waiter == thread).and_then(|index| waiters.remove(index)).is_some()
        })
    }
}
