//! `tenure stress` on Java programs.
//!
//! Each program in `bugs` starts with `// fails:` and a piece of its report, and runs as its corrected twin when it is
//! given an argument. Those in `correct` never fail.

#[path = "../common/mod.rs"]
mod common;

use std::collections::HashSet;
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use common::{TENURE, outcome, tenure};
use serde_json::Value;

const JUNIT: &str = "junit4 hamcrest junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-console \
                     junit-platform-engine junit-platform-launcher junit-platform-reporting opentest4j picocli \
                     apiguardian-api opentest4j-reporting-events opentest4j-reporting-schema";

fn sources(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/schedules").join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn junit() -> String {
    Vec::from_iter(JUNIT.split_whitespace().map(|jar| format!("/usr/share/java/{jar}.jar"))).join(":")
}

static CLASSES: LazyLock<String> = LazyLock::new(|| {
    let classes = format!("{}/schedules", env!("CARGO_TARGET_TMPDIR"));
    let mut javac = Command::new("javac");
    javac.args(["-nowarn", "-proc:none", "-cp", &junit(), "-d", &classes]);
    let (code, _, errors) = outcome(javac.args(["bugs", "correct", "harness"].map(sources).concat()));
    assert_eq!(code, 0, "{errors}");
    classes
});

/// Runs `tenure stress` with a seed and so much patience that no machine is too slow.
fn stress(line: &str) -> (i32, String, String) {
    tenure(&format!("stress --seed 1 --patience 600 -cp {} {line}", *CLASSES))
}

/// The JSON report, of a session that ends with `code`.
#[track_caller]
fn report(code: i32, line: &str) -> Value {
    let (actual, stdout, stderr) = stress(&format!("--json {line}"));
    assert_eq!((actual, stderr.as_str()), (code, ""), "{line}: {stdout}");
    serde_json::from_str(&stdout).unwrap()
}

#[track_caller]
fn failure(line: &str) -> Value {
    report(1, line)["failure"].take()
}

/// What the command that `failure` gives for a replay reports, when a shell runs it.
fn replay(failure: &Value) -> Value {
    let command = failure["replay"].as_str().unwrap().replacen(" stress ", " stress --json ", 1);
    let (code, stdout, stderr) = outcome(Command::new("sh").args(["-c", &command]));
    assert_eq!(code, 1, "{command}: {stdout}{stderr}");
    serde_json::from_str::<Value>(&stdout).unwrap()["failure"].take()
}

#[track_caller]
fn assert_says(value: &Value, piece: &str) {
    assert!(value.as_str().unwrap().contains(piece), "no {piece:?} in {value}");
}

fn names(folder: &str) -> impl Iterator<Item = (String, String)> {
    sources(folder)
        .into_iter()
        .map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap()))
}

/// Each program with a bug, and what its report must say.
fn bugs() -> Vec<(String, String)> {
    let sign =
        |(name, text): (String, String)| Some((name, text.lines().next()?.strip_prefix("// fails: ")?.to_owned()));
    let bugs = Vec::from_iter(names("bugs").filter_map(sign));
    assert!(bugs.len() >= 15);
    bugs
}

#[test]
fn each_bug_is_caught_and_replays_exactly_in_a_new_process() {
    for (name, sign) in bugs() {
        let found = failure(&format!("--runs 5000 {name}"));
        assert_says(&found["details"], &sign);
        assert_eq!(found["replay_is_exact"], true, "{name}");
        let again = replay(&found);
        assert_eq!((&again["details"], &again["switches"]), (&found["details"], &found["switches"]), "{name}");
    }
}

#[test]
fn no_corrected_twin_is_reported() {
    for (name, _) in bugs() {
        assert_eq!(report(0, &format!("--runs 40 {name} fixed"))["runs"], 40);
    }
}

#[test]
fn correct_programs_pass() {
    for (name, _) in names("correct") {
        let report = report(0, &format!("--runs 12 {name}"));
        assert!(
            report["distinct_schedules"].as_u64().unwrap() > 1 && report["threads"].as_u64().unwrap() > 1,
            "{report}"
        );
    }
}

