//! Calls between the interpreter and compiled code, and what compiled code asks of the VM.

use std::mem::MaybeUninit;
use std::sync::atomic::AtomicU32;

use smallvec::SmallVec;
use tenure_classfile::Kind;
use tenure_gc::{Address, Bytes, Exhausted, ObjRef};

use super::deoptimize::deoptimize;
use super::layout::{MAX_ARGUMENTS, MAX_FILLED_LENGTH};
use super::{CompiledFrame, ExitFrame, arch};
use crate::interpreter::{self, FramePointer, Position};
use crate::object::RawObject;
use crate::{Class, Handle, Java, Method, Thread, vm};

/// The part of a thread that is there for compiled code.
#[repr(C)]
pub(crate) struct Registers {
    pub own_object: Address,
    pub lock_stack: Address,
    pub(super) arguments: [MaybeUninit<u64>; MAX_ARGUMENTS],
}

impl Registers {
    pub fn new(lock_stack: Address) -> Self {
        static NO_OBJECT: AtomicU32 = AtomicU32::new(0);
        Self {
            own_object: Address::from_ptr(&NO_OBJECT),
            lock_stack,
            arguments: [MaybeUninit::uninit(); MAX_ARGUMENTS],
        }
    }

    /// Takes the arguments of `frame` for a call of compiled code.
    #[inline(always)]
    pub fn load_arguments(&mut self, frame: FramePointer, method: &Method) {
        let (mut slot, mut wide) = (0, method.wide_arguments);
        for word in &mut self.arguments {
            if slot >= method.argument_slots {
                break;
            }
            word.write(if wide & 1 == 0 { frame.get::<u32>(slot).into() } else { frame.get(slot) });
            (slot, wide) = (slot + 1 + (wide & 1) as u16, wide >> 1);
        }
    }

    /// Gives `frame` the arguments of a call from compiled code.
    #[inline(always)]
    fn store_arguments(&self, frame: FramePointer, method: &Method) {
        let (mut slot, mut wide) = (0, method.wide_arguments);
        for word in &self.arguments {
            if slot >= method.argument_slots {
                break;
            }
            // SAFETY: the caller has passed it. The upper half of a narrow one goes where the next will be.
            frame.set(slot, unsafe { word.assume_init() });
            (slot, wide) = (slot + 1 + (wide & 1) as u16, wide >> 1);
        }
    }
}

/// Why a check in compiled code has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExitReason {
    /// Something happened that the profile did not show, or an exception is due. The interpreter's run adds to the profile.
    Unexpected,
    /// A check that was moved before its loop has failed, perhaps for a case that the loop would not have met.
    Hoisted,
}

/// What compiled code calls in the VM. A *preserving* routine keeps every register, and leaves its result in the
/// thread's first argument word. A *leaf* is a C function that reaches no safepoint, and so needs no site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// Deoptimises the frame.
    Exit(ExitReason),
    /// Throws its argument, which is not null.
    Throw,
    /// Makes nested arrays of a class, given the number of lengths, which are in the thread's argument words.
    NewMultiArray,
    /// Preserving: a safepoint.
    Poll,
    /// Preserving: a safepoint that also throws if the native stack is full.
    CheckEntry,
    /// Preserving: the address of a new, zeroed instance of a class.
    New,
    /// Preserving: the address of a new array of a class and length, zeroed from a given offset on.
    NewArray,
    /// Preserving: enters the monitor of an object.
    Lock,
    /// Preserving: leaves it.
    Unlock,
    /// Preserving, and no safepoint: the barrier for the address of an old slot that has been given a young reference.
    Remember,
    /// Leaf: whether one class is a subtype of another.
    IsSubtype,
    /// Leaf: whether an array of one class can hold an instance of another.
    CanHold,
    /// Leaf: whether a thread may use a class, because that is initialised or the thread is running its initialiser.
    IsUsable,
    /// Leaf: `memmove`.
    Move,
    /// Leaf: the remainder of two `double`s.
    Remainder,
}

impl Routine {
    /// Every one.
    pub const ALL: [Self; 16] = [
        Self::Exit(ExitReason::Unexpected),
        Self::Exit(ExitReason::Hoisted),
        Self::Throw,
        Self::NewMultiArray,
        Self::Poll,
        Self::CheckEntry,
        Self::New,
        Self::NewArray,
        Self::Lock,
        Self::Unlock,
        Self::Remember,
        Self::IsSubtype,
        Self::CanHold,
        Self::IsUsable,
        Self::Move,
        Self::Remainder,
    ];

