//! Crash reports.

use std::os::unix::process::ExitStatusExt;

use crate::support::{Ended, Running, SOURCES, assert_has, files_in};

/// The run, which must abort, and its report.
fn crash(line: &str) -> (Ended, String) {
    let run = Ended::run_after(&format!("cc -shared -fPIC -o libcrash.so '{SOURCES}/programs/crash.c'"), line);
    assert_eq!(run.status.signal(), Some(libc::SIGABRT), "{}{}", run.stdout, run.stderr);
    let path = run.stdout.split_once("is saved as:\n# ").unwrap().1.lines().next().unwrap();
    let report = std::fs::read_to_string(path).unwrap();
    (run, report)
}

#[test]
fn a_fault_in_c_is_reported_with_both_stacks_the_flags_and_the_collections() {
    let (run, report) = crash("-Xmx48m Crash store");
    assert_eq!(files_in(run.folder.path()), [format!("hs_err_pid{}.log", run.pid), "libcrash.so".into()]);
    assert_has(&run.stdout, &["#  SIGSEGV (0xb) at pc=", "# C  [libcrash.so+0x", "]  Java_Crash_store+0x"]);
    let parts = [
        "JavaThread \"main\"",
        "Java frames:\n\tat Crash.store(Native Method)\n\tat Crash.main(Crash.java:29)\n",
        "Native frames:\n",
        "Java_Crash_store",
        "tenure_jdk::jni",
        "si_addr: 0x0000000000000010",
        "\"Finalizer\"",
        "-XX:MaxHeapSize=50331648",
        "GC(0) Pause Full (System.gc())",
        "eden space",
        "libcrash.so\n",
        "END.\n",
    ];
    assert_has(&report, &parts);
}

#[test]
fn a_native_stack_that_overflows_in_c_is_reported() {
    let (run, report) = crash("-XX:ErrorFile=crash-%p.txt -XX:OnError=tail~-n1~crash-%p.txt Crash recurse");
    assert_has(&report, &["Java_Crash_recurse", "\tat Crash.recurse(Native Method)\n", "END.\n"]);
    assert!(run.stdout.ends_with("\"...\nEND.\n"), "{}", run.stdout);
}

#[test]
fn a_panic_in_a_pause_is_reported() {
    let (_, report) = crash("-XX:+VerifyAfterGC Crash damage");
    assert_has(
        &report,
        &[
            "Internal Error (",
            "the heap is damaged",
            "\tat Crash.main(",
            "A collection is in progress (Allocation Failure)",
            "END.\n",
        ],
    );
}

#[test]
fn running_out_of_memory_can_be_made_a_crash() {
    let (run, report) = crash("-Xmx20m -XX:+CrashOnOutOfMemoryError Fill");
    assert_has(&run.stdout, &["Aborting due to java.lang.OutOfMemoryError: Java heap space\n"]);
    assert_has(&report, &["fatal error: OutOfMemory encountered: Java heap space", "\tat Fill.fill(", "END.\n"]);
}

#[test]
fn a_signal_from_outside_is_reported_and_leaves_nothing_in_the_temporary_folder() {
    let mut subject = Running::start("-XX:+StartAttachListener Subject");
    subject.signal("ABRT");
    assert_has(&subject.read_until("# An error report"), &["SIGABRT"]);
    // Closing its input would race with the report.
    let _input = subject.child.stdin.take();
    assert_eq!(subject.child.wait().unwrap().signal(), Some(libc::SIGABRT));
    let report =
        std::fs::read_to_string(subject.folder.path().join(format!("hs_err_pid{}.log", subject.pid()))).unwrap();
    assert!(report.ends_with("END.\n") && !report.contains("error occurred"), "{report}");
    assert!(!subject.socket().exists() && !subject.counters().exists());
}
