//! Thread dumps: each thread's state, frames and locks, and the deadlocks among them.

use std::fmt::Write;
use std::time::SystemTime;

use foldhash::HashMap;
use tenure_threads::ThreadState;
use tenure_vm::{
    Awaited, Detail, Frame, Handle, MAX_TRACE_DEPTH, Method, Snapshot, Thread, ThreadAttributes, ThreadSnapshot,
};

use crate::text::{Plain, local, module_of, put};
use crate::{heap, identity};

/// What a dump says beyond the usual.
#[derive(Clone, Copy, Default)]
pub(crate) struct Style {
    /// The locks of `java.util.concurrent` that each thread owns.
    pub synchronizers: bool,
    /// The bytes that each thread has allocated.
    pub extended: bool,
}

/// A frame as a stack trace spells it.
pub(crate) fn describe_frame(frame: Frame) -> String {
    let (class, place) = (frame.method.class(), frame.place());
    let module = module_of(class).map(|module| module + "/").unwrap_or_default();
    Plain(format_args!("{class}.{}({module}{place})", frame.method.name())).to_string()
}

/// The word for a thread's state in its head line, and its `Thread.State` with the reason.
pub(crate) fn describe_state(state: ThreadState) -> (&'static str, &'static str) {
    match state {
        ThreadState::Running => ("runnable", "RUNNABLE"),
        ThreadState::Blocked => ("waiting for monitor entry", "BLOCKED (on object monitor)"),
        ThreadState::Waiting => ("in Object.wait()", "WAITING (on object monitor)"),
        ThreadState::TimedWaiting => ("in Object.wait()", "TIMED_WAITING (on object monitor)"),
        ThreadState::Parked => ("waiting on condition", "WAITING (parking)"),
        ThreadState::TimedParked => ("waiting on condition", "TIMED_WAITING (parking)"),
        ThreadState::Sleeping => ("waiting on condition", "TIMED_WAITING (sleeping)"),
    }
}

/// Stops the world for a snapshot, and formats that once the other threads run again.
pub(crate) fn dump(thread: &mut Thread, style: Style) -> String {
    thread.scope(|thread| {
        let allocated: HashMap<_, _> = match style.extended {
            true => thread.stop_the_world_for("ThreadDump", |_, world| world.mutators().collect()),
            false => HashMap::default(),
        };
        let detail = Detail { frames: MAX_TRACE_DEPTH, monitors: true, synchronizers: style.synchronizers };
        let snapshot = thread.snapshot(detail, |_| true);
        let mut printer =
            Printer { viewer: thread, snapshot: &snapshot, text: String::new(), frames: HashMap::default() };
        put!(
            printer.text,
            "{}\nFull thread dump {}:\n",
            local(SystemTime::now()).strftime("%F %T"),
            identity::banner()
        );
        for subject in &snapshot.threads {
            printer.head(subject, subject.record.mutator().and_then(|id| allocated.get(&id)).map(|bytes| bytes.0));
            printer.stack(subject);
            printer.text.push('\n');
            if style.synchronizers {
                printer.synchronizers(subject);
            }
        }
        printer.deadlocks();
        printer.text
    })
}

struct Printer<'a> {
    viewer: &'a Thread,
    snapshot: &'a Snapshot,
    text: String,
    /// The line of each frame that has been printed. Threads mostly share their frames.
    frames: HashMap<(*const Method, Option<u16>), String>,
}

