//! Stopping the world, at a cost that depends only on the threads that have been running.
//!
//! Each thread has one state word. It enters and leaves native code with one compare-and-swap on that word.
//!
//! 1. The thread that wants a pause sets `ASKED` in the word of every *recent* thread. Those that were in native code
//!    are now held. For the others it arms the limit word, and waits until the last of them has stopped.
//! 2. It does the work itself.
//! 3. It [admits](admission) some of the stopped threads. It clears nobody else's `ASKED`: a held thread finds out when
//!    its compare-and-swap fails, and admits itself.
//!
//! Invariant P1: a thread that is not recent is held, so a pause need not look at it. Admission makes a thread recent,
//! and only a pause, through [`Pause::retain_recent`], makes it otherwise.
//!
//! Invariant P2: every change to a state word, but for the two native transitions, is made under the registry's lock.

mod admission;
mod roster;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tenure_alloc::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use tenure_alloc::sync::atomic::{AtomicU32, AtomicUsize};
use tenure_alloc::sync::{Condvar, Mutex, MutexGuard, spin_until};

use self::admission::Registry;
use self::roster::{Places, Roster};

/// The state word of a thread that may touch the heap.
const RUNNING: u32 = 0;
/// Set while the thread cannot touch the heap.
const NATIVE: u32 = 1;
/// A running thread must stop. A native one must not run without the registry's leave.
const ASKED: u32 = 2;
/// A running thread must admit another when it stops running.
const BATON: u32 = 4;
const HELD: u32 = NATIVE | ASKED;

/// One thread, with the `data` that a pause may use while the thread is not running.
#[repr(C, align(64))]
pub struct Member<T> {
    limit: AtomicUsize,
    /// The limit word of a stack that grows downwards, which is `usize::MAX` when armed. It follows `limit`.
    floor: AtomicUsize,
    resting_floor: AtomicUsize,
    state: AtomicU32,
    admitted: Condvar,
    places: Places,
    /// The embedder's.
    pub data: T,
}

impl<T> Member<T> {
    /// The word that is zero when the thread should poll.
    #[inline(always)]
    pub fn limit_word(&self) -> &AtomicUsize {
        &self.limit
    }

    /// Makes the next poll take its slow path.
    pub fn arm(&self) {
        // Release: pairs with the Acquire in `answer_poll`, so a thread that wipes out this zero then sees `ASKED`.
        self.limit.swap(0, Release);
        self.floor.swap(usize::MAX, Release);
    }

    /// Whether a poll must take its slow path.
    #[inline(always)]
    pub fn is_armed(&self) -> bool {
        // Relaxed: the slow path synchronises.
        self.limit.load(Relaxed) == 0
    }

    /// Puts `limit` in the limit word, unless a poll is due.
    pub fn set_limit(&self, limit: usize) {
        if self.limit.swap(limit, Acquire) == 0 {
            self.arm();
        }
    }

    /// How far after the limit word the floor word is.
    pub const FLOOR: usize = std::mem::offset_of!(Self, floor) - std::mem::offset_of!(Self, limit);

    /// Puts `floor` in the floor word, unless a poll is due. Only the thread itself calls this.
    pub fn set_floor(&self, floor: usize) {
        self.resting_floor.store(floor, Relaxed);
        if self.floor.swap(floor, Acquire) == usize::MAX {
            self.arm();
        }
    }

    /// A poll's slow path: puts `limit` back in the limit word, and returns whether a pause is waiting for this thread.
    pub fn answer_poll(&self, limit: usize) -> bool {
        // In this order, a pause that the load misses arms the word again.
        self.limit.swap(limit, Acquire);
        self.floor.swap(if limit == 0 { usize::MAX } else { self.resting_floor.load(Relaxed) }, Acquire);
        self.state.load(Relaxed) & ASKED != 0
    }

    fn is_running(&self) -> bool {
        // Acquire: pairs with the Release in `Registry::admit`, which publishes what the pause did.
        self.state.load(Acquire) & NATIVE == 0
    }
}

/// The threads of one heap, and the protocol that stops them.
pub struct Safepoints<T> {
    registry: Mutex<Registry<T>>,
    /// How many threads the pause is waiting for. It changes under the lock.
    awaited: AtomicUsize,
    all_stopped: Condvar,
}

impl<T> Safepoints<T> {
    /// No threads yet, on a machine that runs `processors` at once.
    pub fn new(processors: usize) -> Self {
        Self {
            registry: Mutex::new(Registry::new(processors)),
            awaited: AtomicUsize::new(0),
            all_stopped: Condvar::new(),
        }
    }

    /// Adds the calling thread, which is running when this returns.
    pub fn attach(&self, data: T) -> Arc<Member<T>> {
        let (limit, state) = (AtomicUsize::new(usize::MAX), AtomicU32::new(HELD));
        let (floor, resting_floor) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let member = Arc::new(Member {
            limit,
            floor,
            resting_floor,
            state,
            admitted: Condvar::new(),
            places: Places::default(),
            data,
        });
        self.rejoin(&member);
        member
    }

