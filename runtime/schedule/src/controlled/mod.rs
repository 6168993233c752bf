//! The controlled mode: OS threads that take turns, on a virtual clock.
//!
//! 1. The VM boots with one Java thread running. The JDK's own threads get seats, but no OS threads.
//! 2. Before the program's first class is initialised, that thread warms the class library up and conducts the session.
//!    With a [`Prelude`], it does so when the program first starts a thread.
//! 3. In each run's process it starts the threads that were held back, lets them settle, and goes on into the program.
//! 4. Once "main" has ended, its OS thread waits for the threads that are not daemons and runs the shutdown hooks.
//!
//! Invariant C1: a thread gives up the turn, and waits for it, only in the native state. So it delays no pause, and
//! threads come back to the heap in the order of the schedule.

mod clock;
mod conductor;
mod journal;
mod prelude;
mod warm_up;
mod watchdog;

use std::cell::Cell;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenure_gc::Cause;
use tenure_threads::turns::{Table, Turn, Turns};
use tenure_threads::{Pacer, SpawnError, ThreadOptions};
use tenure_vm::schedule::{self, Blocking, Body, Condition, Event, Point, Scheduler, Site};
use tenure_vm::{Handle, Thread, ThreadRecord, vm};

use self::conductor::{Alarm, Conductor};
use self::prelude::Prelude;
use crate::outcome::Failure;
use crate::schedule::Act;
use crate::session::{self, Run};
use crate::streams::{self, Saved};
use crate::{Plan, diagnosis, give_up, kernel};

/// The seat of the main thread.
const MAIN: usize = 0;

#[derive(Clone, Copy)]
enum Role {
    /// The thread runs no Java, or not yet.
    None,
    Seated(usize),
    /// It was not started by `Thread.start`, and runs beside the others.
    Outsider,
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role::None) };
}

struct Controlled {
    plan: &'static Plan,
    turns: Turns<Conductor>,
    /// The threads that are started in each run, until the session begins.
    held_back: Mutex<Option<Vec<(ThreadOptions, Body)>>>,
    /// Standard output is for the report, so what the VM logs until the session begins goes to standard error.
    stdout: Mutex<Option<Saved>>,
    /// It is there while the program runs ahead of the session.
    prelude: Mutex<Option<Prelude>>,
    /// It is set in a run's own process.
    run: OnceLock<Run>,
    /// Stands for 1970 where a time must be an `Instant`.
    origin: Instant,
}

pub(crate) fn prepare(plan: &'static Plan) {
    schedule::install(Box::leak(Box::new(Controlled {
        plan,
        turns: Turns::new(Conductor::new(plan.stall)),
        held_back: Mutex::new(Some(Vec::new())),
        stdout: Mutex::new(Some(streams::reserve_stdout().unwrap_or_else(|cause| give_up(cause)))),
        prelude: Mutex::new(None),
        run: OnceLock::new(),
        origin: Instant::now(),
    })));
}

impl Controlled {
    /// The calling thread's seat, once the run has begun.
    #[inline]
    fn seat(&self) -> Option<usize> {
        let Role::Seated(seat) = ROLE.get() else { return None };
        self.run.get().map(|_| seat)
    }

