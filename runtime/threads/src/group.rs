//! Starting threads, joining them, and waiting until only daemons remain.
//!
//! These waits know nothing of the heap. A thread that is attached to one makes them in its blocking state.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use tenure_alloc::Bytes;

use crate::os::{self, LentStack, SpawnError, StackBounds};

/// The threads of one program, which ends when only daemons remain.
#[derive(Clone, Debug, Default)]
pub struct ThreadGroup(Arc<Census>);

#[derive(Debug, Default)]
struct Census {
    counts: Mutex<ThreadCounts>,
    only_daemons: Condvar,
}

/// How many threads a group has and has had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThreadCounts {
    /// Those alive now, daemons included.
    pub live: usize,
    /// The daemons alive now.
    pub daemons: usize,
    /// The most that were alive at once.
    pub peak: usize,
    /// All that were ever started or adopted.
    pub started: u64,
}

/// How to start a thread.
#[derive(Clone, Copy, Debug)]
pub struct ThreadOptions {
    /// The size of the VM stack, and of the native stack.
    pub stack_size: Bytes,
    /// Whether the program may end while this thread runs.
    pub daemon: bool,
}

impl Default for ThreadOptions {
    fn default() -> Self {
        Self { stack_size: Bytes::mib(1), daemon: false }
    }
}

/// Counts one thread as alive until it is dropped.
#[derive(Debug)]
struct Member {
    group: ThreadGroup,
    daemon: bool,
}

impl Drop for Member {
    fn drop(&mut self) {
        let census = &self.group.0;
        let mut counts = census.counts.lock();
        counts.live -= 1;
        counts.daemons -= usize::from(self.daemon);
        if counts.live == counts.daemons {
            census.only_daemons.notify_all();
        }
    }
}

/// A foreign thread's place in a group, and its VM stack. Dropping it gives up both.
#[derive(Debug)]
pub struct Adopted {
    /// The thread's stacks, which are valid while this value lives.
    pub stacks: StackBounds,
    _stack: LentStack,
    _member: Member,
}

/// Waits for a thread's result. Dropping it lets the thread run on.
#[derive(Debug)]
pub struct JoinHandle<T>(Arc<(Mutex<Option<T>>, Condvar)>);

impl<T> JoinHandle<T> {
    /// Whether the thread has its result.
    pub fn is_finished(&self) -> bool {
        self.0.0.lock().is_some()
    }

    /// Waits until the thread has its result.
    pub fn join(self) -> T {
        let (result, finished) = &*self.0;
        let mut result = result.lock();
        loop {
            match result.take() {
                Some(value) => return value,
                None => finished.wait(&mut result),
            }
        }
    }
}

impl ThreadGroup {
    /// A group with no threads.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts an OS thread that runs `body` on stacks of its own. If `body` panics, the process aborts.
    ///
    /// The thread counts as alive from before this call returns until `body` has returned.
    pub fn spawn<T: Send + 'static>(
        &self,
        options: ThreadOptions,
        body: impl FnOnce(StackBounds) -> T + Send + 'static,
    ) -> Result<JoinHandle<T>, SpawnError> {
        let member = self.enrol(options.daemon);
        let shared = Arc::new((Mutex::new(None), Condvar::new()));
        let handle = JoinHandle(shared.clone());
        let spawned = os::spawn(options.stack_size, move |stacks| {
            let value = body(stacks);
            drop(member);
            *shared.0.lock() = Some(value);
            shared.1.notify_one();
        });
        spawned.map(|()| handle).inspect_err(|_| self.0.counts.lock().started -= 1)
    }

    /// Takes in the calling thread, which was started elsewhere. It gets a VM stack and keeps its native stack.
    pub fn adopt(&self, options: ThreadOptions) -> Result<Adopted, SpawnError> {
        let (stack, stacks) = LentStack::new(options.stack_size)?;
        Ok(Adopted { stacks, _stack: stack, _member: self.enrol(options.daemon) })
    }

    /// Waits until every thread that is not a daemon has ended. The caller must not be one of those.
    pub fn wait_for_non_daemons(&self) {
        self.0.only_daemons.wait_while(&mut self.0.counts.lock(), |counts| counts.live > counts.daemons);
    }

    /// The current figures.
    pub fn counts(&self) -> ThreadCounts {
        *self.0.counts.lock()
    }

    /// Starts the peak again from the number alive now.
    pub fn reset_peak(&self) {
        let counts = &mut *self.0.counts.lock();
        counts.peak = counts.live;
    }

    fn enrol(&self, daemon: bool) -> Member {
        let counts = &mut *self.0.counts.lock();
        counts.live += 1;
        counts.daemons += usize::from(daemon);
        counts.peak = counts.peak.max(counts.live);
        counts.started += 1;
        Member { group: self.clone(), daemon }
    }
}
