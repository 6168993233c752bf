//! The explanations of errors, and `tenure explain`. Each fault has a healthy twin that must raise no finding.

use std::process::Command;

use serde_json::Value;

use crate::support::{Ended, Running, TENURE, assert_has, eventually, number_after};

/// Each kind of leak in the heap, with its holder and what it holds.
const HEAP_LEAKS: [(&str, &str, &str); 4] = [
    ("static", "the static field Leaks.sessions", " Leaks$Session ("),
    ("local", "the local variable `batch` of Leaks.main(Leaks.java:", " Leaks$Session ("),
    ("threadlocal", "the ThreadLocal Leaks.context in thread \"main\"", " Leaks$Session ("),
    ("listener", "the field Leaks$Bus.listeners", " Leaks$Window ("),
];

fn findings(subject: &Running) -> Vec<Value> {
    let answer: Value = serde_json::from_str(&subject.tool("tenure explain --json PID")).unwrap();
    answer["findings"].as_array().unwrap().clone()
}

fn kinds(subject: &Running) -> Vec<String> {
    findings(subject).iter().map(|finding| finding["kind"].as_str().unwrap().into()).collect()
}

#[track_caller]
fn assert_healthy(line: &str) {
    assert_has(&Running::start(line).tool("tenure explain PID"), &["Nothing is wrong"]);
}

#[test]
fn a_full_heap_is_explained_by_its_holder() {
    for (kind, holder, content) in HEAP_LEAKS {
        let run = Ended::run(&format!("-Xmx24m Leaks {kind} all"));
        let parts = [
            "OutOfMemoryError",
            "\ntenure: The heap is full: ",
            "limit is 24.0 MiB",
            &format!("is kept alive by {holder}"),
            content,
            "-Xmx48m",
        ];
        assert_has(&run.stderr, &parts);
        assert!(run.stdout.is_empty() && run.status.code() == Some(1) && !run.stderr.contains("hunter2"));
    }
    assert_has(&Ended::run("-Xmx24m Leaks array all").stderr, &["One request was too large", "came from Leaks.main("]);
}

#[test]
fn a_leak_in_a_running_program_is_named_by_its_holder() {
    for (kind, holder, content) in HEAP_LEAKS {
        let subject = Running::start(&format!("-Xmx32m Leaks {kind} some"));
        assert_has(
            &subject.tool("tenure explain PID"),
            &[&format!("Possible memory leak: {holder}"), &format!("6,000{content}")],
        );
        assert_eq!(kinds(&subject), ["heap-leak"]);
        assert_healthy(&format!("-Xmx32m Leaks {kind} healthy"));
    }
}

/// A source file's classes can be unloaded, so they are no roots, and the map is also an operand when the heap runs out.
#[test]
fn the_leak_in_the_readme_is_blamed_on_its_static_field() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/Leak.java").replace(' ', "~");
    let run = Ended::run_after("unset CLASSPATH", &format!("-Xmx64m {example}"));
    for text in [&run.stderr, include_str!("../../README.md")] {
        assert_has(text, &["tenure: The heap is full", "is kept alive by the static field Leak.sessions\n"]);
    }
}

#[test]
fn a_leak_in_a_large_heap_is_found_by_its_growth_and_with_no_collection() {
    let mut subject = Running::start("-Xmx1g Leaks static some");
    assert_has(&subject.tool("tenure explain PID"), &["Nothing is wrong", "ask again later"]);
    subject.order("grow");
    let collections =
        || subject.jcmd("PerfCounter.print").lines().filter(|line| line.contains("invocations")).collect::<String>();
    let before = collections();
    assert_has(
        &subject.tool("tenure explain PID"),
        &["leak: the static field Leaks.sessions is growing\n", "It has grown from 11."],
    );
    assert_eq!(collections(), before);
}

#[test]
fn a_leak_inside_h2_is_named_by_its_field() {
    let subject = Running::start_after("CLASSPATH=$CLASSPATH:/usr/share/java/h2.jar", "-Xmx40m Database");
    assert_has(
        &subject.tool("tenure explain PID"),
        &["Possible memory leak: the field org.h2.engine.Session", ".variables holds"],
    );
    assert!(
        kinds(&Running::start_after("CLASSPATH=$CLASSPATH:/usr/share/java/h2.jar", "-Xmx40m Database healthy"))
            .is_empty()
    );
}

#[test]
fn leaked_loaders_are_named_with_what_pins_them() {
    let pin = "cannot be unloaded because of the static field Leaks.plugins:\n";
    let run = Ended::run("-XX:MaxMetaspaceSize=12m Leaks loader all");
    assert_has(
        &run.stderr,
        &["tenure: Metaspace is full", "limit is 12.0 MiB", " java.net.URLClassLoader: ", pin, "-> the class Leaks\n"],
    );
    let answer = Running::start("Leaks loader some").tool("tenure explain PID");
    assert_has(&answer, &["Possible class loader leak", "Leaks is loaded 20 times", &format!("20 {pin}")]);
    assert_healthy("Leaks loader healthy");
}

