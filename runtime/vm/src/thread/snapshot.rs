//! Every thread at one safepoint: where it is, what it holds, what it waits for, and the deadlocks that follow.

use std::sync::Arc;

use foldhash::HashMap;
use tenure_gc::{ObjRef, Stopped};
use tenure_threads::ThreadState;

use super::THREAD;
use crate::object::RawObject;
use crate::{Class, ClassState, Frame, Handle, KnownField, Thread, ThreadRecord, vm};

const SYNCHRONIZER: &str = "java/util/concurrent/locks/AbstractOwnableSynchronizer";

/// How much a snapshot says of a thread, beyond its state and what it waits for.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// The most frames.
    pub frames: usize,
    /// Whether to list the monitors that it owns.
    pub monitors: bool,
    /// Whether to list the locks of `java.util.concurrent` that it owns, which takes a walk of the heap.
    pub synchronizers: bool,
}

/// What a thread waits for.
#[derive(Clone, Copy)]
pub enum Awaited {
    /// To enter this monitor.
    Entry(Handle),
    /// To be notified through this monitor.
    Notification(Handle),
    /// To be unparked, with this blocker.
    Permit(Handle),
}

impl Awaited {
    /// The monitor's object, or the blocker.
    pub fn object(self) -> Handle {
        let (Self::Entry(object) | Self::Notification(object) | Self::Permit(object)) = self;
        object
    }
}

/// A monitor that a thread owns.
#[derive(Clone, Copy)]
pub struct OwnedMonitor {
    /// Its object.
    pub object: Handle,
    /// The index of the frame that entered it, unless that is not known, as for JNI's `MonitorEnter`.
    pub depth: Option<usize>,
}

/// One thread of a [`Snapshot`].
pub struct ThreadSnapshot {
    /// The thread.
    pub record: Arc<ThreadRecord>,
    /// Its `java.lang.Thread`.
    pub object: Handle,
    /// See [`ThreadRecord::status`].
    pub status: i32,
    /// What it is doing.
    pub state: ThreadState,
    /// Whether it is running a native method.
    pub in_native_code: bool,
    /// What it waits for.
    pub awaited: Option<Awaited>,
    /// The index of the thread that owns that.
    pub owner: Option<usize>,
    /// The class that it waits for another thread to initialise, with that thread's [number](ThreadRecord::number).
    pub awaited_class: Option<(&'static Class, usize)>,
    /// Its frames, innermost first.
    pub frames: Vec<Frame>,
    /// The monitors that it owns, innermost first.
    pub monitors: Vec<OwnedMonitor>,
    /// The synchronizers that it owns.
    pub synchronizers: Vec<Handle>,
}

/// The live threads at one moment. Its handles, which also keep its frames' classes loaded, are those of the taker.
pub struct Snapshot {
    /// The threads, oldest first.
    pub threads: Vec<ThreadSnapshot>,
}

impl Snapshot {
    /// The entry of `record`, if that thread was alive.
    pub fn find(&self, record: &ThreadRecord) -> Option<&ThreadSnapshot> {
        let index = self.threads.binary_search_by_key(&record.number(), |thread| thread.record.number());
        index.ok().map(|index| &self.threads[index])
    }

    /// The cycles of threads, by index, in which each waits for a monitor, or else a synchronizer, that the next owns.
    pub fn deadlocks(&self, through_synchronizers: bool) -> Vec<Vec<usize>> {
        self.cycles_by(|thread| thread.lock_owner(through_synchronizers))
    }

    /// The cycles through monitors, synchronizers and the initialisation of classes.
    pub fn all_deadlocks(&self) -> Vec<Vec<usize>> {
        self.cycles_by(|thread| self.blocker_of(thread))
    }

    /// The index of the thread that owns the lock that `thread` waits for, or initialises the class that it waits for.
    pub fn blocker_of(&self, thread: &ThreadSnapshot) -> Option<usize> {
        match thread.awaited_class {
            Some((_, number)) => self.threads.binary_search_by_key(&number, |other| other.record.number()).ok(),
            None => thread.lock_owner(true),
        }
    }

    /// The cycles of threads, by index, in which each is followed by its `blocker`.
    pub fn cycles_by(&self, blocker: impl Fn(&ThreadSnapshot) -> Option<usize>) -> Vec<Vec<usize>> {
        cycles(&self.threads.iter().map(blocker).collect::<Vec<_>>())
    }
}

impl ThreadSnapshot {
    fn lock_owner(&self, through_synchronizers: bool) -> Option<usize> {
        match self.awaited? {
            Awaited::Entry(_) => self.owner,
            Awaited::Permit(_) => self.owner.filter(|_| through_synchronizers),
            Awaited::Notification(_) => None,
        }
    }
}

/// The cycles, other than loops, of a graph in which each node has at most one successor.
fn cycles(successors: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut seen = vec![false; successors.len()];
    let cycle_from = |start| {
        let (mut path, mut next) = (Vec::new(), Some(start));
        while let Some(node) = next.filter(|&node: &usize| !std::mem::replace(&mut seen[node], true)) {
            path.push(node);
            next = successors[node];
        }
        Some(path.split_off(path.iter().position(|&node| Some(node) == next)?)).filter(|cycle| cycle.len() > 1)
    };
    (0..successors.len()).filter_map(cycle_from).collect()
}

impl Thread {
    /// Takes a snapshot, with `detail` for the threads that are `wanted`.
    pub fn snapshot(&mut self, detail: Detail, wanted: impl Fn(&ThreadRecord) -> bool) -> Snapshot {
        self.stop_the_world_for("ThreadDump", |viewer, world| viewer.snapshot_of(world, detail, wanted))
    }

