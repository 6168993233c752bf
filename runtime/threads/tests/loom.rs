//! Models of lock inflation, wait and notify, and park and interrupt. They run the shipped code on a heap of one
//! object. Loom reports two owners at once as a race on the object's field, and a lost wake-up as a deadlock.
#![cfg(loom)]

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use loom::cell::Cell;
use loom::sync::atomic::{AtomicBool, AtomicU64};
use loom::thread::JoinHandle;
use tenure_gc::{ObjRef, StackRoots, header};
use tenure_threads::{Host, LocalThread, Monitors, ThreadHandle, Wake};

// SAFETY: the models' host never follows the reference.
const OBJECT: ObjRef = unsafe { ObjRef::from_bits(1) }.unwrap();
const HASH: u64 = 5;

struct World {
    header: AtomicU64,
    /// The object's field, which only its monitor protects.
    field: Cell<u32>,
    interrupt_flag: AtomicBool,
    monitors: Arc<Monitors>,
}

// SAFETY: loom checks every access to the field.
unsafe impl Sync for World {}

#[derive(Clone)]
struct Model(Arc<World>);

impl Host for Model {
    type Word = AtomicU64;

    fn id(&self) -> u64 {
        0
    }

    fn header(&self, _: ObjRef) -> &AtomicU64 {
        &self.0.header
    }

    fn identity_hash(&self, _: ObjRef) -> u32 {
        self.0.header.fetch_or(HASH << header::HASH_SHIFT, Relaxed);
        HASH as u32
    }

    fn blocking<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        wait()
    }

    fn add_stack_roots(&self, _: Arc<dyn StackRoots>) {}
}

struct Actor {
    host: Model,
    thread: LocalThread,
}

impl Actor {
    fn new(host: Model) -> Self {
        Self { thread: LocalThread::attach(&host, host.0.monitors.clone(), ThreadHandle::new()), host }
    }

    fn spawn<T: 'static>(&self, body: impl FnOnce(&mut Self) -> T + 'static) -> (ThreadHandle, JoinHandle<T>) {
        let mut other = Self::new(self.host.clone());
        (other.thread.handle().clone(), loom::thread::spawn(move || body(&mut other)))
    }

    fn synchronized<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.thread.enter(&mut self.host, OBJECT);
        let result = body(self);
        self.thread.exit(&self.host, OBJECT).unwrap();
        result
    }

    fn field(&self) -> u32 {
        self.host.0.field.get()
    }

    fn increment(&mut self) {
        self.host.0.field.set(self.field() + 1);
    }

    /// Waits unless the field has been incremented.
    fn wait(&mut self, timeout: Option<Duration>, interrupted: fn(&Model) -> bool) -> Option<Wake> {
        self.synchronized(|actor| {
            let wake = (actor.field() == 0).then(|| actor.thread.wait(&mut actor.host, OBJECT, timeout, interrupted));
            assert!(wake != Some(Ok(Wake::Signalled)) || actor.field() == 1);
            wake.transpose().unwrap()
        })
    }

    fn increment_and_notify(&mut self, all: bool) {
        self.synchronized(|actor| {
            actor.increment();
            let Self { thread, host } = actor;
            if all { thread.notify_all(host, OBJECT) } else { thread.notify(host, OBJECT) }.unwrap();
        });
    }

    fn interrupt(&self, target: &ThreadHandle) {
        self.host.0.interrupt_flag.store(true, Relaxed);
        target.interrupt();
    }
}

fn flagged(host: &Model) -> bool {
    host.0.interrupt_flag.load(Relaxed)
}

fn never(_: &Model) -> bool {
    false
}

