//! The report that a fatal signal or a panic leaves, in `hs_err_pid<pid>.log`.
//!
//! The process is damaged, so any step may fault or hang. Each section is written as soon as it is made, the most
//! useful first. A fault enters [`report`] again, which goes on with the next section. An alarm ends a report that hangs.

mod sections;
mod signals;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use nix::unistd::{Pid, gettid};

use self::sections::THREAD;
use self::signals::Fault;
use crate::identity::{self, expand};
use crate::options::options;
use crate::temporary::TEMPORARY;
use crate::text::Plain;
use crate::{attach, counters, log, process_state, shell};

/// The thread that crashed first, which writes the report and ends the process.
static FIRST: OnceLock<Pid> = OnceLock::new();

/// What has gone wrong.
struct Crash {
    thread: Pid,
    headline: String,
    fault: Option<Fault>,
}

/// Reports each fatal signal and panic from now on. A handler that is installed later should pass on what is not its own.
pub(crate) fn install() {
    signals::install();
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        report(None, || format!("Internal Error ({place}): {}", Plain(panic.payload_as_str().unwrap_or("a panic"))))
    }));
}

/// Ends the process with a report.
pub(crate) fn fatal(cause: &str) -> ! {
    report(None, || format!("fatal error: {cause}"))
}

/// Never returns if another thread has crashed, so that neither its report nor its exit code is lost.
pub(crate) fn yield_to_report() {
    while FIRST.get().is_some_and(|&first| first != gettid()) {
        nix::unistd::pause();
    }
}

fn report(fault: Option<Fault>, headline: impl FnOnce() -> String) -> ! {
    static CRASH: OnceLock<(Crash, Option<(File, PathBuf)>)> = OnceLock::new();
    /// Only the first thread uses it.
    static STEPS: AtomicUsize = AtomicUsize::new(0);
    FIRST.get_or_init(gettid);
    yield_to_report();
    let is_nested = STEPS.fetch_max(1, Relaxed) != 0;
    if !is_nested {
        signals::start_watchdog();
        CRASH.get_or_init(|| (Crash { thread: gettid(), headline: headline(), fault }, create_file()));
    }
    let Some((crash, file)) = CRASH.get() else { signals::die() };
    // With no file, the whole report goes to standard output.
    let write = |text: &str| match file {
        Some((file, _)) => _ = (&*file).write_all(text.as_bytes()),
        None => print(text),
    };
    if is_nested {
        write("[error occurred during error reporting]\n\n");
    }
    loop {
        let step = STEPS.fetch_add(1, Relaxed) - 1;
        let (of_thread, of_process) = (step.wrapping_sub(2), step.wrapping_sub(2 + THREAD.len()));
        match (step, THREAD.get(of_thread), process_state::SECTIONS.get(of_process)) {
            (0, ..) => {
                let head = crash.head();
                write(&format!("{head}\n"));
                file.iter().for_each(|(_, path)| {
                    print(&format!(
                        "{head}# An error report file with more information is saved as:\n# {}\n#\n",
                        path.display()
                    ));
                });
            }
            (1, ..) => {
                counters::remove();
                attach::remove();
            }
            (_, Some((title, section)), _) => {
                write(&format!("{title}:\n"));
                section(crash, &write);
                write("\n");
            }
            (_, _, Some((title, section))) => {
                write(&format!("{title}:\n"));
                write(&(section() + "\n"));
            }
            _ if of_process == process_state::SECTIONS.len() => {
                write("END.\n");
                log::flush();
                signals::stop_watchdog();
                shell::run("OnError", &options().on_error);
            }
            _ => signals::die(),
        }
    }
}

/// Writes to standard output past its lock, which this thread may hold.
fn print(text: &str) {
    let mut rest = text.as_bytes();
    while let Ok(count @ 1..) = nix::unistd::write(std::io::stdout(), rest) {
        rest = &rest[count..];
    }
}

/// The file of `-XX:ErrorFile`, or else a new one in the working or the temporary folder.
fn create_file() -> Option<(File, PathBuf)> {
    let name = format!("hs_err_pid{}.log", std::process::id());
    let open = |path: PathBuf, is_chosen: bool| {
        let mut how = File::options();
        how.write(true).mode(0o600).create(true).truncate(true).create_new(!is_chosen);
        Some((how.open(&path).ok()?, std::path::absolute(&path).unwrap_or(path)))
    };
    open(expand(options().error_file.as_os_str(), false).into(), true)
        .or_else(|| open(name.clone().into(), false))
        .or_else(|| open(Path::new(TEMPORARY).join(&name), false))
}

impl Crash {
    fn head(&self) -> String {
        let frame = self
            .fault
            .as_ref()
            .map(|fault| format!("# Problematic frame:\n# {}\n#\n", signals::describe_code(fault.pc)));
        format!(
            "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n#  {}, pid={}, tid={}\n#\n\
             # JRE version: {}\n# Java VM: {}\n{}",
            self.headline,
            std::process::id(),
            self.thread,
            identity::jdk_version(),
            identity::banner(),
            frame.unwrap_or_else(|| "#\n".into())
        )
    }
}
