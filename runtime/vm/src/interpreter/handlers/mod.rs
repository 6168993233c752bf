//! What each op does.
//!
//! A handler does the common case, and leaves anything else to a cold handler that it calls last. It keeps nothing on
//! the native stack, so that its closing call is a jump. A handler's doc gives the operands that differ from the
//! convention in [`Op`](super::Op).

pub(super) mod arithmetic;
pub(super) mod arrays;
pub(super) mod branches;
pub(super) mod calls;
pub(super) mod entries;
pub(super) mod fields;
pub(super) mod moves;
pub(super) mod objects;
pub(super) mod points;
mod storage;

use super::FramePointer;
use super::op::Pc;
use super::unwind::slow_path;
use crate::{Exception, Thread};

/// The object in a slot. For null, the enclosing handler throws.
macro_rules! non_null {
    ($pc:ident, $frame:ident, $thread:ident, $slot:expr) => {
        match $frame.object($slot) {
            Some(object) => object,
            None => return super::throw_null($pc, $frame, $thread),
        }
    };
}
use non_null;

#[cold]
#[inline(never)]
fn throw_null(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, _| Err(thread.throw_bare(Exception::NullPointer)));
}

/// Whether `frame` is past the stack's limit, or else a pause is waiting: one comparison tests for both.
#[inline(always)]
fn must_stop(frame: FramePointer, thread: &Thread) -> bool {
    // Relaxed: the poll that follows synchronises.
    frame.address() >= thread.mutator().limit_word().load(std::sync::atomic::Ordering::Relaxed)
}
