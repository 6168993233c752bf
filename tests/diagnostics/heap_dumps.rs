//! Heap dumps, and the other responses to running out of memory.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{CLASSES, Ended, Running, assert_has, files_in, number_after, output_of, reader};

const SMALL: &str = "-Xms20m -Xmx20m -XX:+HeapDumpOnOutOfMemoryError";

/// What VisualVM's library finds out about `class`.
fn read_dump(path: &Path, class: &str) -> String {
    let class_path = std::env::join_paths([CLASSES.clone(), reader("heap.jar")]).unwrap();
    output_of(
        Command::new("java")
            .args(["-XX:TieredStopAtLevel=1", "-cp"])
            .arg(class_path)
            .arg("ReadDump")
            .arg(path)
            .arg(class),
    )
}

#[test]
fn the_first_out_of_memory_error_dumps_the_list_and_its_root() {
    // Compiled code may fail with the array itself in a frame, which is a shorter path.
    let run = Ended::run(&format!("{SMALL} -Xint Fill"));
    let (name, entries) = (format!("java_pid{}.hprof", run.pid), number_after(&run.stdout, "entries"));
    let file = run.path(&name).metadata().unwrap();
    let lines = format!(
        "java.lang.OutOfMemoryError: Java heap space\nDumping heap to {name} ...\nHeap dump file created [{} bytes in ",
        file.len()
    );
    assert!(run.stdout.starts_with(&lines) && run.stdout.lines().count() == 4, "{}", run.stdout);
    assert_eq!((file.permissions().mode() & 0o777, files_in(run.folder.path())), (0o600, vec![name.clone()]));
    assert!(entries > 200_000);
    let path = "held by java.lang.Object[]\nheld by java.util.ArrayList\nroot Fill.fill(Fill.java:12)\n";
    assert_has(&read_dump(&run.path(&name), "Fill$Entry"), &[&format!("instances {entries}\n"), path]);
}

#[test]
fn the_bean_dumps_every_type_of_value() {
    let run = Ended::run("Values");
    assert_has(
        &run.stdout,
        &["java.io.IOException: File exists\n", "value: elsewhere  origin: MANAGEMENT (read-write)"],
    );
    let found = read_dump(&run.path("values.hprof"), "Values$Derived");
    let values = "instances 1|flag = true|letter = Z|half = -258|whole = 16909060|single = 1.5|precise = -2.25|small = -3|\
        wide = 72623859790382856|halves = 700001 ending in 259|wides = 300001 ending in -1099511627776|ratio = 0.125|\
        objects = 300001 ending in java.lang.String|held = Values$Derived|held by java.lang.Class";
    values.split('|').for_each(|value| assert_has(&found, &[&format!("{value}\n")]));
}

#[test]
fn jmap_and_jcmd_dump_all_objects_or_the_live_ones() {
    let subject = Running::start("Subject");
    assert_has(&subject.tool("jmap -dump:format=b,file=all.hprof PID"), &["Heap dump file created"]);
    assert_has(&subject.tool("jcmd PID GC.heap_dump -gz=1 live.hprof.gz"), &["Heap dump file created"]);
    subject.tool("gunzip live.hprof.gz");
    let count = |name| number_after(&read_dump(&subject.folder.path().join(name), "Subject$Marker"), "instances");
    assert_eq!([count("all.hprof"), count("live.hprof")], [1334, 1234]);
    assert_has(&subject.jcmd("GC.heap_dump -gz=10 x"), &["Compression level out of range (1-9): 10"]);
    assert_has(&subject.jcmd("GC.heap_dump missing/x"), &["Unable to create missing/x: No such file or directory\n"]);
}

#[test]
fn a_dump_never_replaces_a_file_or_follows_a_link() {
    let run = Ended::run_after("echo precious >taken", &format!("{SMALL} -XX:HeapDumpPath=taken Fill"));
    assert_has(&run.stdout, &["Dumping heap to taken ...\nUnable to create taken: File exists\nentries"]);
    assert_eq!(run.read("taken"), "precious\n");
    let run = Ended::run_after("ln -s elsewhere link", &format!("{SMALL} -XX:HeapDumpPath=link Fill"));
    assert_eq!(files_in(run.folder.path()), ["link"]);
}

#[test]
fn a_full_disk_gets_a_message_and_leaves_no_file() {
    let run = Ended::run_after("ulimit -f 4000", &format!("{SMALL} -XX:HeapDumpPath=big.hprof Fill"));
    assert_has(&run.stdout, &["Unable to write big.hprof: File too large\nentries"]);
    assert!(files_in(run.folder.path()).is_empty());
}

#[test]
fn the_commands_follow_the_dump_and_the_exit_follows_them() {
    let flags = "-XX:HeapDumpPath=dumps -XX:OnOutOfMemoryError=ls~dumps -XX:OnOutOfMemoryError=echo~second~%p";
    let Ended { pid, status, stdout, .. } =
        Ended::run_after("mkdir dumps", &format!("{SMALL} {flags} -XX:+ExitOnOutOfMemoryError Fill"));
    let (listed, echoed) = (format!("\"...\njava_pid{pid}.hprof\n"), format!("\nsecond {pid}\n"));
    assert_has(&stdout, &["Heap dump file created", &listed, &echoed]);
    assert!(stdout.ends_with("\nTerminating due to java.lang.OutOfMemoryError: Java heap space\n"));
    assert_eq!(status.code(), Some(3));
}

#[test]
fn jinfo_can_ask_for_the_dump_while_the_program_runs() {
    let mut subject = Running::start("-Xmx20m Subject");
    assert_eq!(subject.order("overflow"), "ready\n");
    subject.tool("jinfo -flag +HeapDumpOnOutOfMemoryError PID");
    subject.jcmd("VM.set_flag HeapDumpPath late.hprof");
    assert_has(&subject.order("overflow"), &["Dumping heap to late.hprof ...\nHeap dump file created"]);
    assert_has(&subject.jcmd("VM.set_flag MaxHeapSize 1"), &["only 'writeable' flags can be set"]);
}
