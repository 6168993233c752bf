//! The interpreter.
//!
//! At its first call a method is [translated](translate) into [ops](op) that name frame slots directly, so most loads
//! and stores of locals and constants cost nothing. An op that names a constant starts out [unresolved](quicken), and
//! rewrites itself when it first runs. Each [handler](handlers) ends by jumping to the next op's.
//!
//! A Java call pushes a frame on the [VM stack](stack) and does not recurse in Rust. Whatever can reach a safepoint or
//! throw goes through [`slow_path`](unwind::slow_path), which first saves the thread's position, and then returns to the
//! loop in [`run`].
//!
//! Invariant I1: whenever a thread is not running, its saved position is its innermost frame, and each frame is at an
//! op whose [`Stop`](translation::Stop) gives the bytecode index and exactly the slots that hold references.

mod handlers;
mod monitors;
mod op;
mod quicken;
mod roots;
mod stack;
mod translate;
mod translation;
mod unwind;

pub(crate) use self::handlers::entries::{first_call_stub, polymorphic_stub};
pub(crate) use self::op::Op;
pub(crate) use self::stack::{FramePointer, Position, VmStack};
pub(crate) use self::translation::Translation;
use crate::{Java, Method, Thread, Value};

/// Runs `method` to its end. The caller has checked the kinds of the arguments.
pub(crate) fn run(thread: &mut Thread, method: &'static Method, arguments: &[Value]) -> Java<Value> {
    let Some(entry) = thread.record().stack.push_entry(&thread.bounds.vm, method, arguments) else {
        return Err(thread.throw_stack_overflow());
    };
    loop {
        let Position { pc, frame } = thread.record().stack.top();
        if frame == entry {
            break;
        }
        pc.handler()(pc, frame, thread);
    }
    thread.record().stack.pop_entry(entry);
    if let Some(throw) = thread.pending() {
        return Err(throw);
    }
    Ok(match method.result.map_or(Value::Void, |kind| entry.value(0, kind)) {
        Value::Object(Some(in_stack)) => thread.handle(in_stack.raw()).into(),
        result => result,
    })
}
