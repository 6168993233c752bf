//! Signals during a pause and at exit.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;

use crate::cases;
use crate::support::{Running, assert_has, eventually};

const SUM: &str = "sum 4999950000";

#[test]
fn signals_during_pauses_are_answered_and_the_hooks_find_the_heap_intact() {
    for _ in 0..cases(1) {
        let mut subject = Running::start("-XX:+VerifyAfterGC Pauses");
        ["STOP", "PIPE", "CONT", "QUIT"].into_iter().for_each(|signal| subject.signal(signal));
        assert_has(&subject.read_until("Heap"), &["Full thread dump", "Signal Dispatcher"]);
        ["TERM", "QUIT", "TERM"].into_iter().for_each(|signal| subject.signal(signal));
        assert_has(&subject.read_until("sum"), &[SUM]);
        assert_eq!(subject.finish().code(), Some(143));
        assert!(!subject.counters().exists());
    }
}

#[test]
fn signals_at_exit_neither_skip_the_hooks_nor_hold_it_up() {
    for view in ["", "report -o run.html"].into_iter().cycle().take(cases(2)) {
        let mut subject = Running::start(&format!("{view} Pauses exit"));
        // Until it is waited for, its id stays its own.
        (0..10).for_each(|_| ["QUIT", "TERM"].into_iter().for_each(|signal| subject.signal(signal)));
        assert_has(&subject.read_until("sum"), &[SUM]);
        assert!(matches!(subject.finish().code(), Some(7 | 143)));
    }
}

#[test]
fn an_exit_waits_for_the_report_of_a_crash() {
    let mut subject = Running::start("-XX:OnError=touch~reported&&read~line&&sleep~0.3 Pauses");
    // The process's first thread gets it, which only waits for the others.
    subject.signal("SEGV");
    eventually(|| subject.folder.path().join("reported").exists());
    subject.signal("TERM");
    subject.read_until("sum");
    writeln!(subject.child.stdin.as_ref().unwrap()).unwrap();
    assert_eq!(subject.finish().signal(), Some(libc::SIGABRT));
}
