//! Starts the workers, watches them, and gathers the report.
//!
//! The supervisor never attaches to the heap, so it can report a hang even if a pause never ends. A leader thread
//! builds the shared state, starts the workers together, and audits the heap when they have finished.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use tenure_gc::{Bytes, Heap, HeapStats, PauseKind, Usage};
use tenure_threads::{Monitors, ThreadGroup, ThreadHandle};

use crate::node::Shapes;
use crate::report::Pauses;
use crate::worker::{Step, Stop, Worker, World};
use crate::workloads::{Common, Own};
use crate::{Failure, Plan, Report, Workload};

/// A worker's structures need this much of the heap, however small they are made.
const LEAST_HEAP_PER_THREAD: Bytes = Bytes::kib(32);
const TICK: Duration = Duration::from_millis(20);
/// While collections go on but no step ends, the run is given this many times its usual patience.
const PATIENCE_WHILE_COLLECTING: u32 = 10;
/// In [`Status::doing`], no workload.
const IDLE: usize = usize::MAX;

/// A run as it stands, for a live display.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The time since the workers started.
    pub elapsed: Duration,
    /// The steps that have ended.
    pub steps: u64,
    /// The heap's running totals.
    pub stats: HeapStats,
    /// How full the heap is.
    pub usage: Usage,
}

/// What the supervisor sees of one worker. These are statistics and hints, so every access is `Relaxed`.
struct Status {
    handle: ThreadHandle,
    /// The index of the workload whose step is under way.
    doing: AtomicUsize,
    steps: [AtomicU64; Workload::ALL.len()],
}

struct Run {
    world: Arc<World>,
    workers: Vec<CachePadded<Status>>,
    /// Set once every worker is started, or has failed to start.
    started: OnceLock<Instant>,
    stop: AtomicBool,
    cut_short: AtomicU64,
    failure: OnceLock<Failure>,
}

/// Runs `plan` on `heap`, calling `show` about 50 times a second. After a failure, threads may be left running.
pub fn run(heap: &Arc<Heap>, plan: &Plan, mut show: impl FnMut(&Progress)) -> Report {
    let pauses = Arc::new(Mutex::new(Pauses::new()));
    let recorder = pauses.clone();
    heap.add_listener(move |record| recorder.lock().add(record));
    let needed = Bytes(LEAST_HEAP_PER_THREAD.0.saturating_mul(plan.threads));
    let fits = plan.threads > 0 && needed <= heap.settings().max_usable();
    let run = Arc::new(Run::new(heap, plan, if fits { plan.threads } else { 0 }));
    if fits {
        let leader = run.clone();
        match run.spawn(0, ThreadHandle::new(), move |worker| leader.lead(worker)) {
            Ok(leader) => run.watch(|| leader.is_finished(), &mut show),
            Err(stop) => run.fail("starting", stop),
        }
    } else {
        let most = heap.settings().max_usable().0 / LEAST_HEAP_PER_THREAD.0;
        let limit = format!("a heap of -Xmx{} has room for 1 to {most} threads", heap.settings().max_heap);
        run.failure.get_or_init(|| Failure::Resources(format!("{limit}, not {}", plan.threads)));
    }
    let [young_pauses, full_pauses, times_to_safepoint] = pauses.lock().percentiles();
    Report {
        plan: plan.clone(),
        failure: run.failure.get().cloned(),
        elapsed: run.elapsed(),
        steps: Workload::ALL.iter().map(|&workload| (workload, run.steps_of(workload))).collect(),
        steps_cut_short: run.cut_short.load(Relaxed),
        threads_started: run.world.group.counts().started,
        max_heap: heap.settings().max_heap,
        stats: heap.stats(),
        young_pauses,
        full_pauses,
        times_to_safepoint,
    }
}

impl Run {
    fn new(heap: &Arc<Heap>, plan: &Plan, workers: usize) -> Self {
        let world = World {
            plan: plan.clone(),
            heap: heap.clone(),
            shapes: Shapes::define(heap),
            monitors: Arc::new(Monitors::new(heap.settings().processors)),
            group: ThreadGroup::new(),
        };
        let status = |_| Status { handle: ThreadHandle::new(), doing: IDLE.into(), steps: Default::default() };
        Self {
            world: Arc::new(world),
            workers: (0..workers).map(status).map(CachePadded::new).collect(),
            started: OnceLock::new(),
            stop: AtomicBool::new(false),
            cut_short: AtomicU64::new(0),
            failure: OnceLock::new(),
        }
    }

    fn spawn(
        &self,
        index: usize,
        handle: ThreadHandle,
        body: impl FnOnce(&mut Worker) + Send + 'static,
    ) -> Step<tenure_threads::JoinHandle<()>> {
        let world = self.world.clone();
        // Each thread of the group gets its own stream from the one seed.
        let seed = fastrand::Rng::with_seed(world.plan.seed).u64(..) ^ (index as u64) << 32;
        let attach = move |stacks| body(&mut Worker::attach(world, index, seed, handle, stacks));
        Ok(self.world.group.spawn(self.world.thread_options(), attach)?)
    }

