//! What the flags ask for at the first `OutOfMemoryError`.

use std::path::PathBuf;
use std::sync::Once;

use tenure_jdk::{changed_vm_option, print};
use tenure_vm::{Shortage, Thread};

use crate::options::options;
use crate::{crash, hprof, identity, shell};

const EXIT_CODE: i32 = 3;

/// Dumps the heap, runs commands, and ends the process, as far as each is asked for.
pub(crate) fn respond(thread: &mut Thread, shortage: Shortage) {
    static FIRST: Once = Once::new();
    let options = options();
    let dumps =
        changed_vm_option("HeapDumpOnOutOfMemoryError").map_or(options.heap_dump_on_out_of_memory, |on| on == "true");
    let ends = options.exit_on_out_of_memory || options.crash_on_out_of_memory;
    if !dumps && !ends && options.on_out_of_memory.is_empty() {
        return;
    }
    let mut is_first = false;
    FIRST.call_once(|| is_first = true);
    if !is_first {
        // This thread must not end the program, in another way, before the first has.
        if ends && !thread.mutator().in_critical() {
            thread.blocking(|| {
                loop {
                    std::thread::park()
                }
            })
        }
        return;
    }
    let error = format!("java.lang.OutOfMemoryError: {}", shortage.message());
    if dumps {
        print(format_args!("{error}\n"));
        let request = hprof::Request { path: dump_path(), live: false, compression: None };
        print(request.announcement());
        print(request.run(thread).unwrap_or_else(|failure| failure.to_string()) + "\n");
    }
    thread.blocking(|| {
        if !options.on_out_of_memory.is_empty() {
            print(format_args!("#\n# {error}\n"));
            shell::run("OnOutOfMemoryError", &options.on_out_of_memory);
        }
        if options.crash_on_out_of_memory {
            print(format_args!("Aborting due to {error}\n"));
            crash::fatal(&format!("OutOfMemory encountered: {}", shortage.message()));
        }
        if options.exit_on_out_of_memory {
            print(format_args!("Terminating due to {error}\n"));
            crate::explain::errors::print_for(shortage.message());
            tenure_jdk::halt(EXIT_CODE);
        }
    });
}

fn dump_path() -> PathBuf {
    let given = changed_vm_option("HeapDumpPath").map_or_else(|| options().heap_dump_path.clone(), PathBuf::from);
    let given = PathBuf::from(identity::expand(given.as_os_str(), false));
    if given.as_os_str().is_empty() || given.is_dir() {
        given.join(format!("java_pid{}.hprof", std::process::id()))
    } else {
        given
    }
}
