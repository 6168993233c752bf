//! Starting, attaching and ending threads.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::Bytes;
use tenure_gc::Strength;
use tenure_threads::{Adopted, JoinHandle, SpawnError, StackBounds, ThreadOptions, ThreadState};

use super::registry::EETOP;
use super::{THREAD, ThreadRecord};
use crate::conventions::conventions;
use crate::schedule::scheduler;
use crate::{Exception, Handle, Java, KnownMethod, Thread, Throw, Vm, vm};

// JVMTI's bits for a thread's state.
const NEW: i32 = 0;
const RUNNABLE: i32 = 0x5;
const TERMINATED: i32 = 0x2;

/// A smaller stack could not run the class library's own start and end of a thread.
const MIN_STACK: Bytes = Bytes::kib(136);

thread_local! {
    /// The `Thread` of this OS thread, for native code that calls in with no `JNIEnv`.
    static CURRENT: std::cell::Cell<*mut Thread> = const { std::cell::Cell::new(std::ptr::null_mut()) };
}

/// An OS thread's attachment to the VM. Dropping it ends the Java thread.
pub struct AttachedThread {
    thread: Box<Thread>,
    _stacks: Option<Adopted>,
    _departure: Departure,
}

/// Tells the scheduler when it is dropped, which is after the thread has let go of the heap.
struct Departure;

impl Drop for Departure {
    fn drop(&mut self) {
        scheduler().inspect(|scheduler| scheduler.departed());
    }
}

impl AttachedThread {
    fn new(record: Arc<ThreadRecord>, bounds: StackBounds, stacks: Option<Adopted>) -> Self {
        // SAFETY: `gettid` has no preconditions.
        record.os_id.store(unsafe { libc::gettid() }, Relaxed);
        let mut thread = Box::new(Thread::new(record, bounds));
        CURRENT.set(&raw mut *thread);
        Self { thread, _stacks: stacks, _departure: Departure }
    }
}

impl Deref for AttachedThread {
    type Target = Thread;

    fn deref(&self) -> &Thread {
        &self.thread
    }
}

impl DerefMut for AttachedThread {
    fn deref_mut(&mut self) -> &mut Thread {
        &mut self.thread
    }
}

impl Drop for AttachedThread {
    fn drop(&mut self) {
        self.thread.finish();
        vm().threads.detach(&self.thread.record);
        CURRENT.set(std::ptr::null_mut());
    }
}

impl Vm {
    /// Starts an OS thread that runs `body`. It has no `java.lang.Thread` until it calls [`Thread::embody`].
    pub fn spawn<T: Send + 'static>(
        &self,
        options: ThreadOptions,
        body: impl FnOnce(&mut Thread) -> T + Send + 'static,
    ) -> Result<JoinHandle<T>, SpawnError> {
        self.thread_group().spawn(options, |bounds| body(&mut AttachedThread::new(ThreadRecord::new(), bounds, None)))
    }

    /// Starts an OS thread of the VM's own, which runs no Java, and which the program does not see or count.
    pub fn spawn_hidden(
        &self,
        stack_size: Bytes,
        body: impl FnOnce(&mut Thread) + Send + 'static,
    ) -> Result<(), SpawnError> {
        let body = |bounds| body(&mut AttachedThread::new(ThreadRecord::new(), bounds, None));
        tenure_threads::ThreadGroup::new().spawn(ThreadOptions { stack_size, daemon: true }, body).map(drop)
    }

    /// Attaches the calling OS thread, which was started elsewhere and is not attached.
    pub fn attach(&self, daemon: bool) -> Result<AttachedThread, SpawnError> {
        let adopted = self.thread_group().adopt(ThreadOptions { stack_size: self.options.stack_size, daemon })?;
        Ok(AttachedThread::new(ThreadRecord::new(), adopted.stacks.clone(), Some(adopted)))
    }
}

impl ThreadRecord {
    /// The value that `Thread.threadStatus` has on HotSpot while this thread lives.
    pub fn status(&self) -> i32 {
        match self.handle().state() {
            ThreadState::Running => RUNNABLE,
            ThreadState::Blocked => 0x401,
            ThreadState::Waiting => 0x191,
            ThreadState::TimedWaiting => 0x1a1,
            ThreadState::Parked => 0x291,
            ThreadState::TimedParked => 0x2a1,
            ThreadState::Sleeping => 0xe1,
        }
    }
}

impl Thread {
    /// The `Thread` of the calling OS thread, or null if it is not attached.
    pub fn current() -> *mut Thread {
        CURRENT.get()
    }

