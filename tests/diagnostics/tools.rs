//! What the JDK's tools and `jattach` see of a running program.

use std::collections::HashMap;

use crate::support::{JDK, Running, assert_has, eventually, number_after};

/// The columns that `jstat` prints for `option`.
fn jstat(subject: &Running, option: &str) -> HashMap<String, String> {
    let text = subject.tool(&format!("jstat -J-Duser.language=en {option} PID"));
    let (names, values) = text.split_once('\n').unwrap();
    names.split_whitespace().map(String::from).zip(values.split_whitespace().map(String::from)).collect()
}

#[test]
fn jps_and_jstat_read_the_counters() {
    let mut subject = Running::start("-Xms60m -Xmx60m -Xmn20m -XX:MaxTenuringThreshold=7 Subject one two");
    let line = format!("{} Subject one two -Xms60m -Xmx60m -Xmn20m -XX:MaxTenuringThreshold=7\n", subject.pid());
    assert_has(&subject.tool("jps -lvm"), &[&line]);
    subject.order("array");
    subject.order("collect");
    eventually(|| jstat(&subject, "-gcutil")["FGC"] == "4");
    let gc = jstat(&subject, "-gc");
    assert_eq!(
        ["S0C", "S1C", "EC", "OC", "YGC"].map(|column| &*gc[column]),
        ["2048.0", "2048.0", "16384.0", "40960.0", "0"]
    );
    assert!((8192.0..10_000.0).contains(&gc["OU"].parse::<f64>().unwrap()), "{gc:?}");
    assert_eq!(jstat(&subject, "-gcnew")["MTT"], "7");
    assert_eq!(jstat(&subject, "-gccause")["LGCC"], "System.gc()");
    assert_eq!(
        jstat(&subject, "-class")["Loaded"],
        number_after(&subject.jcmd("PerfCounter.print"), "java.cls.loadedClasses=").to_string()
    );
}

#[test]
fn a_histogram_collects_only_when_asked_for_live_objects() {
    let subject = Running::start("Subject");
    assert_has(
        &subject.tool("jmap -histo PID"),
        &["class name (module)\n", "          1334          21344  Subject$Marker\n", "\nTotal "],
    );
    assert_has(&subject.jcmd("PerfCounter.print"), &["sun.gc.collector.1.invocations=3\n"]);
    let live = subject.tool("jcmd PID GC.class_histogram");
    assert_has(&live, &["          1234          19744  Subject$Marker\n"]);
    assert_has(&live, &[&format!("  java.lang.String (java.base@{}", JDK.version)]);
}

#[test]
fn jinfo_and_jcmd_describe_the_vm() {
    let subject = Running::start("-Xmx64m -Dgiven=a=b Subject x");
    assert_has(
        &subject.tool("jinfo PID"),
        &["given=a\\=b\n", "-XX:MaxHeapSize=67108864", "jvm_args: -Xmx64m -Dgiven=a=b\njava_command: Subject x\n"],
    );
    assert_eq!(subject.tool("jinfo -flag MaxHeapSize PID"), "-XX:MaxHeapSize=67108864\n");
    assert_has(&subject.tool("jmap -clstats PID"), &["<boot class loader>", "  java.net.URLClassLoader\n", "Total = "]);
    assert_has(&subject.tool("jattach PID properties"), &["set.later=yes\n"]);
    let answers = [
        (
            "VM.classloaders show-classes",
            "      +-- \"plug\\u000ain\", java.net.URLClassLoader\n      |       Orders\n",
        ),
        ("VM.metaspace show-loaders", "java.net.URLClassLoader: 1 classes"),
        ("VM.version", &format!("\nJDK {}\n", JDK.version)),
        ("VM.flags -all", "{command line}"),
        ("VM.info", "GC(2) Pause Full (System.gc())"),
        ("GC.heap_info", " tenured generation   total "),
        ("GC.finalizer_info", "No instances waiting"),
        ("help GC.heap_dump", "Syntax : GC.heap_dump [-all] [-gz=<value>] [-overwrite] <filename>\n"),
        ("GC.heap_dump", "java.lang.IllegalArgumentException: The argument 'filename' is mandatory.\n"),
        ("GC.run now", "The argument list of this diagnostic command should be empty.\n"),
        ("JFR.start", "tenure does not support Flight Recorder"),
        ("GC.walk", "java.lang.IllegalArgumentException: Unknown diagnostic command\n"),
    ];
    answers.iter().for_each(|(command, answer)| assert_has(&subject.jcmd(command), &[answer]));
}

#[test]
fn compiled_code_is_counted_and_listed() {
    let subject = Running::start("-Xbatch Window 128");
    assert_has(&subject.jcmd("Compiler.codelist"), &[" Window.main([Ljava/lang/String;)V [0x"]);
    assert!(number_after(&subject.jcmd("Compiler.codecache"), "nmethods=") > 0);
    assert!(number_after(&jstat(&subject, "-compiler")["Compiled"], "") > 0);
    assert_has(&subject.jcmd("VM.native_memory"), &["Code (reserved="]);
}

