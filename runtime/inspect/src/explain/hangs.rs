//! Why threads will wait for ever: cycles of waits, and pools that wait for their own tasks.
//!
//! A wait with a timeout ends by itself, and so is part of no hang.

use foldhash::{HashMap, HashSet};
use tenure_threads::ThreadState;
use tenure_vm::{Awaited, Snapshot, ThreadSnapshot};

use super::Finding;
use crate::heap::{Links, Object, World};
use crate::text::{Count, Plain};
use crate::threads::own_frame;

const READ_WRITE: &str = "java/util/concurrent/locks/ReentrantReadWriteLock$Sync";
const POOL: &str = "java/util/concurrent/ThreadPoolExecutor";

/// One thread that another cannot go on without.
struct Wait {
    thread: usize,
    /// What the waiter wants, to be followed by that thread's name.
    reason: String,
    is_for_readers: bool,
}

struct Threads<'a, 'w> {
    world: World<'w>,
    all: &'a [ThreadSnapshot],
    indices: HashMap<Object<'w>, usize>,
}

pub(super) fn find(world: World<'_>, snapshot: &Snapshot) -> Vec<Finding> {
    let indices =
        snapshot.threads.iter().enumerate().map(|(index, thread)| (world.object(thread.object), index)).collect();
    let threads = Threads { world, all: &snapshot.threads, indices };
    let mut waits: Vec<_> =
        threads.all.iter().map(|thread| threads.waits_of(thread, snapshot.blocker_of(thread))).collect();
    // A thread that waits only for threads that can go on will go on too.
    let mut count = usize::MAX;
    while std::mem::replace(&mut count, waits.iter().map(Vec::len).sum()) != count {
        let is_free: Vec<_> = waits.iter().map(Vec::is_empty).collect();
        waits.iter_mut().for_each(|waits| waits.retain(|wait| !is_free[wait.thread]));
    }
    // A thread that waits for itself is stuck whatever the others do.
    waits.iter_mut().enumerate().for_each(|(index, waits)| waits.sort_by_key(|wait| wait.thread != index));
    let next = |index: usize| waits[index].first().map(|wait| wait.thread);
    let loops = (0..waits.len()).filter(|&index| next(index) == Some(index)).map(|index| vec![index]);
    let cycles: Vec<_> =
        snapshot.cycles_by(|thread| next(threads.all.element_offset(thread)?)).into_iter().chain(loops).collect();
    let mut findings: Vec<_> = cycles.iter().map(|cycle| threads.deadlock(cycle, &waits)).collect();
    let behind = waits.iter().filter(|waits| !waits.is_empty()).count() - cycles.iter().map(Vec::len).sum::<usize>();
    if let Some(first) = findings.first_mut().filter(|_| behind > 0) {
        first.details.push(format!("Other threads that are stuck behind a deadlock: {}", Count(behind)));
    }
    findings.extend(threads.starved_pools());
    findings
}

