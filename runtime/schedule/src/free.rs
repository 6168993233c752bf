//! The free mode: threads run in parallel and hot code is compiled, with delays at random points and collections at
//! random times.

use std::cell::RefCell;
use std::sync::Once;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use fastrand::Rng;
use tenure_gc::{Bytes, Cause};
use tenure_threads::ThreadState;
use tenure_vm::schedule::{self, Event, Point, Scheduler};
use tenure_vm::{Handle, Thread, ThreadSnapshot, vm};

use crate::outcome::{Failure, Kind, Outcome};
use crate::session::{self, Run};
use crate::stopwatch::Stopwatch;
use crate::{Plan, diagnosis, give_up, kernel};

const LOOK_EVERY: Duration = Duration::from_millis(100);
/// After this many looks in a row that find every thread in the same wait, none will ever leave it.
const STILL_LOOKS: u32 = 5;

struct Free {
    plan: &'static Plan,
    run: Run,
    begun: Once,
    /// Relaxed: it is a statistic.
    threads: AtomicUsize,
}

thread_local! {
    /// The thread's own choices, and how much more time it may spend in delays.
    static DELAYS: RefCell<Option<(Rng, Duration)>> = const { RefCell::new(None) };
}

/// Runs the session, and returns in each run's process.
pub(crate) fn prepare(plan: &'static Plan) -> u64 {
    let (run, _) = session::conduct(plan, String::new());
    let seed = run.seed;
    schedule::install(Box::leak(Box::new(Free { plan, run, begun: Once::new(), threads: AtomicUsize::new(1) })));
    seed
}

impl Free {
    fn finish(&self, failure: Option<Failure>) -> ! {
        let failure = if self.begun.is_completed() { failure } else { Some(Failure::new(Kind::NotStarted, "")) };
        self.run.finish(&Outcome { failure, threads: self.threads.load(Relaxed), ..Outcome::default() })
    }

    /// The delay at `point`, if any. Each run favours another eighth of the sites. Past a thread's allowance, delays are rare.
    fn delay(&self, thread: &Thread, point: Point) -> Option<Duration> {
        const ALLOWANCE: Duration = Duration::from_millis(20);
        let is_favoured = (point.site.0 ^ self.run.seed).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61 == 0;
        let odds = match (point.site.is_in_program(), is_favoured) {
            (true, true) => 2,
            (true, false) | (false, true) => 64,
            (false, false) => 2048,
        };
        DELAYS.with_borrow_mut(|delays| {
            let (random, left) = delays
                .get_or_insert_with(|| (Rng::with_seed(self.run.seed ^ (thread.number() as u64) << 32), ALLOWANCE));
            let is_due = random.u32(..if left.is_zero() { odds * 256 } else { odds }) == 0;
            let delay = is_due.then(|| Duration::from_micros(1 << random.u32(..10)))?;
            *left = left.saturating_sub(delay);
            Some(delay)
        })
    }

    /// The life of the thread that forces collections and looks for deadlocks.
    fn disturb(&self, thread: &mut Thread) -> ! {
        let (mut stopwatch, mut random) = (Stopwatch::start(), Rng::with_seed(self.run.seed));
        let (longest_gap, mut look_at, mut still) = (1000 << random.u32(..6), LOOK_EVERY, (None, 0));
        let mut pause = Duration::ZERO;
        loop {
            thread.blocking(|| std::thread::sleep(pause * 4 + Duration::from_micros(random.u64(..longest_gap))));
            let before = Instant::now();
            match random.u8(..16) {
                0 => thread.mutator_mut().collect_full_clearing_soft(Cause::Stress),
                _ => thread.mutator_mut().collect_young(Cause::Stress),
            }
            pause = before.elapsed();
            let elapsed = stopwatch.read();
            if elapsed < look_at {
                continue;
            }
            look_at = elapsed + LOOK_EVERY;
            if let Some(failure) = diagnosis::lock_cycle(thread) {
                self.finish(Some(failure));
            }
            let waits = thread.scope(endless_waits);
            still = (waits, if waits.is_some() && waits == still.0 { still.1 + 1 } else { 0 });
            if still.1 >= STILL_LOOKS {
                self.finish(Some(diagnosis::deadlock(thread)));
            }
            if elapsed > self.plan.patience {
                self.finish(Some(diagnosis::timeout(thread, self.plan.patience)));
            }
        }
    }
}

/// How often the program's threads have waited, if all are now asleep with no timeout.
fn endless_waits(thread: &mut Thread) -> Option<u64> {
    let snapshot = diagnosis::snapshot(thread);
    let is_stuck = |it: &ThreadSnapshot| {
        let is_untimed = matches!(it.state, ThreadState::Blocked | ThreadState::Waiting | ThreadState::Parked);
        (is_untimed || it.awaited_class.is_some()) && it.record.os_id().and_then(kernel::asleep).is_some()
    };
    // A daemon with no frames is the VM's own.
    let matters = |it: &&ThreadSnapshot| {
        !diagnosis::is_daemon(thread, it.object)
            || !it.frames.is_empty() && !diagnosis::awaits_references(it.frames.iter().copied())
    };
    let waits = |it: &ThreadSnapshot| {
        is_stuck(it).then(|| it.record.handle().waited_count() + it.record.handle().blocked_count())
    };
    let keeps_alive = snapshot.threads.iter().any(|it| !diagnosis::is_daemon(thread, it.object));
    snapshot.threads.iter().filter(matters).map(waits).sum::<Option<u64>>().filter(|_| keeps_alive)
}

impl Scheduler for Free {
    fn enters_program(&'static self, thread: &mut Thread) {
        thread.blocking(|| {
            self.begun.call_once(|| {
                let started = vm().spawn_hidden(Bytes::mib(1), |thread| self.disturb(thread));
                started.unwrap_or_else(|cause| give_up(cause));
            });
        });
    }

    fn arrived(&'static self, thread: &mut Thread) {
        thread.mutator().seed_hashes(self.run.seed.wrapping_add(thread.number() as u64));
        // A thread that attaches itself has no name yet.
        if self.begun.is_completed() && !thread.name().is_empty() {
            self.threads.fetch_add(1, Relaxed);
        }
    }

    fn reach(&self, thread: &mut Thread, point: Point) {
        let may_wait = point.event != Event::Tick && self.threads.load(Relaxed) > 1;
        match may_wait.then(|| self.delay(thread, point)).flatten() {
            None => {}
            // The OS cannot sleep this briefly.
            Some(delay) if delay < Duration::from_micros(50) => {
                let until = Instant::now() + delay;
                while Instant::now() < until {
                    std::hint::spin_loop();
                }
            }
            Some(delay) => thread.blocking(|| std::thread::sleep(delay)),
        }
    }

    fn uncaught(&self, thread: &mut Thread, exception: Handle) {
        if self.begun.is_completed() && diagnosis::is_failure(thread, exception) {
            self.finish(Some(diagnosis::uncaught(thread, exception)));
        }
    }

    fn exiting(&self, code: i32) {
        self.finish(Failure::of_exit(code));
    }
}
