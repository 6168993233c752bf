//! `tenure step`: records a program one bytecode at a time, as text or for a page.
//!
//! The interpreter shows each frame before an instruction runs, and the [`Recorder`] reads it. What an instruction has done,
//! such as resolving a constant or making an object, is therefore found at the step after it.
//!
//! Invariant: a thread waits for the recording's lock, and for the output, only while pauses can go on without it.

mod disassemble;
mod methods;
mod objects;
mod page;
mod recorder;
mod sources;
mod transcript;

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use tenure_vm::stepping::{SteppedFrame, Stepper};
use tenure_vm::{Class, Method, Thread};

use self::page::Steps;
use self::recorder::Recorder;
use self::transcript::Transcript;
use crate::page::Output;
use crate::text::{Count, Plain};

static SESSION: OnceLock<Session> = OnceLock::new();

/// What `tenure step` is to record, and where to.
#[derive(Clone, Debug)]
pub struct StepOptions {
    /// The class and the name of the only method to record, with what it calls.
    pub method: Option<(String, String)>,
    /// The number of steps at which recording stops.
    pub limit: usize,
    /// Folders to search for sources, before the usual ones.
    pub sources: Vec<PathBuf>,
    /// The page or JSON to write. Without one, text goes to standard output.
    pub file: Option<PathBuf>,
}

impl StepOptions {
    /// The highest `limit`. A page holds every step.
    pub const MOST_STEPS: usize = 100_000;
}

impl Default for StepOptions {
    fn default() -> Self {
        Self { method: None, limit: 2000, sources: Vec::new(), file: None }
    }
}

/// Opens the file, if there is one, and has [`stepper`] record.
pub fn step_with(options: StepOptions) -> Result<(), String> {
    let sink = match &options.file {
        Some(path) => Sink::Page(Output::create(path)?, Steps::default()),
        None => Sink::Text(Transcript::default()),
    };
    let recording = Mutex::new(Some(Recording { recorder: Recorder::new(options.sources.clone()), sink }));
    SESSION.get_or_init(|| Session { options, recording, is_over: AtomicBool::new(false) });
    Ok(())
}

/// The VM's stepper, after [`step_with`].
pub fn stepper() -> Option<&'static dyn Stepper> {
    SESSION.get().map(|session| session as _)
}

/// Ends the recording, if its limit has not. A thread that is stuck in writing the text does not hold up the exit.
pub(crate) fn finish() {
    let Some(session) = SESSION.get() else { return };
    if let Some(recording) = session.recording.try_lock_for(Duration::from_secs(10)).and_then(|mut it| it.take()) {
        recording.end(&session.options);
    }
}

struct Session {
    options: StepOptions,
    /// There is none once it has ended.
    recording: Mutex<Option<Recording>>,
    /// Says the same without the lock. Relaxed: a thread that sees it late only asks again.
    is_over: AtomicBool,
}

struct Recording {
    recorder: Recorder,
    sink: Sink,
}

enum Sink {
    Text(Transcript),
    Page(Output, Steps),
}

/// Whether the user wrote `class`. The JDK generates hidden classes, accessors and proxies in users' loaders too.
fn is_users(class: &Class) -> bool {
    class.is_of_program() && !class.is_hidden() && !class.name().starts_with("jdk/")
}

impl Session {
    /// Whether `--method` names `class`, with or without its package. A dot may stand for the `$` of a nested class.
    fn names_class(&self, class: &Class) -> bool {
        let Some((wanted, _)) = &self.options.method else { return false };
        let name = class.to_string();
        let Some((package, rest)) = name.split_at_checked(name.len().saturating_sub(wanted.len())) else {
            return false;
        };
        (package.is_empty() || package.ends_with('.')) && rest.replace('$', ".") == wanted.replace('$', ".")
    }

    fn names(&self, method: &Method) -> bool {
        self.options.method.as_ref().is_some_and(|(_, name)| method.name() == name.as_str())
            && self.names_class(method.class())
    }

    /// Whether the thread, which is in `method`, is inside the method that `--method` names.
    fn is_inside_named(&self, thread: &Thread, method: &Method) -> bool {
        thread_local!(static WAS_INSIDE: Cell<bool> = const { Cell::new(false) });
        if !WAS_INSIDE.get() && !self.names(method) {
            return false;
        }
        // The JDK uses its own methods all the time, so one of those counts only if the user's code has called it.
        let mut callers = thread.frames().map(|frame| frame.method).filter(|method| !method.is_hidden());
        let mut callee_is_named = false;
        let is_inside = callers.any(|method| {
            let callee_is_named = std::mem::replace(&mut callee_is_named, self.names(method));
            (callee_is_named || self.names(method)) && is_users(method.class())
        });
        WAS_INSIDE.set(is_inside);
        is_inside
    }
}

impl Stepper for Session {
    fn follows(&self, method: &Method) -> bool {
        is_users(method.class()) || self.names_class(method.class())
    }

    fn step(&self, thread: &mut Thread, frame: &SteppedFrame) -> bool {
        if self.options.method.is_some() && !self.is_inside_named(thread, frame.frame().method) {
            return !self.is_over.load(Relaxed);
        }
        let mut guard = thread.blocking(|| self.recording.lock());
        let Some(step) = guard.as_mut().map(|recording| recording.recorder.read(thread, frame)) else { return false };
        thread.blocking(move || {
            let recording = guard.as_mut().expect("the lock has been held");
            let is_read = match &mut recording.sink {
                Sink::Text(transcript) => transcript.print(&step, recording.recorder.methods()).is_ok(),
                Sink::Page(_, steps) => {
                    steps.push(step);
                    true
                }
            };
            let is_over = !is_read || recording.recorder.steps() == self.options.limit;
            self.is_over.store(is_over, Relaxed);
            if let Some(recording) = guard.take_if(|_| is_over).filter(|_| is_read) {
                recording.end(&self.options);
            }
            !is_over
        })
    }
}

impl Recording {
    fn end(self, options: &StepOptions) {
        let count = self.recorder.steps();
        let ending = match (count, &options.method) {
            (0, Some((class, name))) => {
                format!("The program never called {}.{}, so there are no steps.", Plain(class), Plain(name))
            }
            (0, None) => "None of the program's own classes ran, so there are no steps.".into(),
            _ if count == options.limit => format!(
                "Recording stopped at {} steps, and the program went on. --steps sets that limit, and --method skips ahead.",
                Count(count)
            ),
            _ => format!("The program ended after {} steps.", Count(count)),
        };
        tenure_jdk::complain(format_args!("tenure: {ending}\n"));
        if let Sink::Page(output, steps) = self.sink {
            output.write_last("the steps are", &steps.into_json(self.recorder.methods(), &ending), page::page);
        }
    }
}
