//! Telling the [scheduler](crate::schedule) what comes next. `wide` is the [`Site`].

use tenure_classfile::Access;
use tenure_gc::ObjRef;

use super::moves;
use crate::Thread;
use crate::interpreter::op::{Handler, Pc, next};
use crate::interpreter::unwind::slow_path;
use crate::interpreter::{FramePointer, Subject};
use crate::schedule::{Event, Point, Site, scheduler};

/// How many quiet points or turns of a loop make one [`Event::Tick`].
const PER_TICK: u32 = 64;

/// In the order of their numbers, as are the subjects.
const EVENTS: [Event; 10] = [
    Event::Read,
    Event::Write,
    Event::VolatileRead,
    Event::VolatileWrite,
    Event::Lock,
    Event::Call,
    Event::Initialize,
    Event::Referent,
    Event::Yield,
    Event::Tick,
];
const SUBJECTS: [Subject; 6] =
    [Subject::Nothing, Subject::Object, Subject::Field, Subject::Static, Subject::Element, Subject::Offset];

/// The handler of a point, and its operands `a` and `d`.
pub fn point(event: Event, subject: Subject) -> (Handler, [u16; 2]) {
    (pass_point, [event as u16, subject as u16])
}

fn pass_point(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    let attention = &mut thread.attention;
    if pc.a == Event::Tick as u16 || attention.is_quiet && pc.a != Event::Yield as u16 {
        attention.skipped = attention.skipped.wrapping_add(1);
        return if attention.skipped.is_multiple_of(PER_TICK) {
            tick(pc, frame, thread)
        } else {
            next(pc, frame, thread)
        };
    }
    report(pc, frame, thread);
}

fn tell(thread: &mut Thread, pc: Pc, event: Event, location: u64) {
    scheduler().expect("only a scheduler has points").reach(thread, Point { event, site: Site(pc.low()), location });
}

#[inline(never)]
fn tick(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        tell(thread, pc, Event::Tick, 0);
        Ok(here.after())
    });
}

#[inline(never)]
fn report(pc: Pc, frame: FramePointer, thread: &mut Thread) {
    slow_path(pc, frame, thread, |thread, here| {
        let (mut event, subject) = (EVENTS[usize::from(pc.a)], SUBJECTS[usize::from(pc.d)]);
        let within = |part: u32| u64::from(ObjRef::encode(frame.object(pc.b))) << 32 | u64::from(part);
        let location = match subject {
            Subject::Nothing => 0,
            Subject::Object => within(u32::MAX),
            Subject::Element | Subject::Offset => within(frame.get(pc.c)),
            Subject::Field | Subject::Static => {
                let field = thread.resolve_field(frame.method().class(), pc.c)?;
                if event == Event::Read && field.access().contains(Access::FINAL) {
                    pc.rewrite(moves::nothing, pc.low());
                    return Ok(here.after());
                }
                if field.access().contains(Access::VOLATILE) {
                    event = if event == Event::Read { Event::VolatileRead } else { Event::VolatileWrite };
                }
                if event == Event::Read
                    && field.name() == "referent"
                    && field.class().is_boot_class("java/lang/ref/Reference")
                {
                    event = Event::Referent;
                }
                match subject {
                    Subject::Field => within(field.offset()),
                    _ => u64::from(field.class().raw_mirror().bits()) << 32 | u64::from(field.offset()),
                }
            }
        };
        tell(thread, pc, event, location);
        Ok(here.after())
    });
}