    /// Where it is.
    pub fn address(self) -> usize {
        (match self {
            Self::Exit(ExitReason::Unexpected) => arch::exit as *const (),
            Self::Exit(ExitReason::Hoisted) => arch::exit_hoisted as _,
            Self::Throw => arch::throw as _,
            Self::NewMultiArray => arch::new_multi_array as _,
            Self::Poll => arch::poll as _,
            Self::CheckEntry => arch::check_entry as _,
            Self::New => arch::new as _,
            Self::NewArray => arch::new_array as _,
            Self::Lock => arch::lock as _,
            Self::Unlock => arch::unlock as _,
            Self::Remember => arch::remember as _,
            Self::IsSubtype => is_subtype as _,
            Self::CanHold => can_hold as _,
            Self::IsUsable => is_usable as _,
            Self::Move => libc::memmove as _,
            Self::Remainder => remainder as _,
        }) as usize
    }
}

/// Where compiled code calls a method that has no code.
pub(crate) fn interpreter_entry() -> usize {
    arch::interpret as *const () as usize
}

/// Runs the code at `entry` in place of `frame`, and returns where the interpreter goes on.
///
/// # Safety
/// `entry` is code of the frame's method that takes `first` and the arguments in the thread, and has not been freed.
#[inline(always)]
pub(crate) unsafe fn enter(thread: &mut Thread, frame: FramePointer, entry: usize, first: usize) -> Java<Position> {
    let result = frame.method().result;
    let outer = thread.record().stack.push_compiled(frame);
    // SAFETY: the caller's promise.
    let bits = unsafe { arch::enter(thread, entry, first) };
    let stack = &thread.record().stack;
    stack.set_exit(outer);
    if !stack.top().is_compiled() {
        // The frame has been deoptimised, and is where it was.
        return thread.pending().map_or(Ok(stack.top()), Err);
    }
    let caller = frame.caller();
    stack.save(caller);
    thread.pending().map_or_else(|| Ok(caller.with_bits(result, bits)), Err)
}

/// How a stub goes on: it returns `value` from `frame`, which pops every frame beneath that.
#[repr(C)]
pub(super) struct Resume {
    value: u64,
    frame: usize,
}

impl Resume {
    /// In `frame`: call [`finish_in_interpreter`] first.
    pub const INTERPRET: usize = 1;

    fn returning(exit: ExitFrame, value: u64) -> Self {
        Self { value, frame: exit.0 }
    }

    /// Pops the deoptimised `frame`, and runs what has taken its place: the interpreter's frames above `entry`, or with
    /// none those that the interpreter's loop is about to come back to.
    pub fn in_interpreter(frame: ExitFrame, entry: Option<FramePointer>) -> Self {
        match entry {
            Some(entry) => Self { value: entry.address() as u64, frame: frame.0 | Self::INTERPRET },
            None => Self::returning(frame, 0),
        }
    }
}

/// Runs `work` for the caller of `exit`, which then gets the result or the exception.
#[inline(always)]
fn serve(thread: &mut Thread, exit: ExitFrame, work: impl FnOnce(&mut Thread) -> Java<u64>) -> Resume {
    thread.record().stack.set_exit(exit);
    match work(thread) {
        Ok(value) => Resume::returning(exit, value),
        Err(_pending) => unwind(thread, exit),
    }
}

/// Pops compiled frames until the interpreter is next, or must take one over to deal with the pending exception.
#[cold]
fn unwind(thread: &mut Thread, mut exit: ExitFrame) -> Resume {
    while let Some(frame) = CompiledFrame::above(exit, &thread.record().stack.redirects) {
        if frame.doomed || frame.scopes().any(|scope| scope.catches) {
            return deoptimize(thread, frame, 0);
        }
        exit = frame.as_callee();
    }
    Resume::returning(exit, 0)
}

fn caller_of(thread: &Thread, exit: ExitFrame) -> CompiledFrame {
    CompiledFrame::above(exit, &thread.record().stack.redirects).expect("compiled code has called")
}

fn with_handle<R>(thread: &mut Thread, object: ObjRef, work: impl FnOnce(&mut Thread, Handle) -> R) -> R {
    thread.scope(|thread| work(thread, thread.handle(object)))
}

pub(super) extern "C" fn interpret(thread: &mut Thread, exit: ExitFrame, method: &'static Method) -> Resume {
    serve(thread, exit, |thread| {
        thread.check_native_stack()?;
        let (entry, frame) = interpreter::push_call(thread, method)?;
        thread.registers.store_arguments(frame, method);
        match method.plain_native() {
            Some(function) => interpreter::finish_native_call(thread, entry, frame, function),
            None => interpreter::finish_call(thread, entry).map(|()| entry.get(0)),
        }
    })
}

pub(super) extern "C" fn finish_in_interpreter(thread: &mut Thread, exit: ExitFrame, entry: FramePointer) -> Resume {
    serve(thread, exit, |thread| {
        thread.pending().into_iter().for_each(|throw| interpreter::catch_pending(thread, throw));
        interpreter::finish_call(thread, entry).map(|()| entry.get(0))
    })
}

pub(super) extern "C" fn exit(thread: &mut Thread, exit: ExitFrame, hoisted: bool) -> Resume {
    thread.record().stack.set_exit(exit);
    let (frame, reason) = (caller_of(thread, exit), if hoisted { ExitReason::Hoisted } else { ExitReason::Unexpected });
    vm().compiler().expect("there is compiled code").exited(thread, frame.code, reason);
    deoptimize(thread, frame, 0)
}