    /// The turn, which a thread that was evicted has to wait for (C1).
    #[inline]
    fn turn(&self, thread: &mut Thread, seat: usize) -> Turn<'_, Conductor> {
        loop {
            match self.turns.try_take(seat) {
                Some(turn) => return turn,
                None => thread.blocking(|| drop(self.turns.take(seat))),
            }
        }
    }

    /// The turn, for a thread in the native state that is about to give it up.
    fn turn_to_give(&self, seat: usize) -> Turn<'_, Conductor> {
        let turn = self.turns.take(seat);
        if turn.seats.absent().is_empty() {
            return turn;
        }
        drop(turn);
        self.let_absent_threads_settle();
        self.turns.take(seat)
    }

    fn pass(&self, thread: &mut Thread, seat: usize, next: usize) {
        thread.blocking(|| {
            // The turn is lost only if the watchdog took this thread for stuck, and then `next` may have run already.
            let turn = self.turns.take(seat);
            if turn.seats.ready().contains(&next) {
                turn.pass(next);
            }
        });
    }

    fn seed_hashes(&self, thread: &Thread, seat: usize) {
        self.run.get().inspect(|run| thread.mutator().seed_hashes(run.seed ^ (seat as u64 + 1) << 40));
    }

    fn finish(&self, failure: Option<Failure>) -> ! {
        let outcome = self.turns.look().policy.outcome(failure);
        self.run.get().expect("only a run finishes").finish(&outcome)
    }

    /// Steps 2 and 3.
    fn begin(&'static self, thread: &mut Thread) {
        warm_up::warm_up(thread);
        // What the launch has allocated, which varies with the environment, then moves no later collection.
        thread.collect(Cause::Stress);
        let printed = self.prelude.lock().take().map(Prelude::end).unwrap_or_default();
        drop(self.stdout.lock().take());
        let held_back = self.held_back.lock().take().unwrap_or_default();
        let (run, strategy) = session::conduct(self.plan, printed);

        let seed = self.run.get_or_init(|| run).seed;
        self.seed_hashes(thread, MAIN);
        let mut turn = self.turn(thread, MAIN);
        turn.policy.members[MAIN].os_id = kernel::own_id();
        // A program that is under way may have read the clock already.
        if !self.plan.from_first_thread {
            turn.policy.clock.begin(seed);
        }
        drop(turn);
        let spawn = |(options, body)| vm().thread_group().spawn(options, body).map(drop);
        let started = held_back.into_iter().try_for_each(spawn).and_then(|()| self.start_watchdog());
        started.unwrap_or_else(|cause| give_up(cause));
        loop {
            let mut turn = self.turn(thread, MAIN);
            let Some(&other) = turn.seats.ready().get(1) else { return turn.policy.follow(Some(strategy)) };
            drop(turn);
            self.pass(thread, MAIN, other);
        }
    }

    /// Ends the process if the program is ending before the session has begun.
    fn require_run(&self) {
        if self.run.get().is_none() {
            if self.prelude.lock().is_none() {
                session::never_started();
            }
            self.abandon("the program ended before it started a thread, so --from-first-thread had nothing to test");
        }
    }

    /// Ends the process before the session has begun, with what the program has printed.
    fn abandon(&self, cause: &str) -> ! {
        tenure_jdk::complain(self.prelude.lock().take().map(Prelude::end).unwrap_or_default());
        give_up(cause)
    }

    /// Step 4.
    fn conclude(&self) -> ! {
        self.require_run();
        let mut turn = self.turn_to_give(MAIN);
        turn.policy.dismiss(MAIN);
        while turn.policy.non_daemons > 0 {
            turn.policy.parts(MAIN, Some("has ended"));
            turn = turn.sleep();
        }
        turn.policy.alive += 1;
        drop(turn);
        tenure_jdk::conclude(0)
    }
}

impl Scheduler for Controlled {
    fn takes_turns(&self) -> bool {
        true
    }

    fn enters_program(&'static self, thread: &mut Thread) {
        match self.run.get() {
            Some(_) => {}
            None if self.plan.from_first_thread => {
                let begin = || Prelude::begin(self.plan.patience).unwrap_or_else(|cause| give_up(cause));
                self.prelude.lock().get_or_insert_with(begin);
            }
            None => self.begin(thread),
        }
    }

    fn start(
        &'static self,
        parent: &mut Thread,
        record: &ThreadRecord,
        options: ThreadOptions,
        body: Body,
    ) -> Result<(), SpawnError> {
        let is_background = record.object(parent).is_some_and(|object| diagnosis::is_background(parent, object));
        // The JDK starts a thread to wait for each subprocess, so none goes unnoticed.
        if self.prelude.lock().as_ref().is_some_and(Prelude::kill_subprocesses) {
            self.abandon(
                "the program started a subprocess before its first thread, and no run could wait for that process. \
                 Leave out --from-first-thread",
            );
        }
        if !is_background && self.prelude.lock().is_some() {
            self.begin(parent);
        }
        let (name, own_seat) = (record.name(parent), self.seat());
        own_seat.inspect(|&seat| drop(self.turn(parent, seat)));
        let seat = {
            let Table { seats, policy } = &mut *self.turns.look();
            policy.admit(seats, name, options.daemon, is_background)
        };
        record.handle().pace(Box::new(Sleeper { scheduler: self, seat }));
        let body: Body = Box::new(move |stacks| {
            ROLE.set(Role::Seated(seat));
            self.turns.take(seat).policy.members[seat].os_id = kernel::own_id();
            body(stacks);
        });
        if let Some(held_back) = &mut *self.held_back.lock() {
            held_back.push((options, body));
            return Ok(());
        }
        if let Err(cause) = parent.blocking(|| vm().thread_group().spawn(options, body)) {
            let mut table = self.turns.look();
            table.policy.dismiss(seat);
            table.seats.remove(seat);
            return Err(cause);
        }
        self.turns.look().offer();
        self.reach(parent, Point { event: Event::Start, site: Site(1), location: 0 });
        Ok(())
    }

    fn arrived(&'static self, thread: &mut Thread) {
        let mut table = self.turns.look();
        let Table { seats, policy } = &mut *table;
        let seat = match ROLE.get() {
            Role::Seated(seat) => seat,
            _ if policy.members.is_empty() => policy.admit(seats, "main".into(), false, false),
            _ => {
                (policy.outsiders, policy.met_outside_world) = (policy.outsiders + 1, true);
                return ROLE.set(Role::Outsider);
            }
        };
        drop(table);
        ROLE.set(Role::Seated(seat));
        thread.record().handle().pace(Box::new(Sleeper { scheduler: self, seat }));
        self.seed_hashes(thread, seat);
        drop(self.turn(thread, seat));
    }

