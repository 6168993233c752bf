//! `java.lang.StackWalker`, which fetches a thread's own frames in batches.
//!
//! A walk lasts for one call of `callStackWalk` and sees the frames beneath that call, which cannot change meanwhile.
//! The stack can only be read from the top, so a walk reads ahead, twice as far each time: a short walk of a deep stack
//! is cheap, and a full one takes linear time. How a frame is written into a batch depends on the release.

use std::cell::RefCell;

use tenure_vm::{Exception, Frame, Handle, Java, KnownMethod, NativeTable, Thread, natives};

use super::always;

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/StackStreamFactory" {
        "checkStackWalkModes" "()Z" => always::<true>,
    }
};

const WALKER: &str = "java/lang/StackStreamFactory$AbstractStackWalker";

// The bits of a walk's mode.
pub(crate) const CLASSES_ONLY: i64 = 0x2;
pub(crate) const SHOW_HIDDEN: i64 = 0x20;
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

/// The next frame of a walk, which passes over hidden ones unless it `shows_hidden`.
pub(crate) fn next_shown(thread: &Thread, anchor: i64, shows_hidden: bool) -> Option<Frame> {
    std::iter::from_fn(|| next_frame(thread, anchor)).find(|frame| shows_hidden || !frame.method.is_hidden())
}

/// Begins a walk, and has `walker` consume it. `first_batch` gets the walk's anchor, and says what `doStackWalk` is to be
/// told of the batch: a size, where the batch starts, and where it ends.
pub(crate) fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i64,
    skip: i32,
    first_batch: impl FnOnce(&mut Thread, i64) -> Java<[i32; 3]>,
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
    let result = first_batch(thread, anchor).and_then(|[size, start, end]| {
        thread.invoke(&CONSUME, &[walker.into(), anchor.into(), skip.into(), size.into(), start.into(), end.into()])
    });
    WALKS.with_borrow_mut(Vec::pop);
    Ok(result?.object())
}
