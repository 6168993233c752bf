//! Leaving the fast path, and finding the handler of an exception.

use super::op::Pc;
use super::{FramePointer, Position};
use crate::{Handle, Java, Thread, Throw};

/// Runs `work`, which may reach a safepoint, with the thread stopped at this op. The interpreter's loop then goes on
/// from the position that `work` returns, or from the handler of what it throws.
#[inline(always)]
pub(super) fn slow_path(
    pc: Pc,
    frame: FramePointer,
    thread: &mut Thread,
    work: impl FnOnce(&mut Thread, Position) -> Java<Position>,
) {
    let here = Position { pc, frame };
    thread.record().stack.save(here);
    let resume = thread.scope(|thread| work(thread, here)).unwrap_or_else(|throw| unwind(thread, throw));
    thread.record().stack.save(resume);
}

/// Drops the innermost frame, which has not begun to run, so that what is thrown next comes from its caller.
pub(super) fn abandon_frame(thread: &mut Thread, frame: FramePointer) {
    thread.record().stack.save(frame.caller());
}

/// Pops frames until one has a handler for the pending exception, or Rust is next, with the exception still pending.
#[cold]
#[inline(never)]
pub(super) fn unwind(thread: &mut Thread, throw: Throw) -> Position {
    thread.scope(|thread| {
        let mut exception = thread.catch(throw);
        // A loop can be made of nothing but handlers.
        thread.mutator_mut().poll();
        loop {
            let position = thread.record().stack.top();
            if position.is_entry() {
                let _ = thread.throw_object(exception);
                return position;
            }
            match search_frame(thread, position, &mut exception) {
                Some(handler) => return handler,
                None => thread.record().stack.save(position.frame.caller()),
            }
        }
    })
}

/// Enters the frame's handler for `exception`, or else releases the frame's monitor. An error on the way takes the
/// exception's place.
fn search_frame(thread: &mut Thread, Position { pc, frame }: Position, exception: &mut Handle) -> Option<Position> {
    let method = frame.method();
    let translation = method.translation.get()?;
    let index = translation.index_of(pc)?;
    pc.profile.note_thrown();
    for catch in translation.catches_at(translation.stops[index]) {
        let caught = match catch.class_index {
            0 => Ok(true),
            index => thread
                .resolve_class(method.class(), index)
                .map(|class| thread.class_of(*exception).is_subclass_of(class)),
        };
        match caught {
            Ok(true) => {
                frame.set_value(translation.stack_base, (*exception).into());
                return Some(Position { pc: translation.pc(catch.op), frame });
            }
            Ok(false) => {}
            Err(throw) => *exception = thread.catch(throw),
        }
    }
    let lock = translation.lock.filter(|lock| index >= lock.from_op)?;
    if let Err(throw) = thread.unlock(Handle::in_slot(frame.root(lock.slot))?) {
        *exception = thread.catch(throw);
    }
    None
}
