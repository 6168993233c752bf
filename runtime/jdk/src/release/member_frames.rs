//! The batches of a `StackWalker` up to JDK 21, which hold classes, or frames that each have a `MemberName`.

use tenure_vm::{Exception, Frame, Handle, Java, KnownField, MemberTarget, NativeTable, Thread, natives};

use crate::natives::ObjectField;
use crate::natives::invoke::member_name;
use crate::natives::stack_walker::{self, CLASSES_ONLY, SHOW_HIDDEN};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "fetchStackFrames" "(JJII[Ljava/lang/Object;)I" => fetch,
    }
};

const FOR_CALLER_CLASS: i64 = 0x4;
static MEMBER: ObjectField = KnownField::new("java/lang/StackFrameInfo", "memberName");
static BCI: KnownField<i32> = KnownField::new("java/lang/StackFrameInfo", "bci");

/// `callStackWalk`.
pub(super) fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Java<Option<Handle>> {
    stack_walker::walk(thread, walker, mode, skip, |thread, anchor| {
        Ok([count, start, fetch(thread, walker, mode, anchor, count, start, buffer)?])
    })
}

/// Puts up to `count` more frames in `buffer` from `start` on, and returns where they end.
fn fetch(thread: &mut Thread, _: Handle, mode: i64, anchor: i64, count: i32, start: i32, buffer: Handle) -> Java<i32> {
    let (mut end, limit) = (start as usize, thread.array_length(buffer).min(start as usize + count as usize));
    let shows_hidden = mode & (SHOW_HIDDEN | FOR_CALLER_CLASS) == SHOW_HIDDEN;
    while end < limit {
        let Some(Frame { method, bci }) = stack_walker::next_shown(thread, anchor, shows_hidden) else { break };
        if mode & FOR_CALLER_CLASS != 0 && end == start as usize && method.is_caller_sensitive() {
            let message = format!("StackWalker::getCallerClass called from @CallerSensitive '{method}' method");
            return Err(thread.throw(Exception::UnsupportedOperation, message));
        }
        if mode & CLASSES_ONLY != 0 {
            thread.set_element(buffer, end, Some(thread.mirror(method.class())));
        } else {
            let info = thread.element(buffer, end).ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
            let member = thread.get(info, &MEMBER).ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
            member_name::fill_direct(thread, member, method);
            thread.set(info, &BCI, bci.unwrap_or(0).into());
        }
        end += 1;
    }
    Ok(end as i32)
}

/// The frame that a `StackFrameInfo` stands for.
pub(super) fn frame_behind(thread: &mut Thread, info: Handle) -> Java<Frame> {
    match thread.get(info, &MEMBER).and_then(|member| thread.member_target(member)) {
        Some(MemberTarget::Method(method)) => Ok(Frame { method, bci: Some(thread.get(info, &BCI) as u16) }),
        _ => Err(thread.throw(Exception::Internal, "the stack frame has not been filled")),
    }
}
