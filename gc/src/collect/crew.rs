//! The threads that help with a large collection.
//!
//! They are started when first needed. The collecting thread posts a job and starts on it at once. A helper joins if
//! the job is still open when it wakes, so a slow wake-up delays nothing.

use std::ptr::NonNull;
use std::sync::Arc;
use std::thread::JoinHandle;

use tenure_alloc::sync::atomic::AtomicUsize;
use tenure_alloc::sync::atomic::Ordering::Relaxed;
use tenure_alloc::sync::{Condvar, Mutex, MutexGuard, spin_until};

use super::AbortOnPanic;

#[derive(Clone, Copy)]
struct Job(NonNull<dyn Fn() + Sync>);

// SAFETY: the closure is `Sync`.
unsafe impl Send for Job {}

#[derive(Default)]
struct Board {
    open: Option<Job>,
    posted: u64,
    dismissed: bool,
}

/// The meeting place of one leader and its helpers.
#[derive(Default)]
pub struct Crew {
    board: Mutex<Board>,
    /// How many helpers are in the job. It changes under the lock.
    inside: AtomicUsize,
    posted: Condvar,
    left: Condvar,
}

impl Crew {
    /// Runs `lead` here, and `help` on each helper that wakes before that returns. Waits for those that did.
    pub fn run(&self, help: &(dyn Fn() + Sync), lead: impl FnOnce()) {
        let _no_early_exit = AbortOnPanic;
        // SAFETY: only the lifetime changes, and no helper is in the job or can enter it once this function returns.
        let job =
            unsafe { std::mem::transmute::<NonNull<dyn Fn() + Sync + '_>, NonNull<dyn Fn() + Sync>>(help.into()) };
        let mut board = self.board.lock();
        (board.open, board.posted) = (Some(Job(job)), board.posted + 1);
        self.posted.notify_all();
        MutexGuard::unlocked(&mut board, lead);
        board.open = None;
        // Relaxed: the reading that counts is made under the lock, which publishes the helpers' work.
        let all_left = || self.inside.load(Relaxed) == 0;
        MutexGuard::unlocked(&mut board, || spin_until(all_left));
        while !all_left() {
            self.left.wait(&mut board);
        }
    }

    /// A helper's life: joins each job once, until [`dismiss`](Self::dismiss).
    pub fn serve(&self) {
        let _no_early_exit = AbortOnPanic;
        let mut joined = 0;
        let mut board = self.board.lock();
        while !board.dismissed {
            let Some(job) = board.open.filter(|_| board.posted != joined) else {
                self.posted.wait(&mut board);
                continue;
            };
            joined = board.posted;
            self.inside.fetch_add(1, Relaxed);
            // SAFETY: the job was open under the lock, so `run` waits for this helper to leave.
            MutexGuard::unlocked(&mut board, unsafe { job.0.as_ref() });
            self.inside.fetch_sub(1, Relaxed);
            self.left.notify_one();
        }
    }

    /// Ends every helper's [`serve`](Self::serve).
    pub fn dismiss(&self) {
        self.board.lock().dismissed = true;
        self.posted.notify_all();
    }
}

/// A crew with threads of its own.
pub(crate) struct Helpers {
    crew: Arc<Crew>,
    threads: Vec<JoinHandle<()>>,
    /// The most threads on a job, the leader included.
    pub(super) workers: usize,
}

impl Helpers {
    pub(super) fn new(workers: usize) -> Self {
        Self { crew: Arc::default(), threads: Vec::new(), workers }
    }

    /// As [`Crew::run`]. If the system has no more threads to give, fewer do the work.
    pub(super) fn run(&mut self, help: &(dyn Fn() + Sync), lead: impl FnOnce()) {
        while self.threads.len() + 1 < self.workers {
            let crew = Arc::clone(&self.crew);
            let name = format!("GC Thread#{}", self.threads.len());
            let Ok(thread) = std::thread::Builder::new().name(name).spawn(move || crew.serve()) else { break };
            self.threads.push(thread);
        }
        self.crew.run(help, lead);
    }
}

impl Drop for Helpers {
    fn drop(&mut self) {
        self.crew.dismiss();
        for thread in self.threads.drain(..) {
            thread.join().expect("a helper that panics ends the process");
        }
    }
}