#[test]
fn a_lost_update_is_shrunk_to_the_one_switch_between_its_read_and_its_write() {
    let (code, story, _) = stress("--runs 5000 LostUpdate");
    let forced = Vec::from_iter(story.lines().zip(story.lines().skip(1)).filter(|(line, _)| line.starts_with("  * ")));
    assert!(code == 1 && forced.len() == 1, "{story}");
    assert!(forced[0].0.contains("is about to write") && forced[0].1.contains("(LostUpdate.java:7)"), "{story}");
    assert!(story.contains("AssertionError: an update was lost") && story.contains("To replay it exactly"), "{story}");
}

#[test]
fn each_run_is_fresh_and_its_hashes_and_clock_follow_the_seed() {
    let lines = |options: &str| {
        let log = tempfile::NamedTempFile::new().unwrap();
        report(0, &format!("--runs 4 {options} Endings fresh {}", log.path().display()));
        fs::read_to_string(log).unwrap()
    };
    let first = lines("");
    assert_eq!(first, lines(""));
    let both = first + &lines("--seed 2");
    let distinct = |column| HashSet::<_>::from_iter(both.lines().map(|line| line.split(' ').nth(column))).len();
    assert!(both.lines().all(|line| line.starts_with("1 true ")) && [2, 3].map(distinct) == [8, 8], "{both}");
}

#[test]
fn each_way_to_fail_is_reported_in_both_modes() {
    for mode in ["--runs 1", "--runs 1 --free"] {
        let exit = failure(&format!("{mode} Endings exit"));
        assert_eq!((&exit["kind"], &exit["output"]), (&"exit".into(), &"last words\n".into()));
        assert_says(&exit["title"], "code 3");
        assert_says(&failure(&format!("{mode} Endings daemon"))["title"], "NumberFormatException in thread \"helper\"");
        assert_says(&failure(&format!("{mode} Endings pool"))["details"], "Was a pool not shut down?");
        assert_says(&failure(&format!("{mode} Endings ticking"))["details"], "2 threads wait for each other");
        assert_eq!(failure(&format!("{mode} --patience 0.3 Endings spin"))["kind"], "timeout");
    }
}

#[test]
fn a_replay_after_real_io_is_not_promised() {
    let (_, story, _) = stress("--runs 1 --stall 0 Endings pipe");
    assert!(story.contains("The replay is not exact: a thread waited for real I/O"), "{story}");
}

#[test]
fn timeouts_run_out_early_only_within_the_stall() {
    report(0, "--runs 60 --stall 0.04 SleepForJoin");
}

#[test]
fn the_free_mode_finds_a_race_and_passes_correct_programs() {
    let found = failure("--free --runs 5000 HashOrder");
    assert_eq!((&found["kind"], &found["replay_is_exact"]), (&"exception".into(), &false.into()));
    assert_says(&replay(&found)["details"], "the stages are out of order");
    assert_says(&failure("--free --runs 5000 SharedHashMap")["details"], "a key was lost");
    for name in ["Queues", "ForkJoin", "RealIo"] {
        assert_eq!(report(0, &format!("--free --runs 1 {name}"))["mode"], "free");
    }
}

#[test]
fn junit_runs_on_the_console() {
    let path = format!("-cp {}:{}", *CLASSES, junit());
    let runners = ["org.junit.runner.JUnitCore", "org.junit.platform.console.ConsoleLauncher --disable-banner -c"];
    report(0, &format!("--runs 2 {path} -Dfixed=true {} CounterTest", runners[0]));
    for runner in runners {
        let found = failure(&format!("--runs 5000 --from-first-thread {path} {runner} CounterTest"));
        assert_says(&found["output"], "an update was lost");
        assert!(found["switches"].to_string().contains("(CounterTest.java:11)"), "{found}");
    }
}

