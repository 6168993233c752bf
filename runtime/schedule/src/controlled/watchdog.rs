//! The one thread of a run that is outside the schedule.
//!
//! It takes the turn from a thread that has blocked in the kernel, lets virtual time follow real time while every other
//! thread waits for that one, and ends the run at a deadlock, a timeout or an exit.

use std::time::{Duration, Instant};

use tenure_gc::Bytes;
use tenure_threads::SpawnError;
use tenure_threads::turns::Standing;
use tenure_vm::{Thread, vm};

use super::Controlled;
use super::conductor::Alarm;
use crate::diagnosis;
use crate::kernel::{self, Asleep};
use crate::outcome::Failure;
use crate::stopwatch::Stopwatch;

/// How often it looks, before and after a thread has first blocked in the kernel.
const PERIODS: [Duration; 2] = [Duration::from_millis(2), Duration::from_micros(250)];
/// How many looks in a row must find a thread asleep on a futex. The VM's own locks are never held for so long.
const FUTEX_LOOKS: u32 = 200;
/// The longest wait for a thread whose call into the kernel has returned.
const SETTLING: Duration = Duration::from_millis(20);
/// While all threads wait for the kernel, this often it looks for a cycle of locks.
const IDLE_INSPECTION: Duration = Duration::from_millis(500);

impl Controlled {
    pub(super) fn start_watchdog(&'static self) -> Result<(), SpawnError> {
        vm().spawn_hidden(Bytes::mib(1), |thread| self.finish(self.watch(thread)))
    }

    /// Returns how the run has ended.
    fn watch(&self, thread: &mut Thread) -> Option<Failure> {
        let mut stopwatch = Stopwatch::start();
        self.turns.look().policy.watchdog = Some(std::thread::current());
        loop {
            match thread.blocking(|| self.await_alarm(&mut stopwatch)) {
                None => return Some(diagnosis::timeout(thread, self.plan.patience)),
                Some(Alarm::Stuck) => return Some(diagnosis::deadlock(thread)),
                Some(Alarm::Exit(code)) => return diagnosis::lock_cycle(thread).or(Failure::of_exit(code)),
                Some(Alarm::Inspect) => {}
            }
            if let Some(failure) = diagnosis::lock_cycle(thread) {
                return Some(failure);
            }
            let mut table = self.turns.look();
            table.policy.alarm.take_if(|alarm| *alarm == Alarm::Inspect);
            table.offer();
        }
    }

    /// Returns the next alarm, or `None` once the patience has run out.
    fn await_alarm(&self, stopwatch: &mut Stopwatch) -> Option<Alarm> {
        let (mut seen, mut futex_looks, mut idle) = (None, 0, Duration::ZERO);
        loop {
            let mut table = self.turns.look();
            let passed = stopwatch.lap();
            if table.policy.alarm.is_some() || stopwatch.read() > self.plan.patience {
                return table.policy.alarm;
            }
            if table.seats.is_idle() {
                (table.policy.clock.now, idle) = (table.policy.clock.now + passed, idle + passed);
                if idle > IDLE_INSPECTION {
                    table.policy.alarm = Some(Alarm::Inspect);
                }
                table.offer();
            }
            let running = table.seats.running().map(|seat| (table.policy.members[seat].os_id, table.policy.progress));
            let period = PERIODS[usize::from(table.policy.met_outside_world)];
            drop(table);

            let stuck = std::mem::replace(&mut seen, running).filter(|&before| Some(before) == running);
            let asleep = stuck.and_then(|(id, _)| kernel::asleep(id));
            futex_looks = if asleep == Some(Asleep::OnFutex) { futex_looks + 1 } else { 0 };
            if asleep == Some(Asleep::InCall) || futex_looks >= FUTEX_LOOKS {
                self.evict(running);
            }
            std::thread::park_timeout(period);
        }
    }

    /// Takes the turn from the thread of this id, if it has still made only this much progress.
    fn evict(&self, stuck: Option<(i32, u64)>) {
        self.let_absent_threads_settle();
        let mut table = self.turns.look();
        let Some(seat) = table.seats.running().filter(|_| table.policy.alarm.is_none()) else { return };
        if stuck == Some((table.policy.members[seat].os_id, table.policy.progress)) {
            table.policy.met_outside_world = true;
            table.policy.parts(seat, Some("waits for I/O or in native code"));
            table.evict();
        }
    }

    /// Waits until each evicted thread is asleep in the kernel or wants the turn. Then a thread that the program has
    /// woken itself, through a pipe or a socket, comes back at the same step in every run.
    pub(super) fn let_absent_threads_settle(&self) {
        let began = Instant::now();
        loop {
            let table = self.turns.look();
            let away = table.seats.absent().iter().filter(|&&seat| table.seats.standing(seat) == Some(Standing::Away));
            let ids = Vec::from_iter(away.map(|&seat| table.policy.members[seat].os_id));
            drop(table);
            if began.elapsed() > SETTLING || ids.into_iter().all(|id| kernel::asleep(id).is_some()) {
                return;
            }
            std::thread::yield_now();
        }
    }
}
