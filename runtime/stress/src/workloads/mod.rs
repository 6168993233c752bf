//! The table of workloads, and the state that they keep between steps.
//!
//! A step may end at any allocation, because the exhaustion workload fills the heap under the others. So each changes
//! its model only after the allocations that the change needs.

mod churn;
mod deep_stacks;
mod exhaustion;
mod graph;
mod large_arrays;
mod monitors;
mod old_to_young;
mod threads;
mod trees;

use crate::worker::{Step, Stop, Worker};

macro_rules! workloads {
    ($(#[doc = $summary:literal] $variant:ident $name:literal => |$worker:ident, $common:pat_param, $own:pat_param| $step:expr;)*) => {
        /// A kind of work that checks itself.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Workload {
            $(#[doc = $summary] $variant,)*
        }

        impl Workload {
            /// Every workload.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            fn step(self, worker: &mut Worker, common: &Common, own: &mut Own) -> Step {
                match self { $(Self::$variant => { let ($worker, $common, $own) = (worker, common, own); $step })* }
            }
        }
    };
}

workloads! {
    /// Short chains and arrays that die young.
    Churn "churn" => |worker, _, _| churn::step(worker);
    /// Binary trees of many depths, beside one that lives long.
    Trees "trees" => |worker, _, own| own.tree.step(worker);
    /// One graph that all threads rewire.
    Graph "graph" => |worker, common, _| common.graph.step(worker);
    /// Stores of young objects into old ones, on cards that threads share.
    OldToYoung "old-to-young" => |worker, common, own| own.slots.step(worker, &common.table);
    /// Large arrays of numbers and of references.
    LargeArrays "large-arrays" => |worker, common, _| common.arrays.step(worker);
    /// Nested locks, wait and notify, on objects that move.
    Monitors "monitors" => |worker, common, _| common.bank.step(worker);
    /// Recursion up to the stack's limit, with a root in every frame.
    DeepStacks "deep-stacks" => |worker, _, own| own.frames.step(worker);
    /// Threads that come and go, park, are interrupted or block in native code.
    Threads "threads" => |worker, _, _| threads::step(worker);
    /// Filling the heap until allocation fails, and recovering.
    Exhaustion "exhaustion" => |worker, common, _| common.hog.step(worker);
}

/// The state that all workers share.
pub(crate) struct Common {
    graph: graph::Graph,
    table: old_to_young::Table,
    arrays: large_arrays::LargeArrays,
    bank: monitors::Bank,
    hog: exhaustion::Hog,
}

/// The state of one worker.
pub(crate) struct Own {
    tree: trees::KeptTree,
    slots: old_to_young::Slots,
    frames: deep_stacks::DeepStack,
}

impl Common {
    pub(crate) fn new(worker: &mut Worker) -> Step<Self> {
        Ok(Self {
            graph: graph::Graph::new(worker)?,
            table: old_to_young::Table::new(worker)?,
            arrays: Default::default(),
            bank: monitors::Bank::new(worker)?,
            hog: Default::default(),
        })
    }

    /// Runs `work`. `None` means that it was cut short by a heap that was filled on purpose, and has room again.
    fn attempt<T>(&self, worker: &mut Worker, work: impl FnOnce(&mut Worker) -> Step<T>) -> Step<Option<T>> {
        let before = self.hog.epoch();
        let outcome = work(worker);
        worker.thread.exit_all(&worker.mutator);
        match outcome {
            Err(Stop::Exhausted(_)) if self.hog.excuses(worker, before) => Ok(None),
            other => other.map(Some),
        }
    }

    /// Takes one step, of churn if `workload` cannot take one now. Returns the workload whose step ran to its end.
    pub(crate) fn step(&self, workload: Workload, worker: &mut Worker, own: &mut Own) -> Step<Option<Workload>> {
        match self.attempt(worker, |worker| worker.scope(|worker| workload.step(worker, self, own))) {
            Err(Stop::NotNow) => self.step(Workload::Churn, worker, own),
            outcome => Ok(outcome?.map(|()| workload)),
        }
    }

    /// Checks all of the shared state, once every worker has finished.
    pub(crate) fn audit(&self, worker: &mut Worker) -> Step {
        self.graph.audit(worker)?;
        self.bank.audit(worker)?;
        worker.mutator.stop_the_world(|world| world.verify()).map_err(|damage| Stop::Broken(damage.to_string()))
    }
}

impl Own {
    pub(crate) fn new(worker: &mut Worker, common: &Common) -> Step<Self> {
        let tree = loop {
            if let Some(tree) = common.attempt(worker, trees::KeptTree::new)? {
                break tree;
            }
        };
        Ok(Self { tree, slots: old_to_young::Slots::new(&common.table), frames: deep_stacks::DeepStack::new(worker) })
    }

    /// Checks all of one worker's state, after its last step.
    pub(crate) fn audit(&self, worker: &Worker, common: &Common) -> Step {
        self.tree.check(worker)?;
        self.slots.audit(worker, &common.table)
    }
}
