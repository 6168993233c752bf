//! Who runs next.
//!
//! The usual order is fair by itself: a thread runs until it waits, ends, spins or meets the end of a slice, and then
//! the next in order of starting does. The [`Strategy`] departs from that, and each departure is noted as a move.

use std::time::Duration;

use tenure_threads::turns::{Policy, Seats, Standing};
use tenure_vm::schedule::{Condition, Event, Point};

use super::clock::{Clock, IDLING};
use super::journal::Journal;
use crate::outcome::{Failure, Kind, Outcome, Scene};
use crate::schedule::{Act, Move};
use crate::strategy::{Moment, Strategy};
use crate::survey::Surveyor;

/// After this many steps, by any threads, the one that is running gives way.
const SLICE: u32 = 5000;
const STEPS_PER_TICK: u32 = 4;
/// A thread is spinning once it has looked again this often at a few locations, and has done nothing else.
const SPIN: u32 = 48;
/// From this many waits on, each doubling brings a look for a deadlock among some threads only.
const FIRST_INSPECTION: u64 = 1 << 10;

/// Why the watchdog is needed. No thread is given the turn meanwhile.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Alarm {
    /// It should look for a cycle of locks.
    Inspect,
    /// No thread can ever run again.
    Stuck,
    /// The program has exited with this code.
    Exit(i32),
}

#[derive(Default)]
pub(super) struct Member {
    pub name: String,
    pub os_id: i32,
    pub is_daemon: bool,
    pub is_background: bool,
    /// Whether its latest wait is for a collection to give it work.
    pub awaits_references: bool,
    /// How it comes to give up the turn, if it next does so by waiting.
    pub parting: Option<Scene>,
    steps: u64,
}

/// Tells a thread that only waits for another from one that works.
#[derive(Default)]
struct Spin {
    recent: [u64; 8],
    repeats: u32,
    /// Whether it has looked at anything that a correct program can wait on.
    synchronizes: bool,
}

impl Spin {
    fn is_spinning(&mut self, point: Point) -> bool {
        match point.event {
            Event::Yield => self.synchronizes = true,
            Event::Call | Event::Initialize | Event::Start | Event::Tick => return false,
            Event::Write | Event::VolatileWrite => (self.repeats, self.synchronizes) = (0, false),
            _ if self.recent.contains(&point.location) => {
                self.repeats += 1;
                self.synchronizes |= point.event != Event::Read;
            }
            _ => {
                self.recent.rotate_right(1);
                (self.recent[0], self.repeats, self.synchronizes) = (point.location, 0, false);
            }
        }
        point.event == Event::Yield || self.repeats >= SPIN
    }
}

/// What the running thread is to do, and why.
pub(super) struct Order {
    pub act: Act,
    pub forced: bool,
    pub event: &'static str,
    /// How far the clock has jumped.
    pub jump: Duration,
}

/// A switch to one of the JDK's background threads. It is told only if that thread comes to the program's code or to a
/// forced move. Otherwise the story goes straight on to the thread after it.
struct Detour {
    scene: Scene,
    from: usize,
    jump: Duration,
}

pub(super) struct Conductor {
    pub members: Vec<Member>,
    pub clock: Clock,
    /// The threads that wait for a condition.
    pub conditions: Vec<(usize, Condition)>,
    /// How many of the program's threads are alive, and how many of those are not daemons.
    pub alive: usize,
    pub non_daemons: usize,
    /// How many Java threads run outside the schedule, as those that C code attaches do.
    pub outsiders: usize,
    pub met_outside_world: bool,
    pub alarm: Option<Alarm>,
    pub watchdog: Option<std::thread::Thread>,
    /// A number that grows with every step.
    pub progress: u64,
    /// It is there from when the program begins until it has failed. Without it, nothing is written down.
    strategy: Option<Strategy>,
    surveyor: Surveyor,
    journal: Journal,
    detour: Option<Detour>,
    current: usize,
    slice: u32,
    spin: Spin,
    /// How often threads have spun since anything was written.
    idle_spins: usize,
    waits: u64,
    changes_seen: u64,
}

impl Conductor {
    pub fn new(stall: Duration) -> Self {
        Self {
            members: Vec::new(),
            clock: Clock::new(stall),
            conditions: Vec::new(),
            alive: 0,
            non_daemons: 0,
            outsiders: 0,
            met_outside_world: false,
            alarm: None,
            watchdog: None,
            progress: 0,
            strategy: None,
            surveyor: Surveyor::new(),
            journal: Journal::default(),
            detour: None,
            current: 0,
            slice: 0,
            spin: Spin::default(),
            idle_spins: 0,
            waits: 0,
            changes_seen: 0,
        }
    }