#[test]
fn leaked_buffers_are_named_with_their_holder() {
    let (limit, holder) = ("-XX:MaxDirectMemorySize=16m", "is kept alive by the static field Leaks.buffers");
    assert_has(
        &Ended::run(&format!("{limit} Leaks direct all")).stderr,
        &["tenure: Direct memory is full", holder, "8,388 java.nio.DirectByteBuffer"],
    );
    let answer = Running::start(&format!("{limit} Leaks direct some")).tool("tenure explain PID");
    assert_has(&answer, &["Possible leak of direct buffers", &format!("11.4 MiB {holder}")]);
    assert_healthy(&format!("{limit} Leaks direct healthy"));
}

#[test]
fn too_many_threads_are_grouped_by_name_and_place() {
    let run = Ended::run_after("ulimit -v 4000000", "-Xmx32m -Xss64m Leaks thread all");
    assert_has(&run.stdout, &["[warning][os,thread] Failed to start thread"]);
    assert_has(
        &run.stderr,
        &[
            "tenure: The OS has refused another thread",
            " named \"worker-*\" at Leaks.lambda$main$",
            "came from Orders.start(",
        ],
    );
}

#[test]
fn with_no_memory_to_spare_the_histogram_serves() {
    let run = Ended::run("-Xmx24m -XX:MaxRAM=8m Leaks static all");
    assert_has(&run.stderr, &["The heap is full", "It is mostly ", " Leaks$Session (", "too little free memory"]);
    let answer = Running::start("-Xmx32m -XX:MaxRAM=8m Leaks static some").tool("tenure explain PID");
    assert_has(&answer, &["too little free memory", "6,000 Leaks$Session"]);
}

#[test]
fn a_stack_overflow_gets_its_cycle_and_its_depth() {
    let run = Ended::run("-Xint -Xss512k Recursion");
    assert_has(
        &run.stderr,
        &["StackOverflowError", "\ntenure: The stack of 512.0 KiB (-Xss) is full: ", "These 2 calls repeat", "-Xss2m"],
    );
    let explanation = run.stderr.split_once("tenure: ").unwrap().1.replace(',', "");
    ["  Recursion.isEven(Recursion.java:4)\n", "  Recursion.isOdd(Recursion.java:8)\n"]
        .iter()
        .for_each(|call| assert_has(&explanation, &[call]));
    assert!(number_after(&explanation, "is full:") > 2000 && (8..256).contains(&number_after(&explanation, "about")));
}

#[test]
fn an_error_that_is_caught_or_a_flag_keeps_it_quiet() {
    let run = Ended::run("-Xmx24m Recursion catch");
    assert_eq!((run.status.code(), &*run.stderr), (Some(0), ""));
    assert!(!Ended::run("-Xmx24m -XX:-ExplainErrors Leaks local all").stderr.contains("tenure:"));
}

#[test]
fn each_kind_of_hang_is_named() {
    let subject = Running::start("Hangs");
    eventually(|| kinds(&subject) == ["deadlock", "deadlock", "deadlock", "read-lock-upgrade", "pool-starvation"]);
    let lines = [
        "\"monitor0\" waits for the monitor of the class Hangs, which is held by \"monitor1\"\n    at Hangs.enter(Hangs.java:",
        "\"lock1\" waits for a java.util.concurrent.locks.ReentrantLock, which is held by \"lock0\"",
        "\"init\" waits for the end (join) of \"init-helper\"",
        "\"init-helper\" waits for the class Hangs$Config to be initialised by \"init\"",
        "\"upgrader\" wants a write lock while it holds the read lock",
        "every thread of a pool of 2 waits",
    ];
    assert_has(&subject.tool("tenure explain PID"), &lines);

    let twin = Running::start("Hangs healthy");
    eventually(|| {
        let dump = twin.jcmd("Thread.print");
        dump.matches("at Hangs.forever").count() == 5
            && dump.contains("waitingGet")
            && dump.contains("awaitDone")
            && dump.contains("BLOCKED")
    });
    assert_eq!(findings(&twin), Vec::<Value>::new());
}

#[test]
fn the_flags_that_are_advised_cure_premature_promotion_and_a_small_heap() {
    for (flags, window, kind) in
        [("-Xms32m -Xmx32m -Xmn8m", 2048, "premature-promotion"), ("-Xms32m -Xmx32m", 26_000, "heap-too-small")]
    {
        let found = findings(&Running::start(&format!("{flags} Window {window}")));
        assert_eq!(found.iter().map(|finding| &finding["kind"]).collect::<Vec<_>>(), [kind]);
        let words = found[0]["advice"].as_str().unwrap().split([' ', ',', '.']);
        let advised: Vec<_> = words.filter(|word| word.starts_with("-X")).collect();
        let after = kinds(&Running::start(&format!("{flags} {} Window {window}", advised.join(" "))));
        assert!(!after.contains(&kind.into()), "{advised:?}");
    }
    assert_healthy("-Xms32m -Xmx32m -Xmn8m Window 128");
}

#[test]
fn a_process_that_is_not_tenure_is_left_alone() {
    let mut other = Command::new("sleep").arg("60").spawn().unwrap();
    let refusal = |pid: u32| {
        let output = Command::new(TENURE).args(["explain", &pid.to_string()]).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    assert_has(&refusal(other.id()), &["it is not a Java program that runs on tenure"]);
    assert_eq!(other.try_wait().unwrap(), None);
    other.kill().and_then(|()| other.wait()).unwrap();
    assert_has(&refusal(other.id()), &["there is no such process"]);
}
