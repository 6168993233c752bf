//! The OS refuses memory, threads, file descriptors or room on the disk.

use std::collections::BTreeSet;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{CLASSES, Ended, SOURCES, assert_has, output_of};
use crate::{cases, orderly};

const WORK: &str = "-Xms4m -Xmx64m -XX:+VerifyAfterGC Work";
const NO_MEMORY: [&str; 2] = ["OutOfMemoryError", "Cannot allocate memory"];
const NO_MALLOC: &str = "memory allocation of ";

static INJECTOR: LazyLock<PathBuf> = LazyLock::new(|| {
    let (library, source) = (CLASSES.join("inject.so"), format!("{SOURCES}/programs/inject.c"));
    output_of(Command::new("cc").args(["-shared", "-fPIC", "-Wall", "-Werror", &source, "-o"]).arg(&library));
    library
});

/// Runs `line` with the calls of this kind from `first` to `last` failing.
fn inject(kind: &str, [first, last]: [usize; 2], line: &str) -> Ended {
    let variables = format!("LD_PRELOAD={} FAULT={kind} FAULT_FIRST={first} FAULT_LAST={last}", INJECTOR.display());
    Ended::run_after(&format!("export {variables}"), line)
}

/// Asserts that the work was done with its data intact, or else that one of the `causes` was named. Returns whether one was.
#[track_caller]
fn survived_or_explained(run: &Ended, case: &str, causes: &[&str]) -> bool {
    // Rust's own allocations cannot be refused with a Java error.
    if causes.contains(&NO_MALLOC) && run.stderr.contains(NO_MALLOC) {
        let has_aborted = matches!(run.status.signal(), Some(libc::SIGABRT | libc::SIGALRM));
        assert!(has_aborted || run.stdout.contains("intact\n"), "{case}: {}\n{}", run.status, run.stderr);
        return true;
    }
    let text = orderly(run, case);
    let is_explained = causes.iter().any(|cause| text.contains(cause));
    assert!(!text.contains("AssertionError"), "{case}\n{text}");
    assert!(if run.status.success() { text.contains("intact\n") } else { is_explained }, "{case}\n{text}");
    is_explained
}

/// Makes calls of `kind` fail at places spread over the run: once, and from there on.
fn sweep(kind: &str, line: &str, causes: &[&str]) {
    let calls: usize = inject(kind, [0, 0], line).read("calls").parse().unwrap();
    let places: BTreeSet<_> = (0..cases(3)).map(|case| 1 + case * calls / cases(3)).collect();
    let mut explained = 0;
    for range in places.into_iter().flat_map(|first| [[first, first], [first, i64::MAX as usize]]) {
        let case = format!("{kind} fails in calls {range:?} of {calls}");
        explained += usize::from(survived_or_explained(&inject(kind, range, line), &case, causes));
    }
    assert!(explained > 0, "no fault of {calls} calls has had an effect");
}

#[test]
fn mmap_fails() {
    sweep("mmap", WORK, &NO_MEMORY);
}

#[test]
fn committing_fails() {
    sweep("commit", WORK, &NO_MEMORY);
}

#[test]
fn malloc_fails() {
    sweep("malloc", WORK, &[NO_MALLOC, NO_MEMORY[0], NO_MEMORY[1]]);
}

#[test]
fn threads_cannot_be_made() {
    sweep("thread", WORK, &["unable to create native thread", "the OS refused a thread"]);
}

#[test]
fn the_notification_thread_starts_after_a_refusal() {
    for request in ["listener", "threshold"] {
        let run = inject("thread-on-cue", [1, i64::MAX as usize], &format!("Notified {request}"));
        assert_has(&orderly(&run, request), &["cannot start \"Notification Thread\"", "notified\n"]);
    }
}

#[test]
fn the_disk_is_full() {
    sweep("disk", &format!("report -o run.html -Xlog:gc:file=gc.log {WORK}"), &["No space left on device"]);
}

#[test]
fn file_descriptors_run_out() {
    for limit in [8, 14] {
        let text = orderly(&Ended::run_after(&format!("ulimit -n {limit}"), WORK), "a low limit");
        assert_has(&text, &["too few file descriptors", &format!("the limit is {limit} (ulimit -n)")]);
    }
    for limit in (15..).take(cases(1)) {
        let run = Ended::run_after(&format!("ulimit -n {limit}"), WORK);
        survived_or_explained(&run, "the lowest limits", &["too few file descriptors"]);
    }
    let run = Ended::run_after("ulimit -n 64", &format!("report -o run.html {WORK} descriptors"));
    assert!(survived_or_explained(&run, "all are taken", &["Too many open files"]));
}

#[test]
fn output_is_closed_or_full_or_has_no_reader() {
    let no_reader = "mkfifo pipe; exec 3<>pipe >pipe 2>&1 3<&-";
    for prelude in ["exec <&- >&- 2>&-", "exec >/dev/full 2>&1", no_reader] {
        let run = Ended::run_after(prelude, &format!("-Xlog:gc -XX:+PrintFlagsFinal -XX:+PrintCompilation {WORK}"));
        assert_eq!((run.status.code(), run.read("work").len()), (Some(0), 100), "{prelude}");
        assert_eq!(Ended::run_after(prelude, "Absent").status.code(), Some(1), "{prelude}");
    }
}