/// Explores `scenario` with at most `preemptions`. Every run must leave the object unlocked and the table empty.
fn model(preemptions: usize, scenario: fn(&mut Actor)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        let (header, field, interrupt_flag) = (AtomicU64::new(0), Cell::new(0), AtomicBool::new(false));
        let world = Arc::new(World { header, field, interrupt_flag, monitors: Arc::new(Monitors::new(2)) });
        scenario(&mut Actor::new(Model(world.clone())));
        assert_eq!(world.header.load(Relaxed) & header::LOCK_MASK, header::UNLOCKED);
        assert_eq!(world.monitors.count(), 0);
    });
}

#[test]
fn inflation_keeps_one_owner_and_wakes_every_entrant() {
    model(3, |main| {
        let others = [(); 2].map(|()| main.spawn(|actor| actor.synchronized(Actor::increment)));
        main.synchronized(|actor| actor.synchronized(Actor::increment));
        others.into_iter().for_each(|(_, other)| other.join().unwrap());
        assert_eq!(main.field(), 3);
    });
}

#[test]
fn a_thread_that_barges_in_does_not_strand_the_successor() {
    model(4, |main| {
        let (_, other) = main.spawn(|actor| actor.synchronized(Actor::increment));
        (0..2).for_each(|_| main.synchronized(Actor::increment));
        other.join().unwrap();
        assert_eq!(main.field(), 3);
    });
}

#[test]
fn locking_keeps_a_hash_that_is_installed_meanwhile() {
    model(4, |main| {
        let (_, other) = main.spawn(|actor| actor.host.identity_hash(OBJECT));
        main.synchronized(Actor::increment);
        assert_eq!(other.join().unwrap(), header::hash(main.host.0.header.load(Relaxed)));
    });
}

#[test]
fn notify_all_wakes_every_waiter() {
    model(2, |main| {
        let others = [(); 2].map(|()| main.spawn(|actor| actor.wait(None, never)));
        main.increment_and_notify(true);
        for (_, other) in others {
            assert!(matches!(other.join().unwrap(), None | Some(Wake::Signalled)));
        }
    });
}

#[test]
fn a_timeout_races_with_a_notification() {
    model(4, |main| {
        let (_, other) = main.spawn(|actor| actor.wait(Some(Duration::from_secs(1)), never));
        main.increment_and_notify(false);
        assert_ne!(other.join().unwrap(), Some(Wake::Interrupted));
    });
}

#[test]
fn an_interrupted_waiter_does_not_swallow_a_notification() {
    model(2, |main| {
        let (handle, first) = main.spawn(|actor| actor.wait(None, flagged));
        let (_, second) = main.spawn(|actor| actor.wait(None, never));
        main.interrupt(&handle);
        main.increment_and_notify(false);
        // Unless the first waiter owns up to the notification, the second must get it.
        if first.join().unwrap() == Some(Wake::Signalled) {
            main.synchronized(|actor| actor.thread.notify(&actor.host, OBJECT)).unwrap();
        }
        second.join().unwrap();
    });
}

#[test]
fn an_interrupt_ends_a_wait() {
    model(4, |main| {
        let (handle, other) = main.spawn(|actor| actor.wait(None, flagged));
        main.interrupt(&handle);
        assert_eq!(other.join().unwrap(), Some(Wake::Interrupted));
    });
}

#[test]
fn neither_an_unpark_nor_an_interrupt_is_lost() {
    model(4, |main| {
        let (handle, other) = main.spawn(|Actor { thread, host }| {
            let first = thread.park(host, None, never);
            (first, host.0.field.get(), thread.park(host, None, flagged))
        });
        main.increment();
        handle.unpark();
        main.interrupt(&handle);
        assert_eq!(other.join().unwrap(), (Wake::Signalled, 1, Wake::Interrupted));
    });
}

#[test]
fn waiting_for_a_monitor_keeps_the_permit() {
    model(4, |main| {
        let (handle, other) = main.spawn(|actor| {
            actor.synchronized(Actor::increment);
            actor.thread.park(&mut actor.host, None, never)
        });
        main.synchronized(|actor| {
            handle.unpark();
            actor.increment();
        });
        assert_eq!(other.join().unwrap(), Wake::Signalled);
    });
}
