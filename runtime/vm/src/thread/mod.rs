//! Java threads: their state, life cycle, frames, exceptions and monitors.

mod access_faults;
mod attributes;
mod backtrace;
mod calls;
mod exceptions;
mod exhaustion;
mod frames;
mod lifecycle;
mod monitors;
mod record;
mod registry;
mod snapshot;

use std::ffi::c_void;
use std::sync::Arc;

use tenure_classfile::Utf8Buf;
use tenure_gc::{Mutator, Slot};
use tenure_threads::{LocalThread, StackBounds};

pub use self::attributes::ThreadAttributes;
pub use self::backtrace::{Backtrace, MAX_TRACE_DEPTH};
pub use self::exceptions::{Exception, Java, Throw};
pub(crate) use self::exhaustion::ErrorReserve;
pub use self::exhaustion::Shortage;
pub use self::frames::Frame;
pub use self::lifecycle::AttachedThread;
pub use self::record::ThreadRecord;
pub(crate) use self::registry::Registry;
pub use self::snapshot::{Awaited, Detail, OwnedMonitor, Snapshot, ThreadSnapshot};
use crate::compiled::Registers;
use crate::schedule::Attention;
use crate::{Handle, Loader, vm};

const THREAD: &str = "java/lang/Thread";

/// What a thread needs to run Java, and only that thread touches. Its address is its `JNIEnv`.
#[repr(C)]
pub struct Thread {
    jni_functions: *const c_void,
    mutator: Mutator,
    local: LocalThread,
    record: Arc<ThreadRecord>,
    pub(crate) bounds: StackBounds,
    /// The root of the exception that is being thrown.
    pending: Slot,
    /// The classes whose supertypes it is loading, to detect a class that is its own supertype.
    pub(crate) defining: Vec<(&'static Loader, Utf8Buf)>,
    exceptions_under_way: u8,
    /// When its frames were last counted at a stack overflow, and how many there were.
    overflow: Option<(std::time::Instant, usize)>,
    refilling_errors: bool,
    faults: access_faults::AccessFaults,
    /// The frames of local references that JNI code has pushed.
    pub local_frames: LocalFrames,
    pub(crate) registers: Registers,
    pub(crate) attention: Attention,
}

/// Where the scopes that JNI's `PushLocalFrame` has opened begin.
#[derive(Default)]
pub struct LocalFrames {
    /// One for each scope, outermost first.
    pub marks: Vec<tenure_gc::LocalMark>,
    /// How many of them belong to native methods beneath the running one.
    pub floor: usize,
}

impl Thread {
    pub(crate) const MUTATOR: usize = std::mem::offset_of!(Self, mutator);

    /// Attaches the calling OS thread, whose stacks these are, to the heap.
    fn new(record: Arc<ThreadRecord>, bounds: StackBounds) -> Self {
        let mutator = vm().heap().attach();
        mutator.set_stack_limit(bounds.vm.end.0);
        mutator.add_stack_roots(record.clone());
        record.mutator.get_or_init(|| mutator.id());
        mutator.set_stack_floor(bounds.native.start.0);
        vm().threads.attach(&record);
        let local = LocalThread::attach(&mutator, vm().monitors.clone(), record.handle().clone());
        let mut registers = Registers::new(local.lock_stack_address());
        record.object.get().inspect(|global| registers.own_object = global.address());
        Self {
            jni_functions: vm().host.jni_functions(),
            local,
            registers,
            // SAFETY: no scope encloses this slot, so it lasts as long as the mutator.
            pending: unsafe { mutator.push_local(None) },
            mutator,
            record,
            bounds,
            defining: Vec::new(),
            exceptions_under_way: 0,
            overflow: None,
            refilling_errors: false,
            faults: Default::default(),
            local_frames: LocalFrames::default(),
            attention: Attention::default(),
        }
    }

    /// Its attachment to the heap.
    #[inline(always)]
    pub fn mutator(&self) -> &Mutator {
        &self.mutator
    }

    /// Its attachment to the heap, for what can reach a safepoint.
    #[inline(always)]
    pub fn mutator_mut(&mut self) -> &mut Mutator {
        &mut self.mutator
    }

    /// Runs `wait`, which touches no object, while pauses go on without this thread.
    pub fn blocking<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        self.mutator.blocking(wait)
    }

    /// This thread as others see it.
    #[inline(always)]
    pub fn record(&self) -> &Arc<ThreadRecord> {
        &self.record
    }

    /// A number, never zero, that no other thread has had.
    pub fn number(&self) -> usize {
        self.record.number()
    }

    /// Its `java.lang.Thread`, once it has one.
    pub fn object(&self) -> Option<Handle> {
        self.record.object(self)
    }

    /// The name of its `java.lang.Thread`.
    pub fn name(&self) -> String {
        self.record.name(self)
    }
}
