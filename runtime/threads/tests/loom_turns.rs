//! Models of threads that take turns. Loom reports two holders as a race on the cell, and a lost turn or wake-up as a
//! deadlock.
#![cfg(loom)]

use loom::cell::Cell;
use loom::thread::{JoinHandle, spawn};
use tenure_threads::turns::{Policy, Seats, Standing, Turns};

/// Gives the turn to the last seat that is ready.
struct Last;

impl Policy for Last {
    fn choose(&mut self, seats: &mut Seats) -> Option<usize> {
        seats.readmit();
        seats.ready().last().copied()
    }
}

struct World {
    turns: Turns<Last>,
    /// Plain memory, which only the turn protects: it is used with the table unlocked.
    count: Cell<usize>,
}

// SAFETY: loom checks every access.
unsafe impl Sync for World {}

impl World {
    fn work(&self) {
        self.count.set(self.count.get() + 1);
    }

    /// Starts a thread in `seat` that runs `body` in its first turn, and then leaves.
    fn start(&'static self, seat: usize, body: fn(&World, usize)) -> JoinHandle<()> {
        spawn(move || {
            drop(self.turns.take(seat));
            body(self, seat);
            self.turns.take(seat).leave();
        })
    }
}

/// Runs `scenario` with this many seats. The calling thread holds the turn in seat 0.
fn model(seats: usize, scenario: fn(&'static World)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(3);
    builder.check(move || {
        let world = &*Box::leak(Box::new(World { turns: Turns::new(Last), count: Cell::new(0) }));
        world.turns.look().seats.add();
        let mut turn = world.turns.take(0);
        (1..seats).for_each(|_| _ = turn.seats.add());
        drop(turn);
        scenario(world);
    });
}

#[test]
fn one_thread_runs_at_a_time_and_sees_what_the_last_did() {
    model(3, |world| {
        let pass_back = |world: &World, seat| {
            world.work();
            if world.turns.look().seats.standing(0) == Some(Standing::Ready) {
                world.turns.take(seat).pass(0);
            }
            world.work();
        };
        let others = [world.start(1, pass_back), world.start(2, pass_back)];
        world.work();
        world.turns.take(0).pass(1);
        assert_eq!(world.count.get(), 2);
        world.turns.take(0).leave();
        others.into_iter().for_each(|other| other.join().unwrap());
        assert_eq!(world.count.get(), 5);
    });
}

#[test]
fn a_wake_from_outside_is_not_lost_before_during_or_after_the_hand_over() {
    model(2, |world| {
        let (other, outsider) = (world.start(1, |world, _| world.work()), spawn(|| world.turns.wake(0)));
        world.turns.take(0).sleep();
        world.work();
        world.turns.take(0).leave();
        [other, outsider].into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(world.count.get(), 2);
    });
}

#[test]
fn an_evicted_thread_waits_for_the_turn_again_even_if_it_lies_idle() {
    model(2, |world| {
        // An eviction can come at any time, so here only a `Turn` gives the right to work.
        let work = |world: &World, seat| {
            let turn = world.turns.take(seat);
            assert_eq!((turn.seats.running(), turn.seats.standing(seat)), (Some(seat), Some(Standing::Ready)));
            world.work();
        };
        let (other, watchdog) = (world.start(1, work), spawn(|| world.turns.look().evict()));
        work(world, 0);
        world.turns.take(0).leave();
        [other, watchdog].into_iter().for_each(|thread| thread.join().unwrap());
        assert!(world.count.get() == 2 && world.turns.look().seats.absent().is_empty());
    });
}
