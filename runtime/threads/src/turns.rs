//! Threads that run one at a time, in an order that a [`Policy`] chooses.
//!
//! Each thread has a *seat*, and one seat at most *holds the turn*. The holder passes the turn on, sleeps or leaves. An
//! onlooker can *evict* a holder that is stuck in the kernel. That thread then runs beside the holder until it next
//! asks for the turn.
//!
//! Invariant U1: only the holder gets a [`Turn`], and what it did before giving that up is visible to the next.
//!
//! Invariant U2: whenever no seat holds the turn, the policy has been asked since a seat last became ready or came
//! back. So no thread waits for a turn that is lying idle, unless the policy wants that.
//!
//! Invariant U3: a [`wake`](Turns::wake) that comes before the sleep ends that sleep at once.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tenure_alloc::sync::{Condvar, Mutex, MutexGuard};

/// Chooses who runs.
pub trait Policy {
    /// The ready seat that gets the turn, which nobody holds. With `None` it stays idle until the next call.
    fn choose(&mut self, seats: &mut Seats) -> Option<usize>;
}

/// Whether a seat's thread can be given the turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It can, or has it.
    Ready,
    /// Not until it is woken.
    Asleep,
    /// It has been evicted.
    Away,
    /// It was evicted, and wants the turn again. The policy says when it is ready.
    Back,
    /// It has left for good.
    Gone,
}

struct Seat {
    standing: Standing,
    is_woken: bool,
    granted: Arc<Condvar>,
}

/// Every seat, by its number.
#[derive(Default)]
pub struct Seats {
    all: Vec<Seat>,
    ready: Vec<usize>,
    absent: Vec<usize>,
    holder: Option<usize>,
    is_taken_up: bool,
    changes: u64,
}

impl Seats {
    /// Adds a seat that is ready, and returns its number. If the turn is idle, [`Table::offer`] must follow.
    pub fn add(&mut self) -> usize {
        self.all.push(Seat { standing: Standing::Gone, is_woken: false, granted: Arc::default() });
        self.set(self.all.len() - 1, Standing::Ready);
        self.all.len() - 1
    }

    /// Takes away a seat whose thread will never ask for the turn. It is not the holder.
    pub fn remove(&mut self, seat: usize) {
        self.set(seat, Standing::Gone);
    }

    /// The standing of `seat`, if there is such a seat.
    pub fn standing(&self, seat: usize) -> Option<Standing> {
        self.all.get(seat).map(|seat| seat.standing)
    }

    /// The seats that are ready, in order.
    pub fn ready(&self) -> &[usize] {
        &self.ready
    }

    /// The seats that are away or back, in order.
    pub fn absent(&self) -> &[usize] {
        &self.absent
    }

    /// A number that changes whenever a standing does.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// The holder, once its thread has woken up to its turn.
    pub fn running(&self) -> Option<usize> {
        self.holder.filter(|_| self.is_taken_up)
    }

    /// Whether nobody holds the turn.
    pub fn is_idle(&self) -> bool {
        self.holder.is_none()
    }

    /// Makes `seat` ready if it is asleep.
    pub fn rouse(&mut self, seat: usize) {
        if self.all[seat].standing == Standing::Asleep {
            self.set(seat, Standing::Ready);
        }
    }

    /// Makes ready the seats that have come back.
    pub fn readmit(&mut self) {
        while let Some(&seat) = self.absent.iter().find(|&&seat| self.all[seat].standing == Standing::Back) {
            self.set(seat, Standing::Ready);
        }
    }

    fn set(&mut self, seat: usize, standing: Standing) {
        let list = |seats: &mut Vec<usize>, belongs| match (seats.binary_search(&seat), belongs) {
            (Err(index), true) => seats.insert(index, seat),
            (Ok(index), false) => _ = seats.remove(index),
            _ => {}
        };
        list(&mut self.ready, standing == Standing::Ready);
        list(&mut self.absent, matches!(standing, Standing::Away | Standing::Back));
        self.all[seat].standing = standing;
        self.changes += 1;
    }

