//! `java.lang.StackWalker`, which fetches a thread's own frames in batches.
//!
//! A walk lasts for one call of `callStackWalk` and sees the frames beneath that call, which cannot change meanwhile.
//! The stack can only be read from the top, so a walk reads ahead, twice as far each time: a short walk of a deep stack
//! is cheap, and a full one takes linear time.

use std::cell::RefCell;

use tenure_vm::{Exception, Frame, Handle, Java, KnownField, KnownMethod, MemberTarget, NativeTable, Thread, natives};

use super::invoke::member_name;
use super::{ObjectField, always};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/StackStreamFactory" {
        "checkStackWalkModes" "()Z" => always::<true>,
    }
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk" "(JIII[Ljava/lang/Object;)Ljava/lang/Object;" => walk,
        "fetchStackFrames" "(JJII[Ljava/lang/Object;)I" => fetch,
    }
};

const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";
static MEMBER: ObjectField = KnownField::new("java/lang/StackFrameInfo", "memberName");
static BCI: KnownField<i32> = KnownField::new("java/lang/StackFrameInfo", "bci");

const CLASSES_ONLY: i64 = 0x2;
const FOR_CALLER_CLASS: i64 = 0x4;
const SHOW_HIDDEN: i64 = 0x20;
const LIVE_FRAMES: i64 = 0x100;
const FIRST_READ: usize = 32;

#[derive(Default)]
struct Walk {
    /// The frames that have been read, innermost first.
    frames: Vec<Frame>,
    /// How many of them have been passed.
    next: usize,
}

thread_local! {
    /// The walks under way, outermost first. A walk's anchor is its position plus one.
    static WALKS: RefCell<Vec<Walk>> = const { RefCell::new(Vec::new()) };
}

fn next_frame(thread: &Thread, anchor: i64) -> Option<Frame> {
    WALKS.with_borrow_mut(|walks| {
        let inner_walks = walks.len().checked_sub(anchor as usize)?;
        let walk = walks.get_mut((anchor as usize).checked_sub(1)?)?;
        if walk.next == walk.frames.len() {
            let mut frames = thread.frames();
            let starts_walk =
                |frame: &Frame| frame.method.name() == "callStackWalk" && frame.method.class().is_boot_class(WALKER);
            frames.by_ref().filter(starts_walk).nth(inner_walks);
            let frames = frames.skip_while(|frame| {
                let class = frame.method.class();
                class.is_boot_class("java/lang/StackWalker") || class.extends_boot_class(WALKER)
            });
            walk.frames.extend(frames.skip(walk.next).take(walk.next.max(FIRST_READ)));
        }
        walk.frames.get(walk.next).copied().inspect(|_| walk.next += 1)
    })
}

fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    count: i32,
    start: i32,
    buffer: Handle,
) -> Java<Option<Handle>> {
    static CONSUME: KnownMethod = KnownMethod::new(WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;");
    if mode & LIVE_FRAMES != 0 {
        return Err(thread.throw(Exception::UnsupportedOperation, "tenure does not support LiveStackFrame"));
    }
    let anchor = WALKS.with_borrow_mut(|walks| {
        walks.push(Walk::default());
        walks.len() as i64
    });
    (0..skip).map_while(|_| next_frame(thread, anchor)).for_each(drop);
    let result = fetch(thread, walker, mode, anchor, count, start, buffer).and_then(|end| {
        thread.invoke(&CONSUME, &[walker.into(), anchor.into(), skip.into(), count.into(), start.into(), end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    Ok(result?.object())
}

/// Puts up to `count` more frames in `buffer` from `start` on, and returns where they end.
fn fetch(thread: &mut Thread, _: Handle, mode: i64, anchor: i64, count: i32, start: i32, buffer: Handle) -> Java<i32> {
    let (mut end, limit) = (start as usize, thread.array_length(buffer).min(start as usize + count as usize));
    while end < limit {
        let Some(Frame { method, bci }) = next_frame(thread, anchor) else { break };
        if method.is_hidden() && (mode & SHOW_HIDDEN == 0 || mode & FOR_CALLER_CLASS != 0) {
            continue;
        }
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
