//! Work that one thread does once, while the others that need it wait, and that may come back to itself.

use tenure_alloc::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use tenure_alloc::sync::atomic::{AtomicU8, AtomicUsize};
use tenure_alloc::sync::{Condvar, Mutex};

/// How far a [`Setup`] has come. It only moves forwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Stage {
    /// It cannot be claimed yet.
    Unready,
    /// It can be claimed.
    Ready,
    /// A thread has claimed it.
    Running,
    /// It has succeeded.
    Done,
    /// It has failed, and is not tried again.
    Failed,
}

/// The state of one piece of work.
#[derive(Default)]
pub struct Setup {
    stage: AtomicU8,
    /// The number of the thread that claimed it. Relaxed: a thread only compares it with its own.
    worker: AtomicUsize,
}

impl Setup {
    /// One with no work to do.
    pub fn done() -> Self {
        Self { stage: AtomicU8::new(Stage::Done as u8), worker: AtomicUsize::new(0) }
    }

    /// How far it has come.
    #[inline(always)]
    pub fn stage(&self) -> Stage {
        use Stage::*;
        // Acquire: pairs with `advance`, so whoever sees Done sees what the work wrote.
        [Unready, Ready, Running, Done, Failed][usize::from(self.stage.load(Acquire))]
    }

    /// The number of the thread that claimed it. Another thread can rely on this only in a pause.
    pub fn worker(&self) -> usize {
        self.worker.load(Relaxed)
    }

    /// Lets it be claimed. Any thread may say so, at any time.
    pub fn make_ready(&self) {
        self.advance(Stage::Ready);
    }

    /// Whether `thread` can go on without waiting: the work is done, or is that thread's own.
    #[inline(always)]
    pub fn is_usable_by(&self, thread: impl FnOnce() -> usize) -> bool {
        match self.stage() {
            Stage::Running => self.worker.load(Relaxed) == thread(),
            stage => stage == Stage::Done,
        }
    }

    fn advance(&self, stage: Stage) {
        self.stage.fetch_max(stage as u8, Release);
    }
}

/// Guards each change into or out of [`Stage::Running`]. One serves any number of setups: it is held for a few
/// instructions, and threads seldom wait.
#[derive(Default)]
pub struct SetupLock {
    lock: Mutex<()>,
    finished: Condvar,
}

impl SetupLock {
    /// Claims `setup` for the thread of this number, which is not zero.
    ///
    /// # Errors
    /// Its stage, unless that is [`Stage::Ready`].
    pub fn claim(&self, setup: &Setup, thread: usize) -> Result<(), Stage> {
        let _guard = self.lock.lock();
        match setup.stage() {
            Stage::Ready => {
                setup.worker.store(thread, Relaxed);
                setup.advance(Stage::Running);
                Ok(())
            }
            stage => Err(stage),
        }
    }

    /// Blocks while `setup` is running.
    pub fn wait(&self, setup: &Setup) {
        let mut guard = self.lock.lock();
        while setup.stage() == Stage::Running {
            self.finished.wait(&mut guard);
        }
    }

    /// Ends the work that the calling thread has claimed.
    pub fn finish(&self, setup: &Setup, succeeded: bool) {
        let _guard = self.lock.lock();
        setup.advance(if succeeded { Stage::Done } else { Stage::Failed });
        self.finished.notify_all();
    }
}