#[test]
fn every_command_that_help_lists_runs() {
    let subject = Running::start("Subject");
    let help = subject.jcmd("help");
    let commands: Vec<_> = help.lines().filter(|line| line.contains('.') && !line.contains(' ')).collect();
    let refused: Vec<_> =
        commands.iter().filter(|command| !subject.jcmd(command).contains("response code = 0")).collect();
    assert_eq!(refused, [&"GC.heap_dump", &"Thread.dump_to_file", &"VM.set_flag"]);
    let manual = include_str!("../../docs/diagnostics.md");
    commands.iter().for_each(|command| assert_has(manual, &[&format!("`{command}")]));
}

#[test]
fn a_thread_dump_has_the_states_the_locks_and_the_deadlocks() {
    let mut stuck = Running::start("Stuck");
    eventually(|| stuck.jcmd("Thread.print").contains("Found 2 deadlocks."));
    let dump = stuck.tool("jstack -l PID");
    let address = dump.split_once("- waiting to lock <").unwrap().1.split_once('>').unwrap().0;
    let parts = [
        "Full thread dump tenure",
        "\n\"main\" #",
        " prio=5 os_prio=0 cpu=",
        "\n\"sleeper\\u000a\"forged\" #1\\u001b[2J\" #",
        "TIMED_WAITING (sleeping)\n\tat java.lang.Thread.sleep",
        &format!("(java.base@{}", JDK.version),
        "\tat Stuck.nap(Stuck.java:43)\n\t- locked <0x",
        "> (a java.lang.Class for Stuck)\n",
        "in Object.wait()",
        "WAITING (on object monitor)\n",
        "\t- waiting on <0x",
        "\"left\" #",
        "WAITING (parking)\n",
        "\t- parking to wait for  <0x",
        &format!("\t- locked <{address}> (a Stuck$Door)\n"),
        "\"right\" #",
        "BLOCKED (on object monitor)\n",
        "Locked ownable synchronizers:\n\t- <0x",
        "\t- waiting on the Class initialization monitor for Stuck$Egg\n",
        "Found one Java-level deadlock:\n=============================\n\"left\":\n  waiting for ownable synchronizer 0x",
        &format!("  which is held by \"right\"\n\n\"right\":\n  waiting to lock monitor {address}"),
        "\"egg\":\n  waiting on the Class initialization monitor for Stuck$Hen,\n  which is held by \"hen\"\n",
        "\nFound 2 deadlocks.\n",
    ];
    assert_has(&dump, &parts);
    stuck.signal("QUIT");
    assert_has(
        &stuck.read_until(" Metaspace"),
        &["Full thread dump", "Found 2 deadlocks.", "Heap\n def new generation"],
    );
    assert_eq!(stuck.order("go on"), "\nready\n");
}

#[test]
fn a_class_library_that_can_writes_its_own_thread_dump() {
    let subject = Running::start("Subject");
    let answer = subject.jcmd("Thread.dump_to_file -format=json threads.json");
    if JDK.release.thread_dumpers.is_none() {
        return assert_has(&answer, &["Use Thread.print."]);
    }
    assert_has(&answer, &["Created "]);
    let dump = std::fs::read_to_string(subject.folder.path().join("threads.json")).unwrap();
    assert_has(&dump, &["\"name\": \"main\"", "Orders.obey("]);
    assert_has(&subject.jcmd("Thread.dump_to_file threads.json"), &["use -overwrite"]);
}

#[test]
fn native_memory_adds_up_to_what_the_kernel_reports() {
    let mut subject = Running::start("-Xms64m -Xmx64m -Xmn16m Subject");
    assert_has(&subject.jcmd("VM.native_memory summary.diff"), &["No baseline"]);
    subject.jcmd("VM.native_memory baseline");
    subject.order("direct");
    let report = subject.tool("jcmd PID VM.native_memory summary scale=1");
    let kernel = |file, label| {
        number_after(&std::fs::read_to_string(format!("/proc/{}/{file}", subject.pid())).unwrap(), label) << 10
    };
    let areas: Vec<_> = report.split("\n-").skip(1).collect();
    for (figure, truth) in [("reserved=", kernel("status", "VmSize:")), ("resident=", kernel("smaps_rollup", "Rss:"))] {
        let total = number_after(&report, figure);
        assert_eq!(total, areas.iter().map(|area| number_after(area, figure)).sum::<u64>());
        assert!(total.abs_diff(truth) < truth / 20, "{figure}{truth}\n{report}");
    }
    assert_has(
        &report,
        &["Java Heap (reserved=", "committed=67108864)", "Class (", "Thread (", "GC (", "Other (", "Libraries ("],
    );
    assert_eq!(number_after(&report, "direct buffers and Unsafe=") >> 20, 40);
    let changes = subject.jcmd("VM.native_memory summary.diff scale=MB");
    assert!(
        (40..44).contains(&number_after(changes.split_once("Other").unwrap().1.split_once("resident").unwrap().1, "+")),
        "{changes}"
    );
}
