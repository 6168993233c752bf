//! `tenure stress`, as a user runs it.

mod common;

use std::fs::Permissions;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use common::{TENURE, outcome, tenure};
use serde_json::Value;

const NOBODY: u32 = 65534;

fn json(line: &str) -> Value {
    let (code, stdout, stderr) = tenure(&format!("stress --json {line}"));
    let report: Value = serde_json::from_str(&stdout).unwrap_or_else(|_| panic!("{line}: {stdout} {stderr}"));
    assert!(code == 0 && report["ok"] == true, "{line}: {stderr}");
    report
}

#[test]
fn the_mix_runs_every_workload_and_both_collections() {
    let report = json("--seconds 2 --threads 16 -Xmx64m");
    assert_eq!(report["threads"], 16);
    assert!(report["young_collections"].as_u64() > Some(0) && report["full_collections"].as_u64() > Some(0));
    let steps = report["steps"].as_object().unwrap();
    assert!(steps.len() == 9 && steps.values().all(|count| count.as_u64() > Some(0)), "{report}");
}

#[test]
fn the_mix_passes_under_other_flags() {
    for flags in [
        "--threads 300 -Xmx64m -Xss136k",
        "--threads 8 -Xmx8m -XX:+VerifyAfterGC -XX:StressGC=5000",
        "--threads 8 -Xmx32m -Xms32m -Xmn2m -XX:MaxTenuringThreshold=1 -XX:-UseTLAB",
        "--threads 8 -Xmx32m -Xmn24m -XX:PretenureSizeThreshold=128 -XX:ParallelGCThreads=4",
    ] {
        json(&format!("--seconds 0.5 --seed 1 {flags}"));
    }
}

#[test]
fn the_summary_has_the_figures_and_flags_may_come_first() {
    let (code, stdout, stderr) = tenure("-Xmx16m stress --seconds 0.2 --threads 2 --workload churn --seed 7");
    assert_eq!((code, stderr.as_str()), (0, ""));
    for expected in ["churn, seed 7", "heap of 16m", "MiB/s", "refills", "Promoted", "Time to safepoint", "Passed."] {
        assert!(stdout.contains(expected), "no `{expected}` in\n{stdout}");
    }
}

#[test]
fn bad_input_is_named() {
    for (line, message) in [
        ("--workload tree", "a similar value exists: 'trees'"),
        ("--threads 0", "invalid value '0' for '--threads <N>'"),
        ("--seconds nan", "expected a positive number of seconds"),
        ("--thread 4", "unexpected argument '--thread'"),
        ("-Xmx64mb", "Invalid maximum heap size: -Xmx64mb"),
        ("--threads 4000000000 -Xmx8m --seed 3", "To repeat it: tenure stress --threads 4000000000 -Xmx8m --seed 3\n"),
        ("--threads 1000 -Xmx8m", "a heap of -Xmx8m has room for 1 to"),
    ] {
        let (code, _, stderr) = tenure(&format!("stress {line}"));
        assert!(code == 1 && stderr.contains(message), "{line}: {code} {stderr}");
    }
}

#[test]
fn more_threads_than_the_os_allows_is_an_error() {
    let limited = "ulimit -v 2000000 && exec \"$0\" stress --threads 100 -Xss64m -Xmx16m --json";
    let (code, stdout, stderr) = outcome(Command::new("sh").args(["-c", limited, TENURE]));
    assert!(code == 1 && stderr.contains("no room for a thread's stacks"), "{code} {stderr}");
    assert_eq!(serde_json::from_str::<Value>(&stdout).unwrap()["ok"], false);
}

#[test]
fn a_limit_on_processes_is_an_error() {
    // Root ignores the limit, so root runs a copy of the executable as another user.
    let folder = tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap();
    let copy = folder.path().join("tenure");
    // Not `fs::copy`: a child that another test forks meanwhile would hold the file open for writing.
    assert!(Command::new("cp").arg(TENURE).arg(&copy).status().unwrap().success());
    let mut command = Command::new("prlimit");
    command.arg("--nproc=20").arg(copy).args(["stress", "--threads", "100", "-Xmx16m"]);
    if folder.path().metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let (code, stdout, stderr) = outcome(&mut command);
    assert!(code == 1 && stdout.is_empty() && stderr.contains("the OS refused a thread"), "{code} {stderr}");
}

#[test]
fn a_terminal_gets_live_progress() {
    let line = format!("'{TENURE}' stress --seconds 0.3 --threads 2 --workload churn -Xmx16m");
    let (code, shown, _) = outcome(Command::new("script").args(["-qec", &line, "/dev/null"]));
    let (progress, summary) = shown.rsplit_once("\r\x1b[K").unwrap_or_else(|| panic!("no progress in {shown}"));
    assert!(code == 0 && progress.contains("/0.3 s") && summary.starts_with("Workload"), "{code} {shown}");
}

#[test]
fn a_crash_prints_the_command_to_repeat_it() {
    let line = "ulimit -c 0 && exec \"$0\" stress --seconds 60 --threads 1 --workload churn -Xmx8m";
    let mut child = Command::new("sh").args(["-c", line, TENURE]).stderr(Stdio::piped()).spawn().unwrap();
    // The handler is installed before the first thread starts.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 2 {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    // SAFETY: the process is this test's child, and has not been waited for.
    unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGABRT) };
    let last = BufReader::new(child.stderr.take().unwrap()).lines().last().unwrap().unwrap();
    assert!(last.starts_with("To repeat it: tenure stress --seconds 60") && last.contains(" --seed "), "{last}");
    assert!(!child.wait().unwrap().success());
}
