//! What a crash report says of the thread that has crashed.

use tenure_vm::{Thread, vm};

use super::Crash;
use crate::text::Plain;
use crate::threads;

const MOST_FRAMES: usize = 200;

/// Writes a section piece by piece, so that a fault loses only the rest.
type ThreadSection = fn(&Crash, &dyn Fn(&str));

/// The sections about the thread that has crashed, with their titles.
pub(super) const THREAD: [(&str, ThreadSection); 5] = [
    ("Current thread", current_thread),
    ("Java frames", java_frames),
    ("Native frames", native_frames),
    ("Signal and registers", registers),
    ("Java threads", java_threads),
];

fn this_thread() -> Option<&'static Thread> {
    // SAFETY: the pointer is null or this thread's own, and the code that was using it never runs again. What is read
    // through it may be stale, and the report survives the faults that follow from that.
    unsafe { Thread::current().as_ref() }
}

fn current_thread(crash: &Crash, write: &dyn Fn(&str)) {
    match this_thread().filter(|thread| thread.object().is_some()) {
        Some(thread) => write(&format!("JavaThread \"{}\" [id={}]\n", Plain(thread.name()), crash.thread)),
        None => write(&format!("Not a Java thread [id={}]\n", crash.thread)),
    }
}

fn java_frames(_: &Crash, write: &dyn Fn(&str)) {
    for (index, frame) in this_thread().into_iter().flat_map(Thread::frames).enumerate() {
        if index == MOST_FRAMES {
            return write("...<more frames>...\n");
        }
        write(&format!("\tat {}\n", threads::describe_frame(frame)));
    }
}

/// Symbols come from the executable's own table, which `dladdr` does not read.
fn native_frames(_: &Crash, write: &dyn Fn(&str)) {
    let trace = format!("{:#}", std::backtrace::Backtrace::force_capture());
    let lines: Vec<_> = trace.lines().collect();
    // The report's own frames are of no interest.
    let start = lines.iter().rposition(|line| line.contains("tenure_inspect::crash::")).map_or(0, |last| last + 1);
    for line in lines[start..].iter().skip_while(|line| line.trim_start().starts_with("at ")).take(2 * MOST_FRAMES) {
        let address = line
            .strip_suffix(" - <unknown>")
            .and_then(|line| usize::from_str_radix(line.rsplit_once("0x")?.1, 16).ok());
        let place = address.map(super::signals::describe_code).unwrap_or_default();
        write(&format!("{}{place}\n", if address.is_some() { line.trim_end_matches("<unknown>") } else { line }));
    }
}

fn registers(crash: &Crash, write: &dyn Fn(&str)) {
    let Some(fault) = &crash.fault else { return write("None\n") };
    let source = if fault.code > 0 {
        format!("si_addr: {:#018x}", fault.source)
    } else {
        format!("sent by process {}", fault.source)
    };
    write(&format!("siginfo: si_signo: {}, si_code: {}, {source}\n", fault.signal, fault.code));
    for row in fault.registers.chunks(4) {
        write(
            &(row.iter().map(|(name, value)| format!("{name:3}={value:#018x}")).collect::<Vec<_>>().join(", ") + "\n"),
        );
    }
}

fn java_threads(_: &Crash, write: &dyn Fn(&str)) {
    for record in vm().threads() {
        // Only an attached thread can read a name.
        let name = this_thread().map(|viewer| format!("\"{}\" ", Plain(record.name(viewer)))).unwrap_or_default();
        write(&format!(
            "{name}[id={}] {}\n",
            record.os_id().unwrap_or(0),
            threads::describe_state(record.handle().state()).1
        ));
    }
}
