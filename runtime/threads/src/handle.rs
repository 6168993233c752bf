//! The part of a thread that other threads share.
//!
//! Invariant H1: the lock stack belongs to its thread while that is running, and to the pause otherwise.
//!
//! Invariant H2: while a thread is in a fat monitor's queues, its blocker is that monitor's object. The blocker is a
//! root, so a queued thread keeps the object alive, and any running thread can tell from it where the object is now.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenure_gc::{Address, ObjRef, RootVisitor, Slot, StackRoots, Stopped};

use crate::lock_stack::LockStack;
use crate::parker::{Pacer, Parker, Signals};

/// What a thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum ThreadState {
    /// None of the below.
    Running,
    /// Waiting to enter a monitor, or to re-enter one after a wait.
    Blocked,
    /// In a monitor's wait set.
    Waiting,
    /// In a monitor's wait set, with a timeout.
    TimedWaiting,
    /// Parked.
    Parked,
    /// Parked, with a timeout.
    TimedParked,
    /// Asleep.
    Sleeping,
}

impl ThreadState {
    const ALL: [Self; 7] = [
        Self::Running,
        Self::Blocked,
        Self::Waiting,
        Self::TimedWaiting,
        Self::Parked,
        Self::TimedParked,
        Self::Sleeping,
    ];
}

/// A thread as others see it. It can be made before the thread starts, and used after it ends.
#[derive(Clone, Debug, Default)]
pub struct ThreadHandle(pub(crate) Arc<Shared>);

#[derive(Debug, Default)]
pub(crate) struct Shared {
    pub(crate) locks: UnsafeCell<LockStack>,
    /// Whether a [`LocalThread`](crate::LocalThread) has been made for this handle.
    pub(crate) claimed: AtomicBool,
    pub(crate) parker: Parker,
    blocker: AtomicU32,
    state: AtomicU8,
    blocked_count: AtomicU64,
    waited_count: AtomicU64,
    times: Mutex<WaitTimes>,
}

/// Whether waits are timed, which costs each two readings of the clock. Relaxed: it publishes nothing.
static TIMING: AtomicBool = AtomicBool::new(false);

#[derive(Debug, Default)]
struct WaitTimes {
    /// The time spent blocked, and that spent waiting, parked or asleep, up to `since`.
    totals: [Duration; 2],
    since: Option<Instant>,
}

impl WaitTimes {
    /// Brings the totals up to now, for a thread that has been in `state` since the last time.
    fn update(&mut self, state: ThreadState) -> [Duration; 2] {
        let now = Instant::now();
        if let Some(since) = self.since.replace(now).filter(|_| state != ThreadState::Running) {
            self.totals[usize::from(state != ThreadState::Blocked)] += now - since;
        }
        self.totals
    }
}

// SAFETY: only the lock stack is not `Sync`, and H1 gives it one user at a time.
unsafe impl Sync for Shared {}

// SAFETY: every slot is visited, and only the running thread itself writes them.
unsafe impl StackRoots for Shared {
    fn visit(&self, visitor: &mut RootVisitor<'_>) {
        visitor.visit(self.blocker());
        // SAFETY: this is a pause (H1), in which one worker at a time visits a mutator's roots.
        unsafe { &mut *self.locks.get() }.visit(visitor);
    }
}

impl Shared {
    /// The object whose monitor the thread is entering or waiting on (H2).
    pub(crate) fn blocker(&self) -> Slot {
        // SAFETY: the word holds null or a reference that collections update, and only running threads load it.
        unsafe { Slot::at(Address::from_ptr(&self.blocker)) }
    }

    fn state(&self) -> ThreadState {
        ThreadState::ALL[usize::from(self.state.load(Acquire))]
    }

    pub(crate) fn set_state(&self, state: ThreadState) {
        if TIMING.load(Relaxed) {
            self.times.lock().update(self.state());
        }
        // Relaxed: the counts are statistics, which the store below publishes.
        match state {
            ThreadState::Running => 0,
            ThreadState::Blocked => self.blocked_count.fetch_add(1, Relaxed),
            _ => self.waited_count.fetch_add(1, Relaxed),
        };
        // Release: pairs with the Acquire in `state`, so whoever sees a thread wait sees what it did before.
        self.state.store(state as u8, Release);
    }
}

impl ThreadHandle {
    /// The handle of a thread that is yet to attach.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the thread the permit that ends one `park`, now or later. Permits do not add up.
    pub fn unpark(&self) {
        self.0.parker.raise(Signals::PERMIT);
    }

    /// Makes the thread's sleep, wait or park look at its interrupt flag again. Set the flag first.
    pub fn interrupt(&self) {
        self.0.parker.raise(Signals::INTERRUPT);
    }

    /// Leaves the thread's sleeps to `pacer`. Only the first call counts, and the thread must not be asleep.
    pub fn pace(&self, pacer: Box<dyn Pacer>) {
        self.0.parker.pacer.get_or_init(|| pacer);
    }

    /// What the thread is doing.
    pub fn state(&self) -> ThreadState {
        self.0.state()
    }

    /// How often the thread has been [`Blocked`](ThreadState::Blocked).
    pub fn blocked_count(&self) -> u64 {
        self.0.blocked_count.load(Relaxed)
    }

    /// How often the thread has waited, parked or slept.
    pub fn waited_count(&self) -> u64 {
        self.0.waited_count.load(Relaxed)
    }

    /// Turns the timing of every thread's waits on or off.
    pub fn time_waits(enabled: bool) {
        TIMING.store(enabled, Relaxed);
    }

    /// Whether waits are timed.
    pub fn times_waits() -> bool {
        TIMING.load(Relaxed)
    }

    /// How long the thread has been blocked, and how long it has waited, parked or slept, if waits are timed.
    pub fn times(&self) -> Option<[Duration; 2]> {
        Self::times_waits().then(|| self.0.times.lock().update(self.state()))
    }

    /// Starts those times again from zero.
    pub fn reset_times(&self) {
        *self.0.times.lock() = WaitTimes { since: Some(Instant::now()), ..WaitTimes::default() };
    }

    /// The object whose monitor the thread is blocked on or waiting on.
    ///
    /// # Safety
    /// The thread is attached to the stopped heap, or to none. The caller keeps [the raw rule](tenure_gc).
    pub unsafe fn blocker(&self, _: &Stopped<'_>) -> Option<ObjRef> {
        self.0.blocker().load()
    }

    /// The objects whose monitors the thread owns, in the order entered. One that it is waiting on is not among them.
    ///
    /// # Safety
    /// As for [`blocker`](Self::blocker).
    pub unsafe fn owned_monitors(&self, world: &Stopped<'_>) -> Vec<ObjRef> {
        // SAFETY: the caller's promise, by which this is a pause of the thread's heap (H1).
        let (locks, given_up) = unsafe { (&*self.0.locks.get(), self.blocker(world)) };
        locks.objects().filter(|&object| Some(object) != given_up).collect()
    }

    /// Whether the thread owns `object`'s monitor. The owner of a monitor is the thread for which this holds.
    ///
    /// # Safety
    /// As for [`blocker`](Self::blocker).
    pub unsafe fn owns(&self, object: ObjRef, world: &Stopped<'_>) -> bool {
        // SAFETY: the caller's promise.
        unsafe { self.owned_monitors(world) }.contains(&object)
    }
}

impl PartialEq for ThreadHandle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ThreadHandle {}