    fn departed(&self) {
        match ROLE.get() {
            Role::None => {}
            Role::Outsider => self.turns.look().policy.outsiders -= 1,
            Role::Seated(MAIN) => self.conclude(),
            Role::Seated(seat) => {
                let mut turn = self.turn_to_give(seat);
                turn.policy.dismiss(seat);
                if turn.policy.non_daemons == 0 && !turn.policy.members[seat].is_daemon {
                    turn.seats.rouse(MAIN);
                }
                turn.policy.parts(seat, Some("has ended"));
                turn.leave();
            }
        }
        ROLE.set(Role::None);
    }

    fn reach(&self, thread: &mut Thread, point: Point) {
        let Some(seat) = self.seat() else { return };
        let mut turn = self.turn(thread, seat);
        let Table { seats, policy } = &mut *turn;
        let Some(order) = policy.step(seats, seat, point) else { return };
        policy.narrate(&order, journal::scene(thread, order.event));
        drop(turn);
        match order.act {
            Act::Run(next) => self.pass(thread, seat, next),
            Act::CollectYoung => thread.mutator_mut().collect_young(Cause::Stress),
            Act::CollectAll => thread.mutator_mut().collect_full_clearing_soft(Cause::Stress),
        }
    }

    fn may_block(&self, thread: &mut Thread, why: Blocking) {
        let Some(seat) = self.seat() else { return };
        let event = match why {
            Blocking::Monitor => "waits for a monitor",
            Blocking::Wait => "waits to be notified",
            Blocking::Park => "parks",
            Blocking::Sleep => "sleeps",
            Blocking::Initialization => "waits for a class to be initialised",
            Blocking::References => "waits for a collection",
        };
        let scene = journal::scene(thread, event);
        let awaits_references = scene.at.is_none() && diagnosis::awaits_references(thread.frames());
        let member = &mut self.turn(thread, seat).policy.members[seat];
        (member.parting, member.awaits_references) = (Some(scene), awaits_references);
    }

    fn await_condition(&self, thread: &mut Thread, why: Blocking, condition: Condition) {
        let Some(seat) = self.seat() else { return };
        self.may_block(thread, why);
        thread.blocking(|| {
            let mut turn = self.turn_to_give(seat);
            while !condition() {
                turn.policy.conditions.push((seat, condition.clone()));
                turn.policy.parts(seat, None);
                turn = turn.sleep();
                turn.policy.conditions.retain(|(waiter, _)| *waiter != seat);
            }
        });
    }

    fn clock(&self) -> Option<Duration> {
        let clock = &mut self.turns.look().policy.clock;
        clock.now += clock::READING;
        Some(clock.now)
    }

    fn uptime(&self) -> Option<Duration> {
        Some(self.clock()? - self.turns.look().policy.clock.booted)
    }

    fn uncaught(&self, thread: &mut Thread, exception: Handle) {
        if self.run.get().is_none() || !diagnosis::is_failure(thread, exception) {
            return;
        }
        self.turns.look().policy.follow(None);
        self.finish(Some(diagnosis::uncaught(thread, exception)));
    }

    fn exiting(&self, code: i32) {
        self.require_run();
        self.turns.look().policy.raise(Alarm::Exit(code));
        loop {
            std::thread::park();
        }
    }
}

/// Makes a thread's sleeps part of the schedule.
struct Sleeper {
    scheduler: &'static Controlled,
    seat: usize,
}

impl std::fmt::Debug for Sleeper {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "seat {}", self.seat)
    }
}

impl Pacer for Sleeper {
    fn now(&self) -> Instant {
        self.scheduler.origin + self.scheduler.turns.look().policy.clock.now
    }

    fn sleep(&self, deadline: Option<Instant>) -> bool {
        let Self { scheduler, seat } = *self;
        let (mut turn, deadline) = (scheduler.turn_to_give(seat), deadline.map(|it| it - scheduler.origin));
        if scheduler.run.get().is_none() {
            let Some(deadline) = deadline else {
                drop(turn);
                scheduler.abandon("the main thread waits for ever before the runs have begun");
            };
            turn.policy.clock.now = turn.policy.clock.now.max(deadline);
            return false;
        }
        let is_background = turn.policy.members[seat].awaits_references;
        deadline.inspect(|&deadline| turn.policy.clock.set(deadline, seat, is_background));
        turn.policy.parts(seat, None);
        turn = turn.sleep();
        deadline.inspect(|&deadline| turn.policy.clock.cancel(deadline, seat));
        deadline.is_none_or(|deadline| turn.policy.clock.now < deadline)
    }

    fn wake(&self) {
        self.scheduler.turns.wake(self.seat);
    }
}
