//! `-Xlog` and the flags before it.

use std::process::Command;

use crate::support::{Ended, Running, SOURCES, assert_has, eventually, files_in, output_of, reader};

#[test]
fn an_independent_parser_finds_the_pauses_that_the_beans_report() {
    let logs = "-Xlog:gc:short.log -Xlog:gc*,gc+age=trace,gc+tlab=debug,safepoint:file=long.log:time,level,tags";
    let run = Ended::run(&format!("-Xms64m -Xmx64m -Xmn24m {logs} Garbage"));
    assert!(run.stdout.matches("Allocation Failure").count() > 10 && run.stdout.matches("System.gc()").count() == 3);
    for log in ["short.log", "long.log"] {
        let found =
            output_of(Command::new(format!("{SOURCES}/read_gc_log")).arg(reader("gc_analyzer")).arg(run.path(log)));
        assert_eq!(found, run.stdout, "{log}");
    }
    let lines = [
        "] Using Serial\n",
        "[gc,init] Heap Max Capacity: 64M\n",
        "[gc,start] GC(0) Pause Young (Allocation Failure)\n",
        "[debug][gc,tlab ] GC(0) TLAB totals: refills: ",
        "GC(0) Desired survivor size 1245184 bytes, new threshold 1 (max threshold 15)\n",
        "[trace][gc,age  ] GC(0) - age   1: ",
        "K(22144K) Eden: ",
        "GC(0) Tenured: ",
        "GC(0) Metaspace: ",
        "GC(0) User=",
        "Safepoint \"GenCollectForAllocation\", Time since last: ",
        "Phase 1: Mark live objects 0",
        "[gc,heap,exit   ]   eden space 19712K, ",
    ];
    assert_has(&run.read("long.log").replace("Mark live objects ", "Mark live objects 0"), &lines);
}

#[test]
fn lines_on_standard_output_keep_their_place_among_the_programs() {
    let run = Ended::run("-verbose:class -Xlog:safepoint Unload");
    let lines = [
        "[info][class,load] java.lang.Object source: jrt:/java.base\n",
        "] Fill$Entry source: file:",
        "before\n",
        "Pause Full (System.gc())",
        "[class,unload] unloading class Fill$Entry 0x",
        "after\n",
        "Safepoint \"",
    ];
    assert_has(&run.stdout, &lines);
}

#[test]
fn the_older_flags_say_what_replaces_them() {
    let run = Ended::run("-XX:+PrintGCDetails -Xloggc:old-%p.log Unload");
    assert_has(
        &run.stdout,
        &["[warning][gc] -Xloggc is deprecated.", "-XX:+PrintGCDetails is deprecated. Will use -Xlog:gc* instead."],
    );
    assert_has(&run.read(&format!("old-{}.log", run.pid)), &["Using Serial", "Pause Full (System.gc())", "Tenured: "]);
}

#[test]
fn rotation_bounds_the_size_and_loses_no_line() {
    let run = Ended::run("-Xmn512k -Xlog:gc:gc.log:none:filecount=2,filesize=2k Garbage quietly");
    assert_eq!(files_in(run.folder.path()), ["gc.log", "gc.log.0", "gc.log.1"]);
    let texts = ["gc.log", "gc.log.0", "gc.log.1"].map(|name| run.read(name));
    assert!(texts[1..].iter().all(|text| (2048..2048 + 80).contains(&text.len())));
    let mut ids: Vec<_> = texts.concat().lines().map(|line| crate::support::number_after(line, "GC(")).collect();
    ids.sort_unstable();
    assert!(ids[0] > 300 && ids.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{ids:?}");
}

#[test]
fn a_log_that_cannot_be_written_is_reported_and_the_program_goes_on() {
    let run = Ended::run("-Xlog:gc*:/dev/full Unload");
    assert_eq!(
        (run.status.code(), &*run.stderr),
        (Some(0), "tenure: cannot write the log /dev/full: No space left on device\n")
    );
}

#[test]
fn a_wrong_setting_stops_the_launch_with_its_cause() {
    let cases = [
        ("foo", "Invalid tag 'foo' in log selection."),
        ("gc=loud", "Invalid level 'loud' in log selection."),
        ("gc::colour", "Invalid decorator 'colour'."),
        ("gc:missing/gc.log", "Error opening log file 'missing/gc.log': No such file or directory"),
        ("gc:gc.log::files=2", "Invalid option 'files' for log file output."),
        ("gc:gc.log::filesize=1.5m", "filesize must be a size"),
        ("gc:socket=x", "Unsupported log output type: socket"),
    ];
    for (what, cause) in cases {
        let run = Ended::run(&format!("-Xlog:{what} Unload"));
        assert_has(&run.stdout, &["[error][logging] ", cause]);
        assert_has(&run.stderr, &[&format!("Invalid -Xlog option '-Xlog:{what}', see error log for details.")]);
        assert_eq!((run.status.code(), files_in(run.folder.path()).len()), (Some(1), 0));
    }
    assert_has(
        &Ended::run("-Xlog:gc+ergo=debug,jni=off Unload").stdout,
        &["No tag set matches selection: gc+ergo.", "\nbefore"],
    );
    assert_has(&Ended::run("-Xlog:help").stdout, &["-Xlog Usage", "gc+age"]);
}

#[test]
fn a_log_can_be_started_rotated_and_stopped_while_the_program_runs() {
    let mut subject = Running::start("Subject");
    let path = subject.folder.path().to_owned();
    let read = |name| std::fs::read_to_string(path.join(name)).unwrap();
    subject.jcmd("VM.log output=late.log what=gc decorators=pid");
    assert_has(&subject.jcmd("VM.log list"), &[" #2: file=late.log all=off,gc=info pid\n"]);
    subject.order("collect");
    eventually(|| read("late.log").starts_with(&format!("[{}] GC(3) Pause Full (System.gc())", subject.pid())));
    subject.jcmd("VM.log rotate");
    subject.jcmd("VM.log disable");
    subject.order("collect");
    assert_eq!((read("late.log.0").lines().count(), &*read("late.log")), (1, ""));
}
