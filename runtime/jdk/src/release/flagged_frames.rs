//! The batches of a `StackWalker` on JDK 25, whose frames each have flags, and a class or a `ResolvedMethodName`.

use tenure_vm::{Exception, Frame, Handle, Java, KnownClass, KnownField, NativeTable, Thread, natives};

use crate::natives::invoke::member_name::{method_flags, supply_texts};
use crate::natives::reflect::members::slot_of;
use crate::natives::stack_walker::{self, CLASSES_ONLY, SHOW_HIDDEN};
use crate::natives::{ObjectField, blank};

pub(super) const NATIVES: NativeTable = natives! {
    "java/lang/StackStreamFactory$AbstractStackWalker" {
        "callStackWalk"
            "(IILjdk/internal/vm/ContinuationScope;Ljdk/internal/vm/Continuation;II[Ljava/lang/Object;)Ljava/lang/Object;"
            => walk,
        "fetchStackFrames" "(IJIII[Ljava/lang/Object;)I" => fetch,
    }
    "java/lang/StackFrameInfo" {
        "expandStackFrameInfo" "()V" => expand,
    }
};

const CLASS_FRAME: &str = "java/lang/ClassFrameInfo";
const FRAME: &str = "java/lang/StackFrameInfo";
const RESOLVED_METHOD: &str = "java/lang/invoke/ResolvedMethodName";
static SUBJECT: ObjectField = KnownField::new(CLASS_FRAME, "classOrMemberName");
static BCI: KnownField<i32> = KnownField::new(FRAME, "bci");
static HOLDER: ObjectField = KnownField::new(RESOLVED_METHOD, "vmholder");
static SLOT: KnownField<i32> = KnownField::new(RESOLVED_METHOD, "vmSlot");

/// The field to inject for a method's position in its class.
pub(super) const FIELD: (&str, &str, &str) = (RESOLVED_METHOD, "vmSlot", "I");

#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn walk(
    thread: &mut Thread,
    walker: Handle,
    mode: i32,
    skip: i32,
    _scope: Option<Handle>,
    _continuation: Option<Handle>,
    size: i32,
    start: i32,
    buffer: Handle,
) -> Java<Option<Handle>> {
    stack_walker::walk(thread, walker, mode.into(), skip, |thread, anchor| {
        let count = fetch(thread, walker, mode, anchor, 0, size, start, buffer)?;
        Ok([count, start, start + count])
    })
}

/// Fills the frames of `buffer` from `start` up to `size`, and returns how many there were to fill them with.
#[expect(clippy::too_many_arguments, reason = "the class library's signature")]
fn fetch(
    thread: &mut Thread,
    _: Handle,
    mode: i32,
    anchor: i64,
    _last_count: i32,
    size: i32,
    start: i32,
    buffer: Handle,
) -> Java<i32> {
    let (mode, mut count) = (i64::from(mode), 0);
    for index in start as usize..thread.array_length(buffer).min(size as usize) {
        let Some(frame) = stack_walker::next_shown(thread, anchor, mode & SHOW_HIDDEN != 0) else { break };
        let info = thread.element(buffer, index).ok_or_else(|| thread.throw_bare(Exception::NullPointer))?;
        fill(thread, info, frame, mode & CLASSES_ONLY != 0)?;
        count += 1;
    }
    Ok(count)
}

fn fill(thread: &mut Thread, info: Handle, Frame { method, bci }: Frame, class_only: bool) -> Java<()> {
    static RESOLVED: KnownClass = KnownClass::new(RESOLVED_METHOD);
    static FLAGS: KnownField<i32> = KnownField::new(CLASS_FRAME, "flags");
    const HIDDEN: i32 = 1 << 22;
    const WALKERS_OWN: i32 = 0xff << 24;
    let flags = method_flags(method) | if method.is_hidden() { HIDDEN } else { 0 };
    thread.set(info, &FLAGS, thread.get(info, &FLAGS) & WALKERS_OWN | flags);
    let mut subject = thread.mirror(method.class());
    if !class_only {
        let resolved = blank(thread, &RESOLVED)?;
        thread.set(resolved, &HOLDER, Some(subject));
        thread.set(resolved, &SLOT, slot_of(method));
        thread.set(info, &BCI, bci.unwrap_or(0).into());
        subject = resolved;
    }
    thread.set(info, &SUBJECT, Some(subject));
    Ok(())
}

/// The frame that a `StackFrameInfo` stands for.
pub(super) fn frame_behind(thread: &mut Thread, info: Handle) -> Java<Frame> {
    let read = |resolved| {
        let holder = thread.class_behind(thread.get(resolved, &HOLDER)?);
        let method = holder.methods().get(thread.get(resolved, &SLOT) as usize)?;
        Some(Frame { method, bci: Some(thread.get(info, &BCI) as u16) })
    };
    let frame = thread.get(info, &SUBJECT).and_then(read);
    frame.ok_or_else(|| thread.throw(Exception::Internal, "the stack frame has not been filled"))
}

/// Supplies whichever of the method's name and type a frame lacks.
fn expand(thread: &mut Thread, info: Handle) -> Java<()> {
    static NAME: ObjectField = KnownField::new(FRAME, "name");
    static TYPE: ObjectField = KnownField::new(FRAME, "type");
    let method = frame_behind(thread, info)?.method;
    // The class library replaces the descriptor with a `MethodType` under this lock.
    thread
        .synchronized(info, |thread| supply_texts(thread, info, [(&NAME, method.name()), (&TYPE, method.descriptor())]))
}