impl<'w> Threads<'_, 'w> {
    fn name(&self, index: usize) -> String {
        format!("\"{}\"", Plain(self.all[index].record.name(self.world.viewer)))
    }

    fn place(&self, index: usize) -> String {
        own_frame(self.all[index].frames.iter().copied()).map(|frame| format!("  at {frame}")).unwrap_or_default()
    }

    fn waits_of(&self, thread: &ThreadSnapshot, owner: Option<usize>) -> Vec<Wait> {
        let wait = |thread: Option<usize>, reason: String| {
            Vec::from_iter(thread.map(|thread| Wait { thread, reason, is_for_readers: false }))
        };
        let is_in = |class: &str, method: &str| {
            thread
                .frames
                .iter()
                .take(8)
                .any(|it| it.method.class().is_boot_class(class) && it.method.name().starts_with(method))
        };
        let index_of = |object: Option<Object<'w>>| self.indices.get(&object?).copied();
        if let Some((class, _)) = thread.awaited_class {
            return wait(owner, format!("the class {} to be initialised by", Plain(class)));
        }
        let Some(awaited) = thread.awaited else { return Vec::new() };
        let object = self.world.object(awaited.object());
        let class = self
            .world
            .class_behind(object)
            .map_or_else(|| format!("a {}", Plain(object.class())), |it| format!("the class {}", Plain(it)));
        match (awaited, thread.state) {
            (Awaited::Entry(_), _) => wait(owner, format!("the monitor of {class}, which is held by")),
            (Awaited::Notification(_), ThreadState::Waiting) if is_in("java/lang/Thread", "join") => {
                wait(index_of(Some(object)), "the end (join) of".into())
            }
            (Awaited::Permit(_), ThreadState::Parked)
                if object.class().extends_boot_class("java/util/concurrent/FutureTask") =>
            {
                wait(index_of(self.world.follow_named(object, "runner")), "the result of a task that is run by".into())
            }
            (Awaited::Permit(_), ThreadState::Parked)
                if owner.is_none() && is_in("java/util/concurrent/locks/ReentrantReadWriteLock$WriteLock", "lock") =>
            {
                let reason = "the write lock of a ReentrantReadWriteLock whose read lock is held by";
                self.readers(object)
                    .map(|thread| Wait { thread, reason: reason.into(), is_for_readers: true })
                    .collect()
            }
            (Awaited::Permit(_), ThreadState::Parked) => {
                wait(owner, format!("{}, which is held by", class.split('$').next().unwrap_or_default()))
            }
            _ => Vec::new(),
        }
    }

    /// The threads that hold the read lock of `sync`. It knows the first, and each other counts its holds in a `ThreadLocal`.
    fn readers(&self, sync: Object<'w>) -> impl Iterator<Item = usize> {
        let world = self.world;
        let field = move |name| world.follow_named(sync, name).filter(|_| sync.class().extends_boot_class(READ_WRITE));
        let (first, key) = (field("firstReader"), field("readHolds"));
        (0..self.all.len()).filter(move |&index| {
            let thread = world.object(self.all[index].object);
            let table = world.follow_named(thread, "threadLocals").and_then(|map| world.follow_named(map, "table"));
            let mut entries = table.into_iter().flat_map(|table| world.elements(table));
            let entry = entries.find(|&entry| key.is_some() && world.follow_named(entry, "referent") == key);
            first == Some(thread)
                || entry.and_then(|entry| world.int(world.follow_named(entry, "value")?, "count")) > Some(0)
        })
    }

    fn deadlock(&self, cycle: &[usize], waits: &[Vec<Wait>]) -> Finding {
        let lines = |&index: &usize| {
            let wait = &waits[index][0];
            let other = if wait.thread == index { "itself".into() } else { self.name(wait.thread) };
            [format!("{} waits for {} {other}", self.name(index), wait.reason), self.place(index)]
        };
        let (details, first) = (cycle.iter().flat_map(lines).collect(), self.name(cycle[0]));
        let (kind, title, advice) = match cycle {
            [only] if waits[*only][0].is_for_readers => (
                "read-lock-upgrade",
                format!("Deadlock: {first} wants a write lock while it holds the read lock"),
                "a read lock cannot be upgraded. Release it before taking the write lock, and then check the condition again.",
            ),
            [_] => ("deadlock", format!("Deadlock: {first} waits for itself"), "have another thread do the waiting."),
            _ => (
                "deadlock",
                format!("Deadlock: {} threads wait for each other", cycle.len()),
                match cycle.iter().any(|&index| self.all[index].awaited_class.is_some()) {
                    true => {
                        "a static initialiser must not wait for a thread that needs its class. Move that work out of it, or initialise the classes on one thread first."
                    }
                    false => "take locks in the same order everywhere, and hold none while waiting for another thread.",
                },
            ),
        };
        Finding { kind, title, details, advice: advice.into() }
    }

    /// The pools in which every worker waits for a task that is still in the pool's own queue.
    fn starved_pools(&self) -> Vec<Finding> {
        let pool_of = |thread: &ThreadSnapshot| {
            let worker = match thread.record.is_virtual() {
                true => self.world.follow_named(self.world.object(thread.object), "task")?,
                false => self.world.object(self.world.viewer.task_of(thread.object)?),
            };
            worker
                .class()
                .is_boot_class("java/util/concurrent/ThreadPoolExecutor$Worker")
                .then(|| self.world.follow_named(worker, "this$0"))?
        };
        let mut pools: HashMap<_, Vec<_>> = HashMap::default();
        self.all
            .iter()
            .enumerate()
            .for_each(|(index, thread)| _ = pool_of(thread).map(|pool| pools.entry(pool).or_default().push(index)));
        let mut starved: Vec<_> = pools
            .into_iter()
            .filter(|(pool, workers)| self.is_starved(*pool, workers))
            .map(|(_, workers)| workers)
            .collect();
        starved.sort();
        let finding = |workers: Vec<usize>| Finding {
            kind: "pool-starvation",
            title: format!(
                "Deadlock: every thread of a pool of {} waits for a task that is still in that pool's queue",
                workers.len()
            ),
            details: workers
                .iter()
                .take(4)
                .flat_map(|&index| [format!("{} waits for a future", self.name(index)), self.place(index)])
                .collect(),
            advice: "give the subtasks a pool of their own, or chain them with CompletableFuture instead of waiting."
                .into(),
        };
        starved.into_iter().map(finding).collect()
    }

    fn is_starved(&self, pool: Object<'w>, workers: &[usize]) -> bool {
        let futures: Option<Vec<_>> = workers.iter().map(|&index| self.awaited_future(&self.all[index])).collect();
        futures.zip(self.world.follow_named(pool, "workQueue")).is_some_and(|(futures, queue)| {
            let queued = self.queued(queue);
            futures.iter().all(|future| queued.contains(future))
        })
    }

    /// The future that `thread` waits for with no timeout.
    fn awaited_future(&self, thread: &ThreadSnapshot) -> Option<Object<'w>> {
        let blocker = self.world.object(thread.awaited.filter(|_| thread.state == ThreadState::Parked)?.object());
        if blocker.class().extends_boot_class("java/util/concurrent/FutureTask") {
            return Some(blocker);
        }
        let (depth, mut found) = (thread.frames.iter().position(|frame| frame.method.name() == "waitingGet")?, None);
        self.world.for_each_in_frames(&thread.record, |at, slot, object| {
            found = found.or(((at, slot) == (depth, 0)).then_some(object))
        });
        found
    }

    /// The tasks in `queue` and the futures that they complete, with the parts of the queue itself.
    fn queued(&self, queue: Object<'w>) -> HashSet<Object<'w>> {
        let (mut seen, mut pending, mut shapes) = (HashSet::from_iter([queue]), vec![queue], Vec::new());
        while let Some(object) = pending.pop() {
            let class = object.class();
            if class.component().is_some()
                || class.name().starts_with("java/util/concurrent/") && !class.extends_boot_class(POOL)
            {
                let links = crate::heap::by_shape(&mut shapes, object, || Links::of(self.world, object));
                let targets = (Links::FIRST_SLOT..).map_while(|number| links.get(object, number)).flatten();
                pending.extend(targets.filter(|&target| seen.insert(target)));
            }
        }
        seen
    }
}