    pub fn admit(&mut self, seats: &mut Seats, name: String, is_daemon: bool, is_background: bool) -> usize {
        self.members.push(Member { name, is_daemon, is_background, ..Member::default() });
        self.alive += usize::from(!is_background);
        self.non_daemons += usize::from(!is_daemon);
        seats.add()
    }

    pub fn dismiss(&mut self, seat: usize) {
        self.alive -= usize::from(!self.members[seat].is_background);
        self.non_daemons -= usize::from(!self.members[seat].is_daemon);
    }

    pub fn follow(&mut self, strategy: Option<Strategy>) {
        self.tell_detour();
        (self.strategy, self.slice) = (strategy, 0);
    }

    /// Says which thread is about to give up the turn, and why unless [`Member::parting`] does.
    pub fn parts(&mut self, seat: usize, event: Option<&str>) {
        self.current = seat;
        if let Some(event) = event {
            self.members[seat].parting = Some(Scene { event: event.into(), ..Scene::default() });
        }
    }

    pub fn raise(&mut self, alarm: Alarm) {
        self.alarm = Some(alarm);
        self.watchdog.iter().for_each(std::thread::Thread::unpark);
    }

    pub fn outcome(&self, failure: Option<Failure>) -> Outcome {
        let failed = failure.is_some();
        // A timeout is not shrunk, so it has many moves that do not matter.
        let with_asides = failure.as_ref().is_some_and(|failure| failure.kind != Kind::Timeout);
        Outcome {
            failure,
            moves: if failed { self.journal.moves.clone() } else { Vec::new() },
            story: if failed { self.journal.story(with_asides) } else { Vec::new() },
            fingerprint: self.journal.fingerprint,
            threads: self.members.iter().filter(|member| !member.is_background).count(),
            met_outside_world: self.met_outside_world,
            survey: self.surveyor.survey(),
            output: String::new(),
        }
    }

    /// Takes a step of `thread`, which has the turn. With `None` it goes on.
    pub fn step(&mut self, seats: &mut Seats, thread: usize, point: Point) -> Option<Order> {
        let steps = if point.event == Event::Tick { STEPS_PER_TICK } else { 1 };
        (self.current, self.progress, self.slice) = (thread, self.progress + 1, self.slice + steps);
        self.clock.take_steps(steps);
        if self.detour.is_some() && point.site.is_in_program() {
            self.tell_detour();
        }
        let is_spinning = self.spin.is_spinning(point);
        if is_spinning {
            self.idle_spins += 1;
            if std::mem::take(&mut self.spin).synchronizes && self.idle_spins >= seats.ready().len() {
                self.clock.now += IDLING;
            }
        } else if matches!(point.event, Event::Write | Event::VolatileWrite) {
            self.idle_spins = 0;
        }
        self.rouse(seats);
        if is_spinning || self.slice >= SLICE {
            if self.slice >= SLICE {
                self.clock.end_slice();
            }
            self.slice %= SLICE;
            seats.readmit();
            let event = if is_spinning { "spins" } else { "has run for long" };
            return self.decide(seats, None, true).map(|order| Order { event, ..order });
        }
        let event = match point.event {
            Event::Tick | Event::Yield => return None,
            Event::Read => "is about to read",
            Event::Write => "is about to write",
            Event::VolatileRead => "is about to read a volatile",
            Event::VolatileWrite => "is about to write a volatile or an atomic",
            Event::Lock => "is about to enter a monitor",
            Event::Call => "is about to make a call",
            Event::Initialize => "begins to initialise a class",
            Event::Start => "has started a thread",
            Event::Referent => "is about to look at a weak or soft reference",
        };
        self.decide(seats, Some(point), false).map(|order| Order { event, ..order })
    }

    /// Writes down what came of `order`, in `scene`.
    pub fn narrate(&mut self, order: &Order, scene: Scene) {
        if self.strategy.is_none() {
            return;
        }
        if order.forced {
            self.tell_detour();
        }
        let (scene, from, jump) = match self.detour.take() {
            Some(Detour { scene, from, jump }) => (scene, from, jump + order.jump),
            None => (self.named(scene), self.current, order.jump),
        };
        let then = match order.act {
            Act::Run(next) if jump.is_zero() => format!("\"{}\" runs", self.members[next].name),
            Act::Run(next) => format!("{jump:.1?} pass, and \"{}\" runs", self.members[next].name),
            Act::CollectYoung => "a young collection runs".into(),
            Act::CollectAll => "a full collection runs, and clears soft references".into(),
        };
        let scene = Scene { forced: order.forced, then, ..scene };
        match order.act {
            Act::Run(next) if !order.forced && next == from => {}
            Act::Run(next) if !order.forced && self.members[next].is_background => {
                self.detour = Some(Detour { scene, from, jump });
            }
            act => {
                let to_background = matches!(act, Act::Run(next) if self.members[next].is_background);
                let is_aside = to_background || self.members[from].is_background && scene.at.is_none();
                self.journal.tell(scene, is_aside);
            }
        }
    }

