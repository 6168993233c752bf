//! Putting a failure into words, inside the process that has it.

use std::fmt::Write;
use std::time::Duration;

use tenure_inspect::Plain;
use tenure_threads::ThreadState;
use tenure_vm::{Detail, Frame, Handle, Java, KnownMethod, Snapshot, Thread, ThreadSnapshot};

use crate::outcome::{Failure, Kind};

const MOST_THREADS: usize = 12;
const MOST_FRAMES: usize = 10;

pub(crate) fn is_of_program(frame: &Frame) -> bool {
    frame.method.class().is_of_program() && !frame.method.is_hidden()
}

pub(crate) fn is_daemon(thread: &Thread, object: Handle) -> bool {
    thread.attributes_of(object).daemon
}

/// Whether these are the frames of one of the JDK's threads that is waiting for a collection to give it work. No other
/// thread is waiting for its timeout.
pub(crate) fn awaits_references(frames: impl Iterator<Item = Frame>) -> bool {
    let mut is_waiting = false;
    for frame in frames {
        if is_of_program(&frame) {
            return false;
        }
        let (class, name) = (frame.method.class(), frame.method.name());
        is_waiting |= class.name().starts_with("java/lang/ref/") && (name == "remove" || name.starts_with("waitFor"));
    }
    is_waiting
}

/// Whether the thread is one that the JDK runs for itself.
pub(crate) fn is_background(thread: &Thread, object: Handle) -> bool {
    let class = thread.class_of(object);
    class.is_boot_class("jdk/internal/misc/InnocuousThread")
        || class.loader().is_boot() && class.name().starts_with("java/lang/ref/")
}

/// Whether an uncaught exception fails the run. `ThreadDeath` is a thread's way to end quietly.
pub(crate) fn is_failure(thread: &Thread, exception: Handle) -> bool {
    !thread.class_of(exception).extends_boot_class("java/lang/ThreadDeath")
}

pub(crate) fn uncaught(thread: &mut Thread, exception: Handle) -> Failure {
    let class = thread.class_of(exception);
    let frames = thread.backtrace(exception).frames;
    let place = frames.iter().find(|frame| is_of_program(frame)).map(Frame::to_string).unwrap_or_default();
    let details = stack_trace(thread, exception).unwrap_or_else(|throw| {
        thread.discard(throw);
        let lines: String = frames.iter().map(|frame| format!("\tat {frame}\n")).collect();
        format!("{}\n{lines}", thread.exception_text(exception))
    });
    let title = format!("an uncaught {class} in thread \"{}\"", thread.name());
    Failure { kind: Kind::Exception, identity: format!("{class} {place}"), title, details }
}

fn stack_trace(thread: &mut Thread, exception: Handle) -> Java<String> {
    static NEW_BUFFER: KnownMethod = KnownMethod::new("java/io/StringWriter", "<init>", "()V");
    static NEW_PRINTER: KnownMethod = KnownMethod::new("java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V");
    static PRINT: KnownMethod = KnownMethod::new("java/lang/Throwable", "printStackTrace", "(Ljava/io/PrintWriter;)V");
    static TEXT: KnownMethod = KnownMethod::new("java/io/StringWriter", "toString", "()Ljava/lang/String;");
    let buffer = thread.construct(&NEW_BUFFER, &[])?;
    let printer = thread.construct(&NEW_PRINTER, &[buffer.into()])?;
    thread.invoke(&PRINT, &[exception.into(), printer.into()])?;
    let text = thread.invoke(&TEXT, &[buffer.into()])?.object();
    Ok(text.map(|text| thread.string_text(text)).unwrap_or_default())
}

pub(crate) fn snapshot(thread: &mut Thread) -> Snapshot {
    thread.snapshot(Detail { frames: 64, ..Detail::default() }, |_| true)
}

/// A deadlock that nothing can break, whatever the other threads do: a cycle of waits with no timeout, none of which
/// an interrupt ends.
pub(crate) fn lock_cycle(thread: &mut Thread) -> Option<Failure> {
    let is_lock = |frame: &Frame| {
        let class = frame.method.class();
        frame.method.name() == "lock"
            && class.loader().is_boot()
            && class.name().starts_with("java/util/concurrent/locks/")
    };
    let is_bound = |waiter: &ThreadSnapshot| match waiter.state {
        ThreadState::Parked => waiter.frames.iter().take(6).any(is_lock),
        state => state == ThreadState::Blocked || waiter.awaited_class.is_some(),
    };
    let has_cycle = thread.scope(|thread| {
        let snapshot = snapshot(thread);
        !snapshot.cycles_by(|waiter| snapshot.blocker_of(waiter).filter(|_| is_bound(waiter))).is_empty()
    });
    has_cycle.then(|| deadlock(thread))
}

pub(crate) fn deadlock(thread: &mut Thread) -> Failure {
    Failure { details: threads(thread), ..Failure::new(Kind::Deadlock, "a deadlock") }
}

pub(crate) fn timeout(thread: &mut Thread, patience: Duration) -> Failure {
    let advice = "Look for a loop that waits for something that never comes, or for a field that is not volatile.\n\
                  If the program only needs longer, raise --patience.";
    lock_cycle(thread)
        .unwrap_or_else(|| Failure { details: format!("{}{advice}\n", threads(thread)), ..overdue(patience) })
}

pub(crate) fn overdue(patience: Duration) -> Failure {
    Failure::new(Kind::Timeout, format!("the program had not ended after {} s", patience.as_secs_f64()))
}

/// Why threads are stuck, and where each of the program's is.
fn threads(thread: &mut Thread) -> String {
    let (mut text, snapshot) = (tenure_inspect::explain_hangs(thread), snapshot(thread));
    let in_program = |it: &ThreadSnapshot| it.frames.iter().any(is_of_program);
    let mut shown =
        Vec::from_iter(snapshot.threads.iter().filter(|it| in_program(it) || !is_daemon(thread, it.object)));
    shown.sort_by_key(|it| !in_program(it));
    if !shown.is_empty() && !shown.iter().any(|it| in_program(it)) {
        text +=
            "The program's own code has ended, but threads that are not daemons remain. Was a pool not shut down?\n";
    }
    for it in shown.iter().take(MOST_THREADS) {
        let state = match it.state {
            _ if it.awaited_class.is_some() => "waits for a class to be initialised",
            ThreadState::Running if it.in_native_code => "is in native code",
            ThreadState::Running => "is running",
            ThreadState::Blocked => "waits for a monitor",
            ThreadState::Waiting | ThreadState::TimedWaiting => "waits to be notified",
            ThreadState::Parked | ThreadState::TimedParked => "is parked",
            ThreadState::Sleeping => "sleeps",
        };
        let _ = writeln!(text, "\"{}\" {state}", Plain(it.record.name(thread)));
        let frames = Vec::from_iter(it.frames.iter().filter(|frame| !frame.method.is_hidden()));
        // The last of the JDK's frames above the program's says what the program asked for.
        let first = frames.iter().position(|frame| is_of_program(frame)).unwrap_or(0).saturating_sub(1);
        frames[first..].iter().take(MOST_FRAMES).for_each(|frame| _ = writeln!(text, "\tat {frame}"));
    }
    if shown.len() > MOST_THREADS {
        let _ = writeln!(text, "and {} more threads", shown.len() - MOST_THREADS);
    }
    text
}
