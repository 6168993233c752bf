//! The interpreter.
//!
//! At its first call a method is [translated](translate) into [steps](step), and those into [ops](op), that name frame slots directly, so most loads
//! and stores of locals and constants cost nothing. An op that names a constant starts out [unresolved](quicken), and
//! rewrites itself when it first runs. Each [handler](handlers) ends by jumping to the next op's.
//!
//! A Java call pushes a frame on the [VM stack](stack) and does not recurse in Rust. Whatever can reach a safepoint or
//! throw goes through [`slow_path`](unwind::slow_path), which first saves the thread's position, and then returns to the
//! loop in [`run`].
//!
//! Invariant I1: whenever a thread is not running, its saved position is its innermost frame, and each frame is at an
//! op whose [`Stop`](translation::Stop) gives the bytecode index and exactly the slots that hold references.

mod activation;
mod handlers;
mod listing;
mod op;
mod profile;
mod quicken;
mod roots;
mod stack;
mod step;
pub mod stepping;
mod translate;
mod translation;
mod unwind;

pub(crate) use self::activation::Activation;
pub(crate) use self::handlers::entries::{first_call_stub, polymorphic_stub};
pub use self::listing::{Binding, Listing};
pub(crate) use self::op::Op;
pub use self::profile::Profile;
pub(crate) use self::stack::{FramePointer, Position, VmStack};
pub use self::step::{Action, CallShape, Comparison, Direction, Step, Subject};
pub(crate) use self::translation::Translation;
use crate::{Arguments, Java, Method, NativeFn, Thread, Throw, Value, vm};

/// Whether ops keep profiles, which only a compiler reads.
fn is_profiled() -> bool {
    vm().compiler().is_some()
}

/// Runs `method` to its end. The caller has checked the kinds of the arguments.
pub(crate) fn run(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Java<Value> {
    let (entry, frame) = push_call(thread, method)?;
    arguments.iter().fold(0, |slot, &argument| frame.set_value(slot, argument));
    finish_call(thread, entry)?;
    Ok(match method.result.map_or(Value::Void, |kind| entry.value(0, kind)) {
        Value::Object(Some(in_stack)) => thread.handle(in_stack.raw()).into(),
        result => result,
    })
}

/// Pushes an entry record and a frame of `method`, which must get its arguments before the next safepoint.
#[inline]
pub(crate) fn push_call(thread: &mut Thread, method: &'static Method) -> Java<(FramePointer, FramePointer)> {
    thread.record().stack.push_call(&thread.bounds.vm, method).ok_or_else(|| thread.throw_stack_overflow())
}

/// Runs the frames above `entry` to their end, and pops the record. The result is then in its slot 0.
#[inline]
pub(crate) fn finish_call(thread: &mut Thread, entry: FramePointer) -> Java<()> {
    loop {
        let Position { pc, frame } = thread.record().stack.top();
        if frame == entry {
            break;
        }
        pc.handler()(pc, frame, thread);
    }
    thread.record().stack.pop_entry(entry);
    thread.pending().map_or(Ok(()), Err)
}

/// Does what [`finish_call`] would for a [plain](Method::plain_native) native method, and returns the result's bits.
#[inline(always)]
pub(crate) fn finish_native_call(
    thread: &mut Thread,
    entry: FramePointer,
    frame: FramePointer,
    function: NativeFn,
) -> Java<u64> {
    let result = thread.scope(|thread| {
        thread.check_faults()?;
        function(thread, Arguments::new(frame)).map(Value::to_bits)
    });
    thread.record().stack.pop_entry(entry);
    result
}

/// Moves the saved position to the handler of the pending exception, or else to the innermost entry record.
pub(crate) fn catch_pending(thread: &mut Thread, throw: Throw) {
    let position = unwind::unwind(thread, throw);
    thread.record().stack.save(position);
}