    /// Looks at one thread, if it is alive, without finding out who owns what it waits for.
    pub fn snapshot_one(&mut self, record: Arc<ThreadRecord>, detail: Detail) -> Option<ThreadSnapshot> {
        self.stop_the_world_for("ThreadDump", |viewer, world| viewer.look_at(record, detail, world))
    }

    /// [`snapshot`](Self::snapshot), in a pause that has begun already.
    pub fn snapshot_of(&self, world: &Stopped<'_>, detail: Detail, wanted: impl Fn(&ThreadRecord) -> bool) -> Snapshot {
        let entry = |record: Arc<ThreadRecord>| {
            let detail = if wanted(&record) { detail } else { Detail::default() };
            self.look_at(record, detail, world)
        };
        let mut threads: Vec<_> = vm().threads().into_iter().filter_map(entry).collect();
        self.find_owners(&mut threads, detail.synchronizers, world);
        Snapshot { threads }
    }

    fn look_at(&self, record: Arc<ThreadRecord>, detail: Detail, world: &Stopped<'_>) -> Option<ThreadSnapshot> {
        static PARK_BLOCKER: KnownField<Option<Handle>> = KnownField::new(THREAD, "parkBlocker");
        let (object, state) = (record.object(self)?, record.handle().state());
        // SAFETY: every thread is of the stopped heap, and the reference is rooted at once.
        let monitor = unsafe { record.handle().blocker(world) }.map(|monitor| self.handle(monitor));
        let awaited = match state {
            ThreadState::Blocked => monitor.map(Awaited::Entry),
            ThreadState::Waiting | ThreadState::TimedWaiting => monitor.map(Awaited::Notification),
            ThreadState::Parked | ThreadState::TimedParked => self.get(object, &PARK_BLOCKER).map(Awaited::Permit),
            ThreadState::Running | ThreadState::Sleeping => None,
        };
        let keep_loaded = |frame: &Frame| _ = self.mirror(frame.method.class());
        let frames = record.frames(world).take(detail.frames).inspect(keep_loaded).collect();
        let in_native_method = record.frames(world).next().is_some_and(|frame| frame.method.is_native());
        Some(ThreadSnapshot {
            object,
            status: record.status(),
            state,
            in_native_code: in_native_method && state == ThreadState::Running && record.number() != self.number(),
            awaited,
            owner: None,
            awaited_class: record.awaited_class().filter(|class| class.state() == ClassState::Initializing).map(
                |class| {
                    self.mirror(class);
                    (class, class.setup.worker())
                },
            ),
            frames,
            monitors: if detail.monitors { self.monitors_of(&record, detail.frames, world) } else { Vec::new() },
            synchronizers: Vec::new(),
            record,
        })
    }

    /// The monitors that were entered in the innermost `frames` frames, or in none.
    fn monitors_of(&self, record: &ThreadRecord, frames: usize, world: &Stopped<'_>) -> Vec<OwnedMonitor> {
        // SAFETY: the thread is stopped, and the references are rooted before this pause ends.
        let (owned, activations) = unsafe { (record.handle().owned_monitors(world), record.stack.activations()) };
        let mut found: Vec<(ObjRef, Option<usize>)> = Vec::new();
        for (depth, activation) in activations.enumerate() {
            let entered = activation.monitors().into_iter().filter(|object| owned.contains(object));
            found.extend(entered.map(|object| (object, Some(depth))));
        }
        for &object in owned.iter().rev() {
            if found.iter().all(|(other, _)| *other != object) {
                found.push((object, None));
            }
        }
        let shown = found.into_iter().filter(|(_, depth)| depth.is_none_or(|depth| depth < frames));
        shown.map(|(object, depth)| OwnedMonitor { object: self.handle(object), depth }).collect()
    }

    fn find_owners(&self, threads: &mut [ThreadSnapshot], list_synchronizers: bool, world: &Stopped<'_>) {
        static OWNER: KnownField<Option<Handle>> = KnownField::new(SYNCHRONIZER, "exclusiveOwnerThread");
        let (mut by_object, mut by_monitor) = (HashMap::default(), HashMap::default());
        for (index, thread) in threads.iter().enumerate() {
            by_object.insert(thread.object.raw().bits(), index);
            // SAFETY: as in `monitors_of`.
            let owned = unsafe { thread.record.handle().owned_monitors(world) };
            by_monitor.extend(owned.into_iter().map(|object| (object.bits(), index)));
        }
        let synchronizer = vm().boot_loader().find(tenure_classfile::Utf8::new(SYNCHRONIZER.as_bytes()));
        let synchronizer_owner = |object: ObjRef| {
            synchronizer.filter(|class| object.class().is_subclass_of(class))?;
            // SAFETY: it has just been checked to have the field.
            let owner = unsafe { object.load::<Option<ObjRef>>(OWNER.field().offset()) }?;
            by_object.get(&owner.bits()).copied()
        };
        for thread in threads.iter_mut() {
            thread.owner = thread.awaited.and_then(|awaited| match awaited {
                Awaited::Permit(blocker) => synchronizer_owner(blocker.raw()),
                monitor => by_monitor.get(&monitor.object().raw().bits()).copied(),
            });
        }
        if list_synchronizers {
            let list = |object| {
                if let Some(owner) = synchronizer_owner(object) {
                    threads[owner].synchronizers.push(self.handle(object));
                }
            };
            // SAFETY: each reference that is kept is rooted at once.
            unsafe { world.for_each_object(list) };
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cycle_leaves_out_the_threads_that_only_wait_for_it() {
        let successors = [Some(1), Some(2), Some(1), None, Some(4), Some(2), Some(7), Some(6)];
        assert_eq!(super::cycles(&successors), [vec![1, 2], vec![6, 7]]);
    }
}