    /// Makes the blank `object` this thread's `java.lang.Thread`, and then has `construct` run its constructor.
    pub fn embody(&mut self, object: Handle, construct: impl FnOnce(&mut Self) -> Java<()>) -> Java<()> {
        self.bring_to_life(&self.record, object);
        self.registers.own_object = self.record.object.get().expect("it was just set").address();
        scheduler().inspect(|scheduler| scheduler.arrived(self));
        construct(self)?;
        // Only now may there be a place for it.
        self.set_attribute(object, |fields| &fields.status, RUNNABLE);
        Ok(())
    }

    fn bring_to_life(&self, record: &Arc<ThreadRecord>, object: Handle) {
        record.object.get_or_init(|| self.new_global(object, Strength::Strong));
        record.is_virtual.store(self.is_virtual_thread(object), Relaxed);
        vm().threads.add(record.clone());
        self.set(object, &EETOP, record.number() as i64);
        self.set_attribute(object, |fields| &fields.status, RUNNABLE);
    }

    fn lay_to_rest(&self, record: &ThreadRecord, object: Handle, status: i32) {
        // Whoever sees that it is not alive must not find it counted.
        self.set_attribute(object, |fields| &fields.status, status);
        vm().threads.remove(record, status != NEW);
        self.set(object, &EETOP, 0);
        record.object.get().inspect(|global| global.store(&self.mutator, None));
    }

    /// `Thread.start0`: runs `object.run()` on a new OS thread.
    ///
    /// # Errors
    /// `OutOfMemoryError` if the OS has no room for it.
    pub fn start(&mut self, object: Handle) -> Java<()> {
        static RUN: KnownMethod = KnownMethod::new(THREAD, "run", "()V");
        let attributes = self.attributes_of(object);
        let stack_size = match attributes.stack_size {
            ..=0 => vm().options.stack_size,
            size => Bytes(size as usize).max(MIN_STACK),
        };
        let (options, record) = (ThreadOptions { stack_size, daemon: attributes.daemon }, ThreadRecord::new());
        self.bring_to_life(&record, object);
        let child = record.clone();
        let body = move |bounds| {
            let mut thread = AttachedThread::new(child, bounds, None);
            let object = thread.object().expect("its parent gave it one");
            scheduler().inspect(|scheduler| scheduler.arrived(&mut thread));
            if let Err(throw) = RUN.get(&mut thread).and_then(|run| thread.dispatch(run, &[object.into()])) {
                thread.report_uncaught(throw);
            }
        };
        let started = match scheduler() {
            Some(scheduler) => scheduler.start(self, &record, options, Box::new(body)),
            None => self.blocking(|| vm().thread_group().spawn(options, body)).map(drop),
        };
        started.map_err(|cause| {
            self.lay_to_rest(&record, object, NEW);
            crate::events::thread_refused(&cause);
            let message = "unable to create native thread: possibly out of memory or process/resource limits reached";
            self.throw(Exception::OutOfMemory, message)
        })
    }

    /// Hands the pending exception to the thread's handler for uncaught ones.
    pub fn report_uncaught(&mut self, throw: Throw) {
        static DISPATCH: KnownMethod =
            KnownMethod::new(THREAD, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
        let exception = self.catch(throw);
        scheduler().inspect(|scheduler| scheduler.uncaught(self, exception));
        if let Err(throw) = self.invoke(&DISPATCH, &[self.object().into(), exception.into()]) {
            let second = self.catch(throw);
            let (class, name) = (self.class_of(second), self.name());
            let message =
                format!("\nException: {class} thrown from the UncaughtExceptionHandler in thread \"{name}\"\n");
            let _ = std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes());
        }
        vm().host.uncaught(self, exception);
    }

    /// Lets the class library clean up after the thread, and wakes those that are joining it.
    fn finish(&mut self) {
        static EXIT: KnownMethod = KnownMethod::new(THREAD, "exit", "()V");
        self.pending.store(None);
        let Some(object) = self.object() else { return };
        // Nobody is left to tell of a failure here.
        let _ = self.invoke(&EXIT, &[object.into()]);
        self.clear_caches();
        self.local.exit_all(&self.mutator);
        let _ = self.synchronized(object, |thread| {
            thread.lay_to_rest(&thread.record, object, TERMINATED);
            thread.notify_all(object)
        });
    }

    /// Brings `threadStatus` of a `java.lang.Thread` up to date. The VM writes it only when a program looks.
    pub(crate) fn refresh_status(&self, object: Handle) {
        if let Some((record, holder)) = self.record_of(object).zip(self.attribute_holder(object)) {
            let offset = conventions().thread.status.field().offset();
            // SAFETY: `record_of` has checked that the object is a `java.lang.Thread`, so its holder has the field.
            let place = unsafe { crate::object::RawObject::place(holder.raw(), offset) };
            let alive = |status| (status as i32 & 1 != 0).then_some(record.status() as u32);
            let _ = place.slot().atomic().fetch_update(Relaxed, Relaxed, alive);
        }
    }
}