    fn tell_detour(&mut self) {
        if let Some(detour) = self.detour.take() {
            self.journal.tell(detour.scene, true);
        }
    }

    /// Makes `scene` one of the current thread, which has its latest name if the thread itself made it.
    fn named(&mut self, scene: Scene) -> Scene {
        let name = &mut self.members[self.current].name;
        if !scene.thread.is_empty() {
            name.clone_from(&scene.thread);
        }
        Scene { thread: name.clone(), ..scene }
    }

    /// Makes ready the threads whose time has come, or whose condition holds.
    #[inline]
    fn rouse(&mut self, seats: &mut Seats) {
        while let Some(thread) = self.clock.take_due() {
            seats.rouse(thread);
        }
        self.conditions.extract_if(.., |(_, holds)| holds()).for_each(|(thread, _)| seats.rouse(thread));
    }

    /// Asks the strategy. The current thread would go on at `point`, and without one the next in order would.
    fn decide(&mut self, seats: &mut Seats, point: Option<Point>, gives_way: bool) -> Option<Order> {
        let (thread, ready) = (self.current, seats.ready());
        let next_in_order = || ready[ready.partition_point(|&other| other <= thread) % ready.len()];
        let usual = Act::Run(if point.is_some() { thread } else { next_in_order() });
        let mut order = Order { act: usual, forced: false, event: "", jump: Duration::ZERO };
        let Some(strategy) = &mut self.strategy else { return Some(order).filter(|_| usual != Act::Run(thread)) };

        let step = self.members[thread].steps;
        self.members[thread].steps += 1;
        let visit = point.map(|point| (point.site, self.surveyor.visit(thread, point, self.alive > 1)));
        let is_asleep = |seat| seats.standing(seat) == Some(Standing::Asleep);
        let stall = self.clock.next().filter(|&(wait, seat)| wait <= self.clock.stall && is_asleep(seat));
        let has_changed = std::mem::replace(&mut self.changes_seen, seats.changes()) != seats.changes();
        let sleeper = stall.map(|(_, seat)| seat);
        match strategy.decide(&Moment { thread, step, visit, ready, sleeper, has_changed, gives_way }) {
            Some(act @ Act::Run(next)) if seats.standing(next) == Some(Standing::Ready) => order.act = act,
            Some(act @ Act::Run(next)) => match stall.filter(|_| sleeper == Some(next)) {
                Some((wait, _)) => {
                    (self.clock.now, self.clock.stall) = (self.clock.now + wait, self.clock.stall - wait);
                    (order.act, order.jump) = (act, wait);
                    self.rouse(seats);
                }
                // While a schedule is being shrunk, a switch may matter more than whom it is to.
                None => order.act = Act::Run(next_in_order()),
            },
            Some(collection) if point.is_some() => order.act = collection,
            _ => {}
        }
        order.forced = order.act != usual;
        (order.forced || order.act != Act::Run(thread)).then(|| {
            self.journal.note(Move { thread, step, act: order.act }, order.forced);
            order
        })
    }
}

impl Policy for Conductor {
    fn choose(&mut self, seats: &mut Seats) -> Option<usize> {
        if self.alarm.is_some() {
            return None;
        }
        seats.readmit();
        self.rouse(seats);
        // While a thread is in the kernel, the watchdog lets time pass at its real rate.
        if seats.ready().is_empty() && (!seats.absent().is_empty() || self.outsiders > 0) {
            return None;
        }
        self.waits += 1;
        if self.waits >= FIRST_INSPECTION && self.waits.is_power_of_two() {
            self.raise(Alarm::Inspect);
            return None;
        }
        let mut jump = Duration::ZERO;
        while seats.ready().is_empty() {
            let Some((wait, _)) = self.clock.next() else {
                let last = self.members[self.current].parting.take().filter(|_| self.strategy.is_some());
                if let Some(scene) = self.detour.take().map(|it| it.scene).or_else(|| last.map(|it| self.named(it))) {
                    self.journal.tell(Scene { then: "no thread can run".into(), ..scene }, false);
                }
                self.raise(Alarm::Stuck);
                return None;
            };
            (self.clock.now, jump) = (self.clock.now + wait, jump + wait);
            self.rouse(seats);
        }
        (self.progress, self.slice, self.spin) = (self.progress + 1, self.slice + 1, Spin::default());
        let parting = self.members[self.current].parting.take();
        if let Some(order) = self.decide(seats, None, false) {
            let order = Order { jump: order.jump + jump, ..order };
            self.narrate(&order, parting.unwrap_or_else(|| Scene { event: "waits".into(), ..Scene::default() }));
            if let Act::Run(next) = order.act {
                self.current = next;
            }
        }
        Some(self.current)
    }
}
