//! Who runs after a pause.
//!
//! Waking a thousand threads on two processors would make the next pause wait for a thousand context switches. So a
//! pause admits only as many as can run, and the rest wait in a first-come queue. Three things move the queue on:
//!
//! - An admitted thread has a *turn*. Once that is over, the next pause sends it to the back.
//! - While others wait, a running thread carries a *baton*: when it blocks or ends, it admits the next.
//! - One waiter is the *timekeeper*: if a whole tick passes with no admission, it admits the next.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tenure_alloc::sync::atomic::Ordering::{Relaxed, Release};
use tenure_alloc::sync::{MutexGuard, bounded, spin_until};

use super::roster::Roster;
use super::{BATON, Member, RUNNING, Safepoints};

/// A loom model must not depend on the clock, so there a turn is over at once.
const TURN: Duration = Duration::from_micros(bounded(1000, 0) as u64);
/// The turn of a thread that has been refused memory. It is the one most likely to let go of some, and until it does
/// each other thread that is admitted costs a full collection.
const TURN_AFTER_REFUSAL: Duration = Duration::from_millis(bounded(1000, 0) as u64);
const TICK: Duration = Duration::from_millis(2);

pub(super) struct Registry<T> {
    pub(super) all: Roster<T>,
    pub(super) recent: Roster<T>,
    pub(super) processors: usize,
    pub(super) paused: bool,
    /// Whether this pause found more threads running than there are processors, so that spinning would be in the way.
    pub(super) crowded: bool,
    /// The stopped threads whose turn is not over.
    returning: Vec<Arc<Member<T>>>,
    queue: VecDeque<Arc<Member<T>>>,
    timekeeper: Option<Arc<Member<T>>>,
    admissions_from_queue: u64,
    epoch: Instant,
}

impl<T> Registry<T> {
    pub(super) fn new(processors: usize) -> Self {
        let [all, recent] = Roster::pair();
        Self {
            all,
            recent,
            processors,
            paused: false,
            crowded: false,
            returning: Vec::new(),
            queue: VecDeque::new(),
            timekeeper: None,
            admissions_from_queue: 0,
            epoch: Instant::now(),
        }
    }

    fn clock(&self, ahead: Duration) -> u64 {
        (self.epoch.elapsed() + ahead).as_nanos() as u64
    }

    fn is_timekeeper(&self, member: &Arc<Member<T>>) -> bool {
        self.timekeeper.as_ref().is_some_and(|timekeeper| Arc::ptr_eq(timekeeper, member))
    }

    fn running_state(&self) -> u32 {
        if self.queue.is_empty() { RUNNING } else { BATON }
    }

    /// Lets `member` run, in `state`. There is no pause.
    pub(super) fn admit(&mut self, member: &Arc<Member<T>>, state: u32) {
        self.all.insert(member);
        self.recent.insert(member);
        // Release: pairs with the Acquire in `Member::is_running`, for a waiter that spins without the lock.
        member.state.store(state, Release);
        member.admitted.notify_one();
    }

    /// Admits up to `count` threads from the queue, and sees that the rest have a timekeeper. There is no pause.
    pub(super) fn admit_waiting(&mut self, count: usize) {
        for _ in 0..count {
            let Some(next) = self.queue.pop_front() else { break };
            next.places.turn_ends.store(self.clock(TURN), Relaxed);
            self.admissions_from_queue += 1;
            if self.is_timekeeper(&next) {
                self.timekeeper = None;
            }
            self.admit(&next, self.running_state());
        }
        if let (None, Some(last)) = (&self.timekeeper, self.queue.back()) {
            last.admitted.notify_one();
            self.timekeeper = Some(Arc::clone(last));
        }
    }

    /// Ends the pause that `me` began.
    pub(super) fn resume(&mut self, me: &Member<T>) {
        self.paused = false;
        let places = self.processors.saturating_sub(1).max(1);
        self.admit_waiting(places.saturating_sub(self.returning.len()));
        while let Some(member) = self.returning.pop() {
            self.admit(&member, self.running_state());
        }
        me.state.store(self.running_state(), Relaxed);
    }
}

impl<T> Safepoints<T> {
    /// Keeps the calling thread, which has been refused memory, out of the queue for a while.
    pub fn favour(&self, me: &Member<T>) {
        me.places.turn_ends.store(self.registry.lock().clock(TURN_AFTER_REFUSAL), Relaxed);
    }

    /// Waits, during a pause, until the calling thread may run.
    pub(super) fn await_admission<'s>(&'s self, mut registry: MutexGuard<'s, Registry<T>>, me: &Arc<Member<T>>) {
        let has_turn = registry.clock(Duration::ZERO) < me.places.turn_ends.load(Relaxed);
        if has_turn {
            registry.returning.push(Arc::clone(me));
        } else {
            registry.queue.push_back(Arc::clone(me));
        }
        if !registry.crowded && (has_turn || registry.queue.len() < registry.processors) {
            drop(registry);
            if spin_until(|| me.is_running()) {
                return;
            }
            registry = self.registry.lock();
        }
        while !me.is_running() {
            if registry.is_timekeeper(me) {
                Self::keep_time(&mut registry, me);
            } else {
                me.admitted.wait(&mut registry);
            }
        }
    }

    fn keep_time(registry: &mut MutexGuard<'_, Registry<T>>, me: &Arc<Member<T>>) {
        let before = registry.admissions_from_queue;
        let timed_out = me.admitted.wait_for(registry, TICK).timed_out();
        if timed_out && registry.admissions_from_queue == before && registry.is_timekeeper(me) {
            // A long pause needs no timekeeper, and its end appoints one.
            if registry.paused { registry.timekeeper = None } else { registry.admit_waiting(1) }
        }
    }
}