    fn grant(&mut self, seat: Option<usize>) {
        (self.holder, self.is_taken_up) = (seat, false);
        if let Some(seat) = seat.map(|seat| &self.all[seat]) {
            assert_eq!(seat.standing, Standing::Ready, "only a ready seat can have the turn");
            seat.granted.notify_one();
        }
    }
}

/// The seats and the policy, which one lock guards.
pub struct Table<P> {
    /// The seats.
    pub seats: Seats,
    /// The policy.
    pub policy: P,
}

impl<P: Policy> Table<P> {
    /// Offers the turn to the policy, if nobody holds it.
    pub fn offer(&mut self) {
        if self.seats.is_idle() {
            self.hand_on();
        }
    }

    /// Takes the turn from the thread that is [running](Seats::running), if one is.
    pub fn evict(&mut self) {
        if let Some(seat) = self.seats.running() {
            self.seats.set(seat, Standing::Away);
            self.hand_on();
        }
    }

    fn hand_on(&mut self) {
        self.seats.holder = None;
        let next = self.policy.choose(&mut self.seats);
        self.seats.grant(next);
    }
}

/// One turn, and the threads that share it.
pub struct Turns<P>(Mutex<Table<P>>);

impl<P: Policy> Turns<P> {
    /// A table with no seats.
    pub fn new(policy: P) -> Self {
        Self(Mutex::new(Table { seats: Seats::default(), policy }))
    }

    /// Locks the table, for any thread.
    pub fn look(&self) -> MutexGuard<'_, Table<P>> {
        self.0.lock()
    }

    /// The turn, if `seat` is running with it.
    #[inline]
    pub fn try_take(&self, seat: usize) -> Option<Turn<'_, P>> {
        let table = self.0.lock();
        (table.seats.running() == Some(seat)).then_some(Turn { table, seat })
    }

    /// Waits until `seat` has the turn.
    pub fn take(&self, seat: usize) -> Turn<'_, P> {
        let mut table = self.0.lock();
        if table.seats.standing(seat) == Some(Standing::Away) {
            table.seats.set(seat, Standing::Back);
        }
        table.offer();
        Turn { table, seat }.regain()
    }

    /// Ends the sleep of `seat`, or else its next one. Any thread may.
    pub fn wake(&self, seat: usize) {
        let mut table = self.0.lock();
        table.seats.all[seat].is_woken = true;
        table.seats.rouse(seat);
        table.offer();
    }
}

/// The locked table, in the hands of the holder (U1). Dropping it unlocks the table and keeps the turn.
pub struct Turn<'t, P> {
    table: MutexGuard<'t, Table<P>>,
    seat: usize,
}

impl<P: Policy> Turn<'_, P> {
    /// Gives the turn to `next`, which is ready, and waits to get it back.
    pub fn pass(mut self, next: usize) -> Self {
        self.table.seats.grant(Some(next));
        self.regain()
    }

    /// Gives up the turn until this seat has been woken or roused, and chosen.
    pub fn sleep(mut self) -> Self {
        let seat = self.seat;
        if !self.table.seats.all[seat].is_woken {
            self.table.seats.set(seat, Standing::Asleep);
            self.table.hand_on();
            self = self.regain();
        }
        self.table.seats.all[seat].is_woken = false;
        self
    }

    /// Gives up the turn and the seat.
    pub fn leave(mut self) {
        self.table.seats.set(self.seat, Standing::Gone);
        self.table.hand_on();
    }

    fn regain(mut self) -> Self {
        let granted = self.table.seats.all[self.seat].granted.clone();
        while self.table.seats.holder != Some(self.seat) {
            granted.wait(&mut self.table);
        }
        self.table.seats.is_taken_up = true;
        self
    }
}

impl<P> Deref for Turn<'_, P> {
    type Target = Table<P>;

    fn deref(&self) -> &Table<P> {
        &self.table
    }
}

impl<P> DerefMut for Turn<'_, P> {
    fn deref_mut(&mut self) -> &mut Table<P> {
        &mut self.table
    }
}