    /// Records the run's first failure, and tells the workers to stop.
    fn fail(&self, doing: &str, stop: Stop) {
        self.failure.get_or_init(|| match stop {
            Stop::Spawn(error) => {
                Failure::Resources(format!("{error} ({} threads were alive)", self.world.group.counts().live))
            }
            broken => Failure::Broken(format!("{doing}: {broken}")),
        });
        self.stop.store(true, Relaxed);
    }

    fn lead(self: &Arc<Self>, leader: &mut Worker) {
        let common = match leader.scope(Common::new) {
            Ok(common) => Arc::new(common),
            Err(stop) => return self.fail("setting up", stop),
        };
        leader.mutator.blocking(|| {
            let start = |(index, status): (usize, &CachePadded<Status>)| {
                let (run, common) = (self.clone(), common.clone());
                let started = self.spawn(index, status.handle.clone(), move |worker| run.work(worker, &common));
                started.map_err(|stop| self.fail("starting", stop)).ok()
            };
            let workers: Vec<_> = self.workers.iter().enumerate().map_while(start).collect();
            self.started.get_or_init(Instant::now);
            workers.into_iter().for_each(|worker| worker.join());
        });
        common.audit(leader).unwrap_or_else(|stop| self.fail("the final audit", stop));
    }

    fn work(&self, worker: &mut Worker, common: &Common) {
        let (status, index) = (&self.workers[worker.index], worker.index);
        let fail = |doing: &str, stop| self.fail(&format!("worker {index}, {doing}"), stop);
        worker.mutator.blocking(|| self.started.wait());
        let mut own = match Own::new(worker, common) {
            Ok(own) => own,
            Err(stop) => return fail("setting up", stop),
        };
        while !self.stop.load(Relaxed) {
            let any = Workload::ALL[worker.random.usize(..Workload::ALL.len())];
            let workload = self.world.plan.workload.unwrap_or(any);
            status.doing.store(workload as usize, Relaxed);
            match common.step(workload, worker, &mut own) {
                Ok(Some(done)) => status.steps[done as usize].fetch_add(1, Relaxed),
                Ok(None) => self.cut_short.fetch_add(1, Relaxed),
                Err(stop) => return fail(workload.name(), stop),
            };
            worker.mutator.poll();
        }
        status.doing.store(IDLE, Relaxed);
        own.audit(worker, common).unwrap_or_else(|stop| fail("its audit", stop));
    }

    fn elapsed(&self) -> Duration {
        self.started.get().map_or(Duration::ZERO, Instant::elapsed)
    }

    fn steps_of(&self, workload: Workload) -> u64 {
        self.workers.iter().map(|status| status.steps[workload as usize].load(Relaxed)).sum()
    }

    /// Returns when the run has finished, failed or hung.
    fn watch(&self, finished: impl Fn() -> bool, show: &mut impl FnMut(&Progress)) {
        let World { heap, plan, group, .. } = &*self.world;
        let (mut work, mut collections) = (Stillness::new(), Stillness::new());
        while !finished() && self.failure.get().is_none() {
            std::thread::sleep(TICK);
            let (elapsed, steps) =
                (self.elapsed(), Workload::ALL.iter().map(|&workload| self.steps_of(workload)).sum());
            if self.started.get().is_some() && elapsed >= plan.duration {
                self.stop.store(true, Relaxed);
            }
            show(&Progress { elapsed, steps, stats: heap.stats(), usage: heap.usage() });
            let no_work = work.lasted((steps, group.counts()));
            let no_collection =
                collections.lasted([PauseKind::Young, PauseKind::Full].map(|kind| heap.collections(kind)));
            if no_work.min(no_collection) > plan.patience || no_work / PATIENCE_WHILE_COLLECTING > plan.patience {
                self.failure
                    .get_or_init(|| Failure::Hung(format!("no step ended for {no_work:.1?}{}", self.whereabouts())));
                self.stop.store(true, Relaxed);
            }
        }
    }

    /// A line for each group of workers that are in the same workload and state.
    fn whereabouts(&self) -> String {
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for (index, status) in self.workers.iter().enumerate() {
            if let Some(workload) = Workload::ALL.get(status.doing.load(Relaxed)) {
                groups.entry(format!("{:?} in {}", status.handle.state(), workload.name())).or_default().push(index);
            }
        }
        let line =
            |(place, workers): (String, Vec<_>)| format!("\n  {} {place}, first worker {}", workers.len(), workers[0]);
        groups.into_iter().map(line).collect()
    }
}

/// Times how long a value has stayed the same. It counts ticks, so a process that was suspended does not seem hung.
struct Stillness<T> {
    value: Option<T>,
    ticks: u32,
}

impl<T: PartialEq> Stillness<T> {
    fn new() -> Self {
        Self { value: None, ticks: 0 }
    }

    fn lasted(&mut self, value: T) -> Duration {
        self.ticks = if self.value.as_ref() == Some(&value) { self.ticks.saturating_add(1) } else { 0 };
        self.value = Some(value);
        TICK * self.ticks
    }
}
