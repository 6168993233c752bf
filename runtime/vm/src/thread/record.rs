//! The part of a thread that other threads can see.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tenure_gc::{Global, MutatorId, ObjRef, Stopped};
use tenure_threads::ThreadHandle;

use super::THREAD;
use crate::interpreter::VmStack;
use crate::schedule::{Blocking, scheduler};
use crate::{Class, ClassState, Frame, Handle, KnownField, Thread};

/// A Java thread as any thread may see it. It stays usable after the thread has ended.
pub struct ThreadRecord {
    number: usize,
    started: Instant,
    handle: ThreadHandle,
    pub(crate) stack: VmStack,
    pub(crate) object: OnceLock<Global>,
    pub(super) mutator: OnceLock<MutatorId>,
    pub(super) os_id: AtomicI32,
    pub(super) is_virtual: AtomicBool,
    /// The class whose initialisation by another thread it is waiting for.
    pub(super) awaited_class: Mutex<Option<&'static Class>>,
}

impl ThreadRecord {
    pub(super) fn new() -> Arc<Self> {
        static NUMBERS: AtomicUsize = AtomicUsize::new(1);
        Arc::new(Self {
            // Relaxed: only uniqueness matters.
            number: NUMBERS.fetch_add(1, Relaxed),
            started: Instant::now(),
            handle: ThreadHandle::new(),
            stack: VmStack::default(),
            object: OnceLock::new(),
            mutator: OnceLock::new(),
            os_id: AtomicI32::new(0),
            is_virtual: AtomicBool::new(false),
            awaited_class: Mutex::default(),
        })
    }

    /// A number, never zero, that no other thread has had.
    pub fn number(&self) -> usize {
        self.number
    }

    /// How long ago it was started.
    pub fn age(&self) -> Duration {
        self.started.elapsed()
    }

    /// For unparking and interrupting it, and for its state and monitors.
    pub fn handle(&self) -> &ThreadHandle {
        &self.handle
    }

    /// Its `java.lang.Thread`, as a handle of `viewer`.
    pub fn object(&self, viewer: &Thread) -> Option<Handle> {
        viewer.upgrade(self.object.get()?)
    }

    /// The name of its `java.lang.Thread`. A virtual thread that has none is called after its id.
    pub fn name(&self, viewer: &Thread) -> String {
        static NAME: KnownField<Option<Handle>> = KnownField::new(THREAD, "name");
        let Some(object) = self.object(viewer) else { return String::new() };
        match viewer.get(object, &NAME).map(|name| viewer.string_text(name)).unwrap_or_default() {
            name if name.is_empty() && self.is_virtual() => format!("virtual-{}", viewer.attributes_of(object).id),
            name => name,
        }
    }

    /// Its mutator, once it runs.
    pub fn mutator(&self) -> Option<MutatorId> {
        self.mutator.get().copied()
    }

    /// The kernel's id of its OS thread, once it runs.
    pub fn os_id(&self) -> Option<i32> {
        // Relaxed: it publishes nothing.
        Some(self.os_id.load(Relaxed)).filter(|&id| id != 0)
    }

    /// Whether it is a virtual thread, which the class library's lists and counts of threads leave out.
    pub fn is_virtual(&self) -> bool {
        // Relaxed: it is set before the record is in the registry, whose lock publishes it.
        self.is_virtual.load(Relaxed)
    }

    /// The class that it waits for another thread to initialise.
    pub fn awaited_class(&self) -> Option<&'static Class> {
        *self.awaited_class.lock()
    }

    /// Its frames, innermost first. They are good until the next safepoint of the thread that stopped the world.
    pub fn frames<'a>(&'a self, _: &'a Stopped<'_>) -> impl Iterator<Item = Frame> + 'a {
        // SAFETY: the thread is not running.
        unsafe { self.stack.activations() }.map(Frame::at)
    }

    /// Calls `visit` with each object that a frame refers to: the frame's index in [`frames`](Self::frames), the slot
    /// (a local variable if below `max_locals`) and the object, which is good until the pause ends.
    pub fn for_each_frame_reference(&self, _: &Stopped<'_>, mut visit: impl FnMut(usize, u16, ObjRef)) {
        // SAFETY: the thread is not running.
        for (depth, activation) in unsafe { self.stack.activations() }.enumerate() {
            activation.for_each_reference(|slot, object| visit(depth, slot, object));
        }
    }
}

impl Thread {
    /// Runs `operation` while every other thread is stopped. It can read objects and make handles, but not allocate.
    pub fn stop_the_world<R>(&mut self, operation: impl FnOnce(&Thread, &Stopped<'_>) -> R) -> R {
        self.stop_the_world_for("StopTheWorld", operation)
    }

    /// [`stop_the_world`](Self::stop_the_world), with a `name` for the safepoint log.
    pub fn stop_the_world_for<R>(&mut self, name: &str, operation: impl FnOnce(&Thread, &Stopped<'_>) -> R) -> R {
        let (thread, asked) = (&raw mut *self, Instant::now());
        // SAFETY: `Stopped` itself holds only a shared reference to the mutator while the operation runs, and the
        // operation gets only shared references.
        let (stopped, result) =
            unsafe { (*thread).mutator.stop_the_world(|world| (Instant::now(), operation(&*thread, world))) };
        crate::events::safepoint_ended(name, stopped - asked, stopped.elapsed());
        result
    }

    /// Runs `wait`, which blocks until another thread has initialised `class`.
    pub(crate) fn await_initializer(&mut self, class: &'static Class, wait: impl FnOnce()) {
        *self.record.awaited_class.lock() = Some(class);
        if let Some(scheduler) = scheduler() {
            let is_over = move || class.state() != ClassState::Initializing;
            scheduler.await_condition(self, Blocking::Initialization, Arc::new(is_over));
        }
        self.blocking(wait);
        *self.record.awaited_class.lock() = None;
    }
}