pub(super) extern "C" fn returned_to_doomed(thread: &mut Thread, exit: ExitFrame, result: u64) -> Resume {
    deoptimize(thread, caller_of(thread, exit), result)
}

pub(super) extern "C" fn throw(thread: &mut Thread, exit: ExitFrame, exception: ObjRef) -> Resume {
    serve(thread, exit, |thread| Err(with_handle(thread, exception, Thread::throw_object)))
}

pub(super) extern "C" fn new_multi_array(
    thread: &mut Thread,
    exit: ExitFrame,
    class: &'static Class,
    dimensions: u32,
) -> Resume {
    serve(thread, exit, |thread| {
        let words = &thread.registers.arguments[..dimensions as usize];
        // SAFETY: compiled code has stored them.
        let lengths: SmallVec<[_; 4]> = words.iter().map(|word| unsafe { word.assume_init() } as i32).collect();
        thread.scope(|thread| thread.new_multi_array(class, &lengths).map(|array| array.raw().bits().into()))
    })
}

pub(super) extern "C" fn poll(thread: &mut Thread, exit: ExitFrame) -> Resume {
    if thread.has_faulted() {
        // This site cannot throw. The poll stays due, so the interpreter does.
        return deoptimize(thread, caller_of(thread, exit), 0);
    }
    serve(thread, exit, |thread| {
        thread.mutator_mut().answer_poll();
        Ok(0)
    })
}

pub(super) extern "C" fn check_entry(thread: &mut Thread, exit: ExitFrame) -> Resume {
    serve(thread, exit, |thread| {
        thread.mutator_mut().answer_poll();
        thread.check_faults()?;
        thread.check_native_stack().map(|()| 0)
    })
}

/// Hands compiled code the new object. Without one, the interpreter tries again and throws what is due.
fn allocate(
    thread: &mut Thread,
    exit: ExitFrame,
    attempt: impl FnOnce(&mut Thread) -> Result<ObjRef, Exhausted>,
) -> Resume {
    thread.record().stack.set_exit(exit);
    thread.unload_dead_classes();
    let Ok(object) = attempt(thread) else { return deoptimize(thread, caller_of(thread, exit), 0) };
    thread.sample_allocation(object);
    // Compiled code fills a new object with no barrier.
    if object.class().component().is_none() || object.array_length() <= MAX_FILLED_LENGTH as u32 {
        thread.mutator().remember_all(object);
    }
    thread.registers.arguments[0].write(object.address().0 as u64);
    Resume::returning(exit, 0)
}

pub(super) extern "C" fn new(thread: &mut Thread, exit: ExitFrame, class: &'static Class) -> Resume {
    let (shape, size) = (class.shape.expect("it is a concrete class"), Bytes(class.instance_size() as usize));
    // SAFETY: the size is that of the shape, and compiled code takes the reference before its next safepoint.
    allocate(thread, exit, |thread| unsafe { thread.mutator_mut().allocate(shape, size) })
}

pub(super) extern "C" fn new_array(
    thread: &mut Thread,
    exit: ExitFrame,
    class: &'static Class,
    length: i32,
    uncleared: usize,
) -> Resume {
    // SAFETY: compiled code copies primitives into what is left uncleared, before its next safepoint.
    allocate(thread, exit, |thread| unsafe {
        crate::object::allocate_array_to_fill(thread.mutator_mut(), class, length, Bytes(uncleared))
    })
}

pub(super) extern "C" fn lock(thread: &mut Thread, exit: ExitFrame, object: ObjRef) -> Resume {
    serve(thread, exit, |thread| {
        with_handle(thread, object, Thread::lock);
        Ok(0)
    })
}

pub(super) extern "C" fn unlock(thread: &mut Thread, exit: ExitFrame, object: ObjRef) -> Resume {
    serve(thread, exit, |thread| with_handle(thread, object, Thread::unlock).map(|()| 0))
}

extern "C" fn is_subtype(class: &Class, target: &Class) -> bool {
    class.is_subtype_of(target)
}

extern "C" fn can_hold(array: &Class, element: &Class) -> bool {
    array.component().is_some_and(|component| element.is_subtype_of(component))
}

extern "C" fn is_usable(thread: &Thread, class: &Class) -> bool {
    class.setup.is_usable_by(|| thread.number())
}

extern "C" fn remainder(dividend: f64, divisor: f64) -> f64 {
    dividend % divisor
}

impl Position {
    /// Writes the result of this op, if it has one, and gives the position after it.
    #[inline(always)]
    pub(super) fn with_bits(self, kind: Option<Kind>, bits: u64) -> Self {
        match kind {
            Some(Kind::Long | Kind::Double) => self.frame.set(self.pc.a, bits),
            Some(_) => self.frame.set(self.pc.a, bits as u32),
            None => {}
        }
        self.after()
    }
}