impl Printer<'_> {
    fn name(&self, subject: &ThreadSnapshot) -> String {
        format!("\"{}\"", Plain(subject.record.name(self.viewer)))
    }

    fn head(&mut self, subject: &ThreadSnapshot, allocated: Option<usize>) {
        let (viewer, record, name) = (self.viewer, &subject.record, self.name(subject));
        let ThreadAttributes { id, priority, daemon, .. } = viewer.attributes_of(subject.object);
        let daemon = if daemon { "daemon " } else { "" };
        let os_id = record.os_id().unwrap_or(0);
        let (id, nid) = match tenure_jdk::settings().jdk.release.dumps_decimal_ids {
            true => (format!("{id} [{os_id}]"), os_id.to_string()),
            false => (id.to_string(), format!("{os_id:#x}")),
        };
        let millis = tenure_jdk::processor_time_nanos(record).unwrap_or(0) as f64 / 1e6;
        let _ = write!(self.text, "{name} #{id} {daemon}prio={priority} os_prio=0 cpu={millis:.2}ms ");
        let _ = write!(self.text, "elapsed={:.2}s ", record.age().as_secs_f64());
        allocated.inspect(|bytes| _ = write!(self.text, "allocated={}K ", bytes >> 10));
        let (activity, state) = describe_state(subject.state);
        let activity = if subject.awaited_class.is_some() { "waiting on condition" } else { activity };
        let tid = std::sync::Arc::as_ptr(record) as usize;
        // Parsers expect the address of the last Java frame here, and take zero for none.
        put!(self.text, "tid={tid:#018x} nid={nid} {activity}  [{:#018x}]\n   java.lang.Thread.State: {state}", 0);
    }

    fn kind(&self, object: Handle) -> String {
        let class = self.viewer.class_of(object);
        match class.is_boot_class("java/lang/Class") {
            true => format!("a java.lang.Class for {}", Plain(self.viewer.class_behind(object))),
            false => format!("a {}", Plain(class)),
        }
    }

    fn lock(&mut self, verb: &str, object: Handle) {
        let kind = self.kind(object);
        put!(self.text, "\t- {verb}<{:#018x}> ({kind})", object.raw().address().0);
    }

    fn stack(&mut self, subject: &ThreadSnapshot) {
        let mut monitors = subject.monitors.iter().peekable();
        for (depth, &frame) in subject.frames.iter().enumerate() {
            let line = self
                .frames
                .entry((frame.method, frame.bci))
                .or_insert_with(|| format!("\tat {}\n", describe_frame(frame)));
            self.text += line;
            if depth == 0 {
                self.awaited(subject);
            }
            while let Some(monitor) = monitors.next_if(|monitor| monitor.depth == Some(depth)) {
                self.lock("locked ", monitor.object);
            }
        }
        monitors.for_each(|monitor| self.lock("locked ", monitor.object));
    }

    fn awaited(&mut self, subject: &ThreadSnapshot) {
        match subject.awaited {
            Some(Awaited::Entry(object)) if subject.frames[0].method.class().superclass().is_none() => {
                self.lock("waiting to re-lock in wait() ", object);
            }
            Some(Awaited::Entry(object)) => self.lock("waiting to lock ", object),
            Some(Awaited::Notification(object)) => self.lock("waiting on ", object),
            Some(Awaited::Permit(object)) => self.lock("parking to wait for  ", object),
            None => {}
        }
        if let Some((class, _)) = subject.awaited_class {
            put!(self.text, "\t- waiting on the Class initialization monitor for {}", Plain(class));
        }
    }

    fn synchronizers(&mut self, subject: &ThreadSnapshot) {
        self.text += "   Locked ownable synchronizers:\n";
        subject.synchronizers.iter().for_each(|&object| self.lock("", object));
        self.text += if subject.synchronizers.is_empty() { "\t- None\n\n" } else { "\n" };
    }

    fn deadlocks(&mut self) {
        let (threads, cycles) = (&self.snapshot.threads, self.snapshot.all_deadlocks());
        for cycle in &cycles {
            put!(self.text, "\nFound one Java-level deadlock:\n{:=<29}", "");
            for (&index, &next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
                let address = |object: Handle| format!("{:#018x}", object.raw().address().0);
                let wanted = match (threads[index].awaited_class, threads[index].awaited) {
                    (Some((class, _)), _) => format!("on the Class initialization monitor for {}", Plain(class)),
                    (_, Some(Awaited::Entry(it))) => {
                        format!("to lock monitor {0} (object {0}, {1})", address(it), self.kind(it))
                    }
                    (_, Some(other)) => {
                        format!("for ownable synchronizer {}, ({})", address(other.object()), self.kind(other.object()))
                    }
                    (None, None) => unreachable!("each thread of a cycle waits for something"),
                };
                let [waiter, holder] = [index, next].map(|index| self.name(&threads[index]));
                put!(self.text, "{waiter}:\n  waiting {wanted},\n  which is held by {holder}\n");
            }
            put!(self.text, "Java stack information for the threads listed above:\n{:=<51}", "");
            for &index in cycle {
                let name = self.name(&threads[index]);
                put!(self.text, "{name}:");
                self.stack(&threads[index]);
            }
        }
        if !cycles.is_empty() {
            put!(self.text, "\nFound {} deadlock{}.\n", cycles.len(), if cycles.len() == 1 { "" } else { "s" });
        }
    }
}

/// Prints the threads and the heap's spaces on standard output.
pub(crate) fn print_dump(thread: &mut Thread) {
    let dump = format!("{}Heap\n{}\n", dump(thread, Style::default()), heap::summary());
    thread.blocking(|| tenure_jdk::print(dump));
}

/// The innermost of `frames` that is the program's own, or else the innermost.
pub(crate) fn own_frame(frames: impl Iterator<Item = Frame>) -> Option<String> {
    let (mut frames, is_own) =
        (frames.peekable(), |frame: &Frame| frame.method.class().is_of_program() && !frame.method.is_hidden());
    let innermost = frames.peek().copied();
    frames.find(is_own).or(innermost).map(describe_frame)
}
