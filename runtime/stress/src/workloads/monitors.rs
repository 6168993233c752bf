//! Transfers between accounts under two nested locks, and a turnstile made of wait and notify.
//!
//! A transfer reads the balances, passes safepoints, and only then writes them, so two owners at once lose money.
//! Accounts are replaced as the run goes on, so contended monitors are young, move and die. The turnstile's waits have
//! no timeout, so a lost notification shows as a hang.

use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tenure_gc::{Global, Handle};
use tenure_threads::Wake;

use crate::node::{VALUE, check_link};
use crate::worker::{Step, Worker, ensure, present};

const ACCOUNTS: usize = 16;
/// How many workers the turnstile lets through at once.
const PLACES: i64 = 2;

pub(super) struct Bank {
    accounts: Global,
    /// Each account's balance. These are atomic sums, which are right even if the monitors are not.
    ledger: [AtomicI64; ACCOUNTS],
    /// Its value is the number of workers that are past it.
    turnstile: Global,
}

impl Bank {
    pub(super) fn new(worker: &mut Worker) -> Step<Self> {
        let (accounts, turnstile) = (worker.new_table(ACCOUNTS)?, worker.new_node(0)?);
        for index in 0..ACCOUNTS {
            let account = worker.new_node(index as u64)?;
            worker.mutator.get(accounts).set_element(index, Some(worker.mutator.get(account)));
        }
        Ok(Self { accounts: worker.share(accounts), ledger: Default::default(), turnstile: worker.share(turnstile) })
    }

    pub(super) fn step(&self, worker: &mut Worker) -> Step {
        (0..20).try_for_each(|_| self.transfer(worker))?;
        self.pass_turnstile(worker)
    }

    /// Locks the current object of an account, and returns it with its balance.
    fn lock(&self, worker: &mut Worker, index: usize) -> Step<(Handle, i64)> {
        loop {
            let handle = present(worker.shared(&self.accounts)?.element(index))?.root();
            worker.thread.enter(&mut worker.mutator, handle);
            let account = worker.mutator.get(handle);
            if worker.shared(&self.accounts)?.element(index) == Some(account) {
                check_link(Some(account), Some(index as u64))?;
                let (balance, expected) = (account.read::<i64>(VALUE), self.ledger[index].load(Relaxed));
                ensure!(balance == expected, "account {index} holds {balance}, and should hold {expected}");
                return Ok((handle, balance));
            }
            worker.thread.exit(&worker.mutator, handle)?;
        }
    }

    fn transfer(&self, worker: &mut Worker) -> Step {
        let low = worker.random.usize(..ACCOUNTS - 1);
        let (high, amount) = (worker.random.usize(low + 1..ACCOUNTS), worker.random.i64(-99..100));
        let (first, first_balance) = self.lock(worker, low)?;
        let (second, second_balance) = self.lock(worker, high)?;
        let (again, _) = self.lock(worker, low)?;
        let successor = worker.new_node(high as u64)?;
        if worker.once_in(100) {
            worker.step_aside();
        }
        for (index, account, balance, change) in
            [(low, first, first_balance, -amount), (high, second, second_balance, amount)]
        {
            worker.mutator.get(account).write(VALUE, balance + change);
            self.ledger[index].fetch_add(change, Relaxed);
        }
        if worker.once_in(10) {
            worker.mutator.get(successor).write(VALUE, second_balance + amount);
            worker.shared(&self.accounts)?.set_element(high, Some(worker.mutator.get(successor)));
        }
        let mut held = [again, second, first];
        worker.random.shuffle(&mut held);
        held.into_iter().try_for_each(|account| worker.thread.exit(&worker.mutator, account))?;
        ensure!(!worker.thread.holds(&worker.mutator, first), "a monitor is still held after its last exit");
        Ok(())
    }

    fn pass_turnstile(&self, worker: &mut Worker) -> Step {
        let turnstile = worker.shared(&self.turnstile)?.root();
        let inside = |worker: &Worker| worker.mutator.get(turnstile).read::<i64>(VALUE);
        let timeout = worker.once_in(4).then_some(Duration::from_millis(20));
        worker.thread.enter(&mut worker.mutator, turnstile);
        while inside(worker) == PLACES {
            let wake = worker.thread.wait(&mut worker.mutator, turnstile, timeout, |_| false)?;
            ensure!(wake == Wake::Signalled || wake == Wake::TimedOut && timeout.is_some(), "a wait ended {wake:?}");
        }
        worker.mutator.get(turnstile).write(VALUE, inside(worker) + 1);
        worker.thread.exit(&worker.mutator, turnstile)?;
        if worker.once_in(4) {
            worker.step_aside();
        }
        worker.thread.enter(&mut worker.mutator, turnstile);
        ensure!((1..=PLACES).contains(&inside(worker)), "{} workers are past the turnstile", inside(worker));
        worker.mutator.get(turnstile).write(VALUE, inside(worker) - 1);
        match worker.once_in(50) {
            true => worker.thread.notify_all(&worker.mutator, turnstile)?,
            false => worker.thread.notify(&worker.mutator, turnstile)?,
        }
        Ok(worker.thread.exit(&worker.mutator, turnstile)?)
    }

    pub(super) fn audit(&self, worker: &mut Worker) -> Step {
        (0..ACCOUNTS).try_for_each(|index| self.lock(worker, index).map(drop))?;
        worker.thread.exit_all(&worker.mutator);
        let left = worker.world.monitors.count();
        ensure!(left == 0, "{left} fat monitors are left with no thread to use them");
        Ok(())
    }
}
