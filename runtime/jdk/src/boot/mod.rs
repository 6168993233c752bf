//! The life of the VM.
//!
//! 1. The process's first thread opens `libjava`, makes the VM, and starts "main" on stacks of the size asked for.
//! 2. "main" brings the class library up, starts the signal dispatcher and runs its [`Task`]s.
//! 3. The first thread waits for every thread that is not a daemon, runs the shutdown hooks and ends the process.

mod class_library;
mod file_limit;
mod program;
mod properties;

use std::ffi::c_void;
use std::sync::Once;

use tenure_gc::PauseKind;
use tenure_threads::ThreadOptions;
use tenure_vm::schedule::scheduler;
use tenure_vm::{Host, Java, Method, NativeFn, Shortage, Thread, Vm, VmOptions, vm};

pub use self::program::{Mode, Task};
use crate::observer::{OBSERVER, Observer, observer};
use crate::process::{self, abort_boot, failure_text};
use crate::settings::SETTINGS;
use crate::{Settings, binding, clocks, jni, library, signals, start_service};

static BOOTED: Once = Once::new();

struct Jdk;

impl Host for Jdk {
    fn bind_native(&self, thread: &mut Thread, method: &'static Method) -> Java<NativeFn> {
        binding::bind(thread, method)
    }

    fn jni_functions(&self) -> *const c_void {
        jni::table()
    }

    fn out_of_memory(&self, thread: &mut Thread, shortage: Shortage) {
        observer().out_of_memory(thread, shortage);
    }

    fn uncaught(&self, thread: &mut Thread, exception: tenure_vm::Handle) {
        observer().uncaught(thread, exception);
    }

    fn abort_boot(&self, shortage: Shortage) -> ! {
        abort_boot(format_args!("java.lang.OutOfMemoryError: {}", shortage.message()))
    }
}

/// Makes the process's VM, runs `tasks` until one fails, and ends the process as `java` does.
pub fn launch(options: VmOptions, mut settings: Settings, tasks: Vec<Task>, observer: &'static dyn Observer) -> ! {
    clocks::start();
    OBSERVER.get_or_init(|| observer);
    settings.properties = properties::complete(&settings.jdk, options.compiler.is_some(), settings.properties);
    let settings = SETTINGS.get_or_init(|| settings);
    file_limit::prepare().unwrap_or_else(|cause| abort_boot(cause));
    library::open_libjava(&settings.jdk.home).unwrap_or_else(|cause| abort_boot(cause));
    let signals = signals::prepare().unwrap_or_else(|cause| abort_boot(format_args!("cannot make a pipe: {cause}")));
    let main_thread = ThreadOptions { stack_size: options.stack_size, daemon: false };
    let vm = Vm::create(options, &Jdk).unwrap_or_else(|cause| abort_boot(cause));
    vm.heap().add_listener(|pause| {
        if pause.kind == PauseKind::Full {
            clocks::note_full_collection();
        }
    });

    observer.vm_created();
    crate::mapped_files::catch_faults();

    let main = vm.spawn(main_thread, move |thread| {
        let started = thread.scope(|thread| match class_library::start_class_library(thread)? {
            // A signal could come at any step, so no schedule could be repeated.
            true if scheduler().is_some_and(|scheduler| scheduler.takes_turns()) => Ok(()),
            true => start_service(thread, "Signal Dispatcher", |thread| signals::dispatch(thread, signals)),
            false => process::halt(1),
        });
        started.unwrap_or_else(|throw| abort_boot(failure_text(thread, throw)));
        BOOTED.call_once(|| ());
        tasks.iter().all(|task| thread.scope(|thread| task.run(thread)))
    });
    let succeeded =
        main.unwrap_or_else(|cause| abort_boot(format_args!("cannot start the main thread: {cause}"))).join();
    vm.thread_group().wait_for_non_daemons();
    conclude(i32::from(!succeeded))
}

/// Runs the shutdown hooks on the calling thread, which is not attached, and ends the process.
pub fn conclude(code: i32) -> ! {
    match vm().attach(false) {
        Ok(mut thread) => {
            // Without room in the heap for a thread, the hooks could not run anyway.
            let _ = class_library::shut_down(&mut thread);
            thread.blocking(|| process::halt(code))
        }
        Err(cause) => {
            process::complain(format_args!("tenure: cannot run the shutdown hooks: {cause}\n"));
            process::halt(code)
        }
    }
}

/// Whether the class library is up, so that any thread may run Java code.
pub fn has_booted() -> bool {
    BOOTED.is_completed()
}
