//! One thread of a run, and what all of them share.

use std::sync::Arc;

use tenure_gc::{Bytes, Exhausted, Global, Handle, Heap, Mutator, Ref, Strength};
use tenure_threads::{
    LocalThread, Monitors, NotOwner, SpawnError, StackBounds, ThreadGroup, ThreadHandle, ThreadOptions,
};

use crate::Plan;
use crate::node::Shapes;

/// Why a step did not finish.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Stop {
    #[error("{0}, though most of it is free")]
    Exhausted(#[from] Exhausted),
    #[error("a thread does not own a monitor that it entered")]
    NotOwner(#[from] NotOwner),
    #[error("the workload cannot take a step now")]
    NotNow,
    #[error(transparent)]
    Spawn(#[from] SpawnError),
    #[error("{0}")]
    Broken(String),
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

/// Ends the step as broken, with a message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::worker::Stop::Broken(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// What every thread of a run needs.
pub(crate) struct World {
    pub(crate) plan: Plan,
    pub(crate) heap: Arc<Heap>,
    pub(crate) shapes: Shapes,
    pub(crate) monitors: Arc<Monitors>,
    pub(crate) group: ThreadGroup,
}

impl World {
    /// The most that objects can fill.
    pub(crate) fn capacity(&self) -> Bytes {
        self.heap.settings().max_usable()
    }

    /// How much one worker may keep alive in one structure. It has three at most, so all take under a fifth of the heap.
    pub(crate) fn allowance(&self) -> Bytes {
        self.capacity() / 16 / self.plan.threads
    }

    pub(crate) fn thread_options(&self) -> ThreadOptions {
        ThreadOptions { stack_size: self.plan.stack_size, daemon: false }
    }
}

/// A thread that is attached to the heap.
pub(crate) struct Worker {
    /// From zero up to the number of workers. A thread that a worker starts has that worker's.
    pub(crate) index: usize,
    pub(crate) world: Arc<World>,
    pub(crate) mutator: Mutator,
    pub(crate) thread: LocalThread,
    pub(crate) stacks: StackBounds,
    pub(crate) random: fastrand::Rng,
}

impl Worker {
    pub(crate) fn attach(
        world: Arc<World>,
        index: usize,
        seed: u64,
        handle: ThreadHandle,
        stacks: StackBounds,
    ) -> Self {
        let mutator = world.heap.attach();
        let thread = LocalThread::attach(&mutator, world.monitors.clone(), handle);
        Self { index, world, mutator, thread, stacks, random: fastrand::Rng::with_seed(seed) }
    }

    /// Runs `work`, then drops the handles that it made.
    pub(crate) fn scope<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        let mark = self.mutator.mark_locals();
        let result = work(self);
        self.mutator.truncate_locals(mark);
        result
    }

    /// True about once in `times`.
    pub(crate) fn once_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    /// Lets other threads run, and collections with them.
    pub(crate) fn step_aside(&mut self) {
        self.mutator.blocking(std::thread::yield_now);
    }

    pub(crate) fn new_table(&mut self, length: usize) -> Step<Handle> {
        Ok(self.mutator.new_array(self.world.shapes.references, length)?)
    }

    pub(crate) fn share(&self, handle: Handle) -> Global {
        self.mutator.get(handle).to_global(Strength::Strong)
    }

    pub(crate) fn shared(&self, global: &Global) -> Step<Ref<'_>> {
        present(self.mutator.get_global(global))
    }
}

/// The object that a root or link must still hold.
pub(crate) fn present(link: Option<Ref<'_>>) -> Step<Ref<'_>> {
    link.ok_or_else(|| Stop::Broken("a reference has turned null".into()))
}
