//! Models of the safepoint protocol. They run the shipped code on a heap of one cell.
//!
//! Running threads read the cell and a pause writes it, so loom reports a thread that runs in a pause as a race. The
//! same goes for each thread's private cell. A lost wake-up is a deadlock.
#![cfg(loom)]

use std::sync::Arc;

use loom::cell::Cell;
use loom::thread::{JoinHandle, yield_now};
use tenure_alloc::sync::atomic::Ordering::Relaxed;
use tenure_alloc::sync::{Condvar, Mutex};
use tenure_gc::protocols::{Member, Safepoints};

#[derive(Default)]
struct Checked(Cell<u32>);

// SAFETY: loom checks every access.
unsafe impl Sync for Checked {}

impl Checked {
    fn increment(&self) {
        self.0.set(self.0.get() + 1);
    }
}

struct World {
    safepoints: Safepoints<Checked>,
    pauses: Checked,
}

struct Thread {
    world: Arc<World>,
    me: Arc<Member<Checked>>,
}

impl Thread {
    fn attach(world: &Arc<World>) -> Self {
        Self { me: world.safepoints.attach(Checked::default()), world: world.clone() }
    }

    /// Starts a thread that is already running, and that ends after `body`.
    fn spawn<R: 'static>(&self, body: impl FnOnce(&Self) -> R + 'static) -> JoinHandle<R> {
        let other = Self::attach(&self.world);
        loom::thread::spawn(move || other.finish(body))
    }

    fn finish<R>(self, body: impl FnOnce(&Self) -> R) -> R {
        let result = body(&self);
        self.world.safepoints.detach(&self.me);
        result
    }

    /// Uses the heap and this thread's private state. Returns how many pauses there have been.
    fn work(&self) -> u32 {
        self.me.data.increment();
        self.world.pauses.0.get()
    }

    fn poll(&self) {
        if self.me.is_armed() && self.me.answer_poll(usize::MAX) {
            self.world.safepoints.stop_here(&self.me);
        }
    }

    /// Runs until there have been `count` pauses, so that a poll that goes unnoticed is a livelock.
    fn poll_until(&self, count: u32) {
        while self.work() < count {
            yield_now();
            self.poll();
        }
    }

    /// Returns whether the protocol says that there was a pause meanwhile.
    fn native(&self, wait: impl FnOnce()) -> bool {
        self.world.safepoints.enter_native(&self.me);
        wait();
        self.world.safepoints.leave_native(&self.me)
    }

    /// Tries for a pause, which leaves no other thread recent.
    fn try_pause(&self) -> bool {
        let Some(mut pause) = self.world.safepoints.stop_others(&self.me) else { return false };
        self.world.pauses.increment();
        pause.all().for_each(Checked::increment);
        pause.retain_recent(|_, _| false);
        true
    }
}

/// Checks `main`, which returns the threads that it started, on machines with these numbers of processors.
fn model(preemptions: usize, processors: &[usize], main: fn(&Thread) -> Vec<JoinHandle<()>>) {
    for &processors in processors {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(preemptions);
        builder.check(move || {
            let world = Arc::new(World { safepoints: Safepoints::new(processors), pauses: Checked::default() });
            Thread::attach(&world).finish(main).into_iter().for_each(|thread| thread.join().unwrap());
        });
    }
}

#[test]
fn a_polling_thread_stops_for_each_pause() {
    model(4, &[1, 2], |main| {
        let other = main.spawn(|other| other.poll_until(2));
        assert!(main.try_pause() && main.try_pause());
        vec![other]
    });
}

#[test]
fn setting_the_stack_limit_keeps_a_poll_due() {
    model(4, &[2], |main| {
        let other = main.spawn(|other| {
            other.me.set_limit(4096);
            other.poll_until(1);
        });
        assert!(main.try_pause());
        vec![other]
    });
}

#[test]
fn compiled_code_stops_by_the_floor_word_alone() {
    model(4, &[2], |main| {
        let other = main.spawn(|other| {
            let address = std::ptr::from_ref(other.me.limit_word()).wrapping_byte_add(Member::<Checked>::FLOOR);
            // SAFETY: the floor word is there, in the same member. This is how compiled code finds it.
            let floor = unsafe { &*address };
            other.me.set_floor(4096);
            while other.work() < 2 {
                yield_now();
                match floor.load(Relaxed) {
                    usize::MAX if other.me.answer_poll(usize::MAX) => other.world.safepoints.stop_here(&other.me),
                    floor => assert!(floor == usize::MAX || floor == 4096),
                }
            }
        });
        assert!(main.try_pause() && main.try_pause());
        vec![other]
    });
}

#[test]
fn a_thread_in_native_code_delays_no_pause_and_learns_of_it() {
    model(4, &[1, 2], |main| {
        let other = main.spawn(|other| {
            for _ in 0..2 {
                let before = other.work();
                let told = other.native(|| {});
                assert!(told || other.work() == before);
            }
        });
        assert!(main.try_pause() && main.try_pause());
        vec![other]
    });
}

#[test]
fn a_pause_goes_ahead_while_a_thread_waits_for_it_in_native_code() {
    model(4, &[2], |main| {
        let (done, wait) = loom::sync::mpsc::channel();
        let other = main.spawn(move |other| assert!(other.native(|| wait.recv().unwrap()) && other.work() == 1));
        assert!(main.try_pause());
        done.send(()).unwrap();
        vec![other]
    });
}

#[test]
fn threads_start_and_end_during_a_pause() {
    model(3, &[1, 2], |main| {
        let ending = main.spawn(|other| _ = other.work());
        let world = main.world.clone();
        let starting = loom::thread::spawn(move || _ = Thread::attach(&world).finish(Thread::work));
        assert!(main.try_pause());
        vec![ending, starting]
    });
}

#[test]
fn two_threads_that_ask_at_once_get_one_pause() {
    fn ask(thread: &Thread) {
        // As an allocation does: whichever pause comes first makes room for both.
        let asked = thread.work() == 0 && thread.try_pause();
        assert_eq!(thread.work(), 1, "this thread's own pause: {asked}");
    }
    model(4, &[1, 2], |main| {
        let other = main.spawn(ask);
        ask(main);
        vec![other]
    });
}

#[test]
fn every_stopped_thread_is_admitted_even_if_no_running_one_blocks() {
    /// Waits for all three threads, and as far as the protocol can tell goes on running.
    fn meet((arrived, changed): &(Mutex<u32>, Condvar)) {
        let mut arrived = arrived.lock();
        *arrived += 1;
        changed.notify_all();
        while *arrived < 3 {
            changed.wait(&mut arrived);
        }
    }
    model(2, &[1], |main| {
        let meeting = Arc::default();
        let pause = main.world.safepoints.stop_others(&main.me);
        let others = [(); 2].map(|()| {
            let (world, meeting) = (main.world.clone(), Arc::clone(&meeting));
            loom::thread::spawn(move || Thread::attach(&world).finish(|_| meet(&meeting)))
        });
        drop(pause);
        meet(&meeting);
        others.into()
    });
}
