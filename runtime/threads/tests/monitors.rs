//! Monitors, parking and sleep on a real heap, whose objects move.
#![cfg(not(loom))]

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tenure_gc::{Bytes, Cause, Handle, Heap, HeapConfig, Mutator, Shape, ShapeId, Strength};
use tenure_threads::{
    JoinHandle, LocalThread, Monitors, NotOwner, ThreadGroup, ThreadHandle, ThreadOptions, ThreadState, Wake,
};

const BRIEFLY: Duration = Duration::from_millis(1);

struct Actor {
    mutator: Mutator,
    thread: LocalThread,
    monitors: Arc<Monitors>,
    shape: ShapeId,
}

impl Actor {
    fn first() -> Self {
        let heap = Heap::new(&HeapConfig { max_heap: Some(Bytes::mib(16)), ..HeapConfig::default() }).unwrap();
        let shape = heap.define_shape(Shape::Object { size: 16, references: &[] }).unwrap();
        Self::attach(&heap, Arc::new(Monitors::new(2)), shape, ThreadHandle::new())
    }

    fn attach(heap: &Arc<Heap>, monitors: Arc<Monitors>, shape: ShapeId, handle: ThreadHandle) -> Self {
        let mutator = heap.attach();
        Self { thread: LocalThread::attach(&mutator, monitors.clone(), handle), mutator, monitors, shape }
    }

    fn new_object(&mut self) -> Handle {
        self.mutator.new_object(self.shape).unwrap()
    }

    /// Starts a thread with its own handle to `object`.
    fn spawn<T: Send + 'static>(
        &self,
        object: Handle,
        body: impl FnOnce(&mut Self, Handle) -> T + Send + 'static,
    ) -> (ThreadHandle, JoinHandle<T>) {
        let (heap, monitors, shape) = (self.mutator.heap().clone(), self.monitors.clone(), self.shape);
        let (global, handle) = (self.mutator.get(object).to_global(Strength::Strong), ThreadHandle::new());
        let theirs = handle.clone();
        let run = move |_| {
            let mut actor = Self::attach(&heap, monitors, shape, theirs);
            let object = actor.mutator.get_global(&global).unwrap().root();
            body(&mut actor, object)
        };
        (handle, ThreadGroup::new().spawn(ThreadOptions::default(), run).unwrap())
    }

    fn await_state(&mut self, other: &ThreadHandle, state: ThreadState) {
        while other.state() != state {
            self.mutator.blocking(std::thread::yield_now);
        }
    }

    fn join<T>(&mut self, other: JoinHandle<T>) -> T {
        self.mutator.blocking(|| other.join())
    }

    fn move_everything(&mut self) {
        self.mutator.collect_young(Cause::Requested("test"));
        self.mutator.collect_full(Cause::Requested("test"));
    }
}

#[test]
fn random_entries_and_exits_match_a_count_for_each_object() {
    let mut actor = Actor::first();
    let mut objects = [(); 20].map(|()| (actor.new_object(), 0));
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..50_000 {
        if round % 5000 == 100 {
            actor.move_everything();
        }
        let Actor { thread, mutator, .. } = &mut actor;
        let (object, depth) = &mut objects[random.usize(..20)];
        if random.u8(..5) < 2 {
            thread.enter(mutator, *object);
            *depth += 1;
        } else {
            assert_eq!(thread.exit(mutator, *object), if *depth == 0 { Err(NotOwner) } else { Ok(()) });
            *depth = 0.max(*depth - 1);
        }
        assert_eq!(thread.holds(mutator, *object), *depth > 0);
    }
    actor.thread.exit_all(&actor.mutator);
    for (object, _) in objects {
        let (_, other) = actor.spawn(object, |other, object| other.thread.try_enter(&other.mutator, object));
        assert!(actor.join(other));
    }
}

#[test]
fn only_the_owner_may_exit_wait_or_notify() {
    let mut actor = Actor::first();
    let object = actor.new_object();
    actor.thread.enter(&mut actor.mutator, object);
    let (_, other) = actor.spawn(object, |Actor { thread, mutator, .. }, object| {
        assert!(!thread.try_enter(mutator, object) && !thread.try_exit(mutator, object));
        let wait = thread.wait(mutator, object, None, |_| false).map(drop);
        [thread.exit(mutator, object), thread.notify(mutator, object), thread.notify_all(mutator, object), wait]
    });
    assert_eq!(actor.join(other), [Err(NotOwner); 4]);
}