    /// Removes the calling thread, which is running.
    pub fn detach(&self, me: &Arc<Member<T>>) {
        let mut registry = self.registry.lock();
        registry.all.remove(me);
        registry.recent.remove(me);
        self.stop_running(&mut registry, me);
    }

    /// Takes the calling thread from running to native code.
    #[inline]
    pub fn enter_native(&self, me: &Member<T>) {
        // Release: pairs with the Acquire in `stop_others`, which then sees what this thread wrote.
        if me.state.compare_exchange(RUNNING, NATIVE, Release, Relaxed).is_err() {
            self.enter_native_slowly(me);
        }
    }

    #[cold]
    fn enter_native_slowly(&self, me: &Member<T>) {
        self.stop_running(&mut self.registry.lock(), me);
    }

    /// Takes the calling thread from native code to running. Returns whether there has been a pause meanwhile.
    #[inline]
    pub fn leave_native(&self, me: &Arc<Member<T>>) -> bool {
        // Acquire: keeps this thread's accesses to the heap after the transition.
        let held = me.state.compare_exchange(NATIVE, RUNNING, Acquire, Relaxed).is_err();
        if held {
            self.rejoin(me);
        }
        held
    }

    #[cold]
    fn rejoin(&self, me: &Arc<Member<T>>) {
        let mut registry = self.registry.lock();
        if registry.paused { self.await_admission(registry, me) } else { registry.admit(me, RUNNING) }
    }

    /// Stops the calling thread, which [is asked to](Member::answer_poll), until the pause has ended.
    pub fn stop_here(&self, me: &Arc<Member<T>>) {
        self.stop_with(self.registry.lock(), me);
    }

    fn stop_with<'s>(&'s self, mut registry: MutexGuard<'s, Registry<T>>, me: &Arc<Member<T>>) {
        self.stop_running(&mut registry, me);
        self.await_admission(registry, me);
    }

    fn stop_running(&self, registry: &mut Registry<T>, me: &Member<T>) {
        let state = me.state.load(Relaxed);
        me.state.store(NATIVE | state & ASKED, Relaxed);
        if state & ASKED != 0 {
            // Release: pairs with the Acquire in `stop_others`, which may be spinning without the lock.
            if self.awaited.fetch_sub(1, Release) == 1 {
                self.all_stopped.notify_one();
            }
        } else if state & BATON != 0 {
            registry.admit_waiting(1);
        }
    }

    /// Stops every other thread. If another pause has begun, waits for that to end instead and returns `None`.
    pub fn stop_others<'s>(&'s self, me: &'s Arc<Member<T>>) -> Option<Pause<'s, T>> {
        let requested = Instant::now();
        let mut registry = self.registry.lock();
        if registry.paused {
            self.stop_with(registry, me);
            return None;
        }
        registry.paused = true;
        let mut running = 0;
        for other in registry.recent.iter().filter(|&other| !Arc::ptr_eq(other, me)) {
            if other.state.fetch_or(ASKED, Acquire) & NATIVE == 0 {
                other.arm();
                running += 1;
            }
        }
        self.awaited.store(running, Relaxed);
        registry.crowded = running >= registry.processors;
        let stopped = || self.awaited.load(Acquire) == 0;
        if running != 0 && !registry.crowded {
            MutexGuard::unlocked(&mut registry, || spin_until(stopped));
        }
        while !stopped() {
            self.all_stopped.wait(&mut registry);
        }
        let (all, recent) = (registry.all.take(), registry.recent.take());
        drop(registry);
        let began = if running == 0 { requested } else { Instant::now() };
        Some(Pause { safepoints: self, me, all, recent, time_to_safepoint: began - requested, began })
    }
}

/// The world is stopped until this is dropped.
pub struct Pause<'s, T> {
    safepoints: &'s Safepoints<T>,
    me: &'s Arc<Member<T>>,
    /// The registry's rosters. Nobody else needs them, since nobody is admitted or leaves during a pause.
    all: Roster<T>,
    recent: Roster<T>,
    /// How long the other threads took to stop.
    pub time_to_safepoint: Duration,
    /// When the last of them stopped.
    pub began: Instant,
}

impl<T> Pause<'_, T> {
    /// Every thread.
    pub fn all(&self) -> impl ExactSizeIterator<Item = &T> {
        self.all.iter().map(|member| &member.data)
    }

    /// The threads that have run since [`retain_recent`](Self::retain_recent) last dropped them.
    pub fn recent(&self) -> impl ExactSizeIterator<Item = &T> {
        self.recent.iter().map(|member| &member.data)
    }

    /// Lets later pauses ignore each recent thread for which `keep` is false, until it runs again.
    pub fn retain_recent(&mut self, mut keep: impl FnMut(&Self, &T) -> bool) {
        let mut recent = self.recent.take();
        recent.retain(|member| keep(self, &member.data) || Arc::ptr_eq(member, self.me));
        self.recent = recent;
    }
}

impl<T> Drop for Pause<'_, T> {
    fn drop(&mut self) {
        let mut registry = self.safepoints.registry.lock();
        (registry.all, registry.recent) = (self.all.take(), self.recent.take());
        registry.resume(self.me);
    }
}