#[test]
fn what_precedes_the_first_thread_has_the_streams_of_a_run_and_names_are_escaped() {
    let line = format!("echo x | {TENURE} stress --patience 600 --from-first-thread -cp {} Endings late", *CLASSES);
    let (code, story, _) = outcome(Command::new("sh").args(["-c", &line]));
    assert!(code == 1 && story.contains("Its output:\n  read -1\n"), "{story}");
    assert!(story.contains("in thread \"a\\u001b[31mb\"") && !story.contains('\x1b'), "{story}");
}

#[test]
fn an_interruptible_cycle_is_no_deadlock_and_uptime_is_virtual() {
    report(0, "--runs 1 Endings patient");
}

#[test]
fn a_report_has_no_log_lines_and_no_idle_background_threads() {
    let (_, stdout, stderr) = stress("--json -Xlog:gc --runs 1 Endings asleep");
    let switches = serde_json::from_str::<Value>(&stdout).unwrap()["failure"]["switches"].take();
    assert!(stderr.contains("[gc]"), "{stderr}");
    assert!(switches.as_array().unwrap().len() == 1 && switches[0]["thread"] == "main", "{switches}");
}

#[test]
fn a_signal_ends_the_subprocesses_of_a_run_too() {
    let eventually = |condition: &dyn Fn() -> bool| {
        let began = Instant::now();
        while !condition() && began.elapsed() < Duration::from_secs(120) {
            std::thread::sleep(Duration::from_millis(10));
        }
        condition()
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = ["stress", "--patience", "600", "-cp", &CLASSES, "Endings", "subprocess"];
    let mut session = Command::new(TENURE).args(arguments).arg(file.path()).spawn().unwrap();
    let id = || fs::read_to_string(&file).unwrap();
    let has_started = eventually(&|| id().ends_with('\n'));
    outcome(Command::new("sh").args(["-c", &format!("kill -TERM {}", session.id())]));
    assert_eq!((session.wait().unwrap().signal(), has_started), (Some(15), true));
    // One that has died has no command line, even before it is reaped.
    assert!(eventually(&|| fs::read(format!("/proc/{}/cmdline", id().trim())).unwrap_or_default().is_empty()));
}

#[test]
fn a_source_file_is_compiled_once_for_all_runs() {
    let source = sources("bugs").into_iter().find(|path| path.ends_with("WeakCache.java")).unwrap();
    assert_says(&failure(&format!("--runs 5000 {}", source.display()))["title"], "NullPointerException");
}

#[test]
fn what_cannot_be_tested_ends_with_code_2_and_its_cause() {
    for (line, cause) in [
        ("Missing", "Could not find or load main class Missing"),
        ("--free Missing", "Could not find or load main class Missing"),
        ("--from-first-thread Endings exit", "last words\nError: the program ended before it started a thread"),
        ("--from-first-thread --patience 0.1 Endings spin", "had started no thread after 0.1 s"),
        ("--from-first-thread Endings subprocess /dev/null", "started a subprocess before its first thread"),
        ("--runs 3", "need a main class"),
        ("--runs 0 LostUpdate", "invalid value '0' for '--runs <N>'"),
        ("--threads 3 LostUpdate", "unexpected argument '--threads'"),
        ("--rnus 3 LostUpdate", "a similar argument exists: '--runs'"),
        ("--replay 1,2 LostUpdate", "expected a schedule"),
        ("-Xmx1x LostUpdate", "Invalid maximum heap size"),
    ] {
        let (code, stdout, stderr) = stress(line);
        assert!(code == 2 && stdout.is_empty() && stderr.contains(cause), "{line}: {code} {stdout}{stderr}");
    }
}

#[test]
fn the_initial_heap_is_the_same_on_every_machine() {
    for (flags, mib) in [("", 96), ("-Xmx32m", 32), ("-Xms40m", 40)] {
        let (_, stdout, _) = tenure(&format!("stress --runs 1 -XX:+PrintFlagsFinal {flags} -cp {} Absent", *CLASSES));
        let row = stdout.lines().find(|row| row.contains(" InitialHeapSize ")).unwrap();
        assert!(row.contains(&format!("= {} ", mib << 20)), "{flags}: {row}");
    }
}