#[test]
fn a_waiter_survives_moves_keeps_its_depth_and_shows_in_a_dump() {
    const DEPTH: usize = 100_000;
    let mut actor = Actor::first();
    let object = actor.new_object();
    let (waiter, done) = actor.spawn(object, |Actor { thread, mutator, .. }, object| {
        (0..DEPTH).for_each(|_| thread.enter(mutator, object));
        let wake = thread.wait(mutator, object, None, |_| false);
        (wake, std::iter::from_fn(|| thread.exit(mutator, object).ok()).count())
    });
    actor.await_state(&waiter, ThreadState::Waiting);
    actor.thread.enter(&mut actor.mutator, object);
    actor.move_everything();
    let me = actor.thread.handle();
    // SAFETY: both threads are attached to this heap, and no reference is kept.
    actor.mutator.stop_the_world(|world| unsafe {
        let object = world.mutator().get(object).raw();
        assert_eq!((waiter.blocker(world), me.blocker(world)), (Some(object), None));
        assert!(me.owns(object, world) && !waiter.owns(object, world));
    });
    actor.thread.notify(&actor.mutator, object).unwrap();
    assert_eq!((waiter.state(), actor.monitors.count()), (ThreadState::Blocked, 1));
    actor.thread.exit(&actor.mutator, object).unwrap();
    assert_eq!(actor.join(done), (Ok(Wake::Signalled), DEPTH));
    assert_eq!((waiter.blocked_count(), waiter.waited_count(), actor.monitors.count()), (1, 1, 0));
}

#[test]
fn monitors_that_share_a_bucket_stay_apart() {
    let mut actor = Actor::first();
    let waiters: Vec<_> = (0..300)
        .map(|_| {
            let object = actor.new_object();
            let (handle, done) = actor.spawn(object, |Actor { thread, mutator, .. }, object| {
                thread.enter(mutator, object);
                thread.wait(mutator, object, None, |_| false).and_then(|_| thread.exit(mutator, object))
            });
            actor.await_state(&handle, ThreadState::Waiting);
            (object, handle, done)
        })
        .collect();
    actor.move_everything();
    for (object, handle, done) in waiters.into_iter().rev() {
        actor.thread.enter(&mut actor.mutator, object);
        assert_eq!(handle.state(), ThreadState::Waiting);
        actor.thread.notify_all(&actor.mutator, object).unwrap();
        actor.thread.exit(&actor.mutator, object).unwrap();
        assert_eq!(actor.join(done), Ok(()));
    }
}

#[test]
fn a_million_fat_monitors_leave_nothing_behind() {
    let Actor { mut mutator, mut thread, monitors, shape } = Actor::first();
    for _ in 0..1_000_000 {
        mutator.scope(|mutator| {
            let object = mutator.new_object(shape).unwrap();
            thread.enter(mutator, object);
            // The flag is seen set only from inside the wait set, so the wait inflates and never sleeps.
            let queued = std::cell::Cell::new(false);
            assert_eq!(thread.wait(mutator, object, None, |_| queued.replace(true)), Ok(Wake::Interrupted));
            thread.exit(mutator, object).unwrap();
        });
    }
    assert_eq!((thread.handle().waited_count(), monitors.count()), (1_000_000, 0));
}

#[test]
fn timeouts_run_out_and_permits_do_not_add_up() {
    let mut actor = Actor::first();
    let object = actor.new_object();
    let Actor { thread, mutator, .. } = &mut actor;
    (0..2).for_each(|_| thread.handle().unpark());
    thread.handle().interrupt();
    assert_eq!(thread.sleep(mutator, BRIEFLY, |_| false), Wake::TimedOut);
    thread.enter(mutator, object);
    assert_eq!(thread.wait(mutator, object, Some(BRIEFLY), |_| false), Ok(Wake::TimedOut));
    assert_eq!(thread.park(mutator, None, |_| false), Wake::Signalled);
    assert_eq!(thread.park(mutator, Some(BRIEFLY), |_| false), Wake::TimedOut);
}

#[test]
fn an_interrupt_ends_every_kind_of_wait() {
    use ThreadState::*;
    let mut actor = Actor::first();
    let object = actor.new_object();
    for state in [Waiting, TimedWaiting, Parked, TimedParked, Sleeping] {
        let flag = Arc::new(AtomicBool::new(false));
        let theirs = flag.clone();
        let (handle, done) = actor.spawn(object, move |Actor { thread, mutator, .. }, object| {
            let interrupted = |_: &Mutator| theirs.load(Relaxed);
            let timeout = matches!(state, TimedWaiting | TimedParked).then_some(Duration::MAX);
            thread.enter(mutator, object);
            let wake = match state {
                Waiting | TimedWaiting => thread.wait(mutator, object, timeout, interrupted).unwrap(),
                Parked | TimedParked => thread.park(mutator, timeout, interrupted),
                _ => thread.sleep(mutator, Duration::MAX, interrupted),
            };
            (wake, thread.exit(mutator, object))
        });
        actor.await_state(&handle, state);
        actor.move_everything();
        flag.store(true, Relaxed);
        handle.interrupt();
        assert_eq!((actor.join(done), handle.state()), ((Wake::Interrupted, Ok(())), Running), "{state:?}");
    }
}
