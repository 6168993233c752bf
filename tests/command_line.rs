//! Flags, help and start-up errors, as a user of the executable meets them.

mod common;

use common::tenure;

#[test]
fn a_wrong_flag_is_named_on_standard_error() {
    for (line, message) in [
        ("-Xfoo", "Unrecognized option: -Xfoo\nError: Could not create the Java Virtual Machine.\n"),
        ("-Xxm1g", "Unrecognized option: -Xxm1g\nDid you mean '-Xmx<size>'?"),
        ("--classpath x", "Unrecognized option: --classpath\nDid you mean '-"),
        ("-XX:Foo=1", "Unrecognized VM option 'Foo=1'\nError:"),
        ("-XX:+UseTLB", "Unrecognized VM option 'UseTLB'\nDid you mean '-XX:±UseTLAB'?"),
        ("-XX:maxheapsize=1g", "Unrecognized VM option 'maxheapsize=1g'\nDid you mean '-XX:MaxHeapSize=<size>'?"),
        ("-XX:UseTLAB", "Missing +/- setting for VM option 'UseTLAB'"),
        ("-XX:+NewRatio", "Unexpected +/- setting in VM option 'NewRatio'"),
        ("-XX:NewRatio=x", "Improperly specified VM option 'NewRatio=x'"),
        ("-XX:MaxTenuringThreshold=17", "uintx MaxTenuringThreshold=17 is outside the allowed range [ 0 ... 16 ]"),
        ("-XX:MinHeapFreeRatio=80", "MinHeapFreeRatio (80) must be less than or equal to MaxHeapFreeRatio (70)"),
        ("-Xmx64mb", "Invalid maximum heap size: -Xmx64mb"),
        ("-Xmx0", "Invalid maximum heap size: -Xmx0"),
        ("-XX:MaxHeapSize=0", "Invalid maximum heap size: -XX:MaxHeapSize=0"),
        ("-Xms1.5g", "Invalid initial heap size: -Xms1.5g"),
        ("-Xmn", "Invalid initial young generation size: -Xmn"),
        ("-Xss2g", "Invalid thread stack size: -Xss2g"),
        ("-cp", "Error: -cp requires class path specification"),
        ("-javaagent:a.jar", "Unsupported option: -javaagent:a.jar\nAgents are not supported."),
        ("-XX:+UseCGroupMemoryLimitForHeap", "Unsupported option: -XX:+UseCGroupMemoryLimitForHeap\nRemoved in"),
        ("", "Usage: tenure"),
    ] {
        let (code, stdout, stderr) = tenure(line);
        assert!(code == 1 && stdout.is_empty() && stderr.starts_with(message), "{line}: {code} {stdout} {stderr}");
    }
}

#[test]
fn impossible_settings_are_named_together_on_standard_output() {
    for (line, message) in [
        ("-Xms2g -Xmx1g", "larger value than the maximum heap size\nCaused by: -Xms2g and -Xmx1g\n"),
        ("-Xmx1m", "Error occurred during initialization of VM\nToo small maximum heap\n"),
        ("-Xmn33g", "-Xmn33g is out of range"),
        ("-Xmx33g", "32-bit references reach only 32 GiB"),
        ("-XX:+UseG1GC -XX:+UseZGC", "Multiple garbage collectors selected\nCaused by: -XX:+UseG1GC and -XX:+UseZGC"),
        ("-Xss100k", "The Java thread stack size specified is too small. Specify at least 136k\n"),
    ] {
        let (code, stdout, stderr) = tenure(&format!("{line} Main"));
        assert!(code == 1 && stderr.is_empty() && stdout.contains(message), "{line}: {code} {stdout} {stderr}");
    }
}

#[test]
fn flags_from_other_machines_get_at_most_one_line() {
    for (line, notice) in [
        ("-server -XX:+UseSerialGC -XX:MaxGCPauseMillis=20 -Xshare:off -XX:-HeapDumpOnOutOfMemoryError", ""),
        ("-XX:+Foo -Xbar -XX:+IgnoreUnrecognizedVMOptions", ""),
        ("-XX:+UseG1GC -XX:+UseG1GC", "tenure: -XX:+UseG1GC has no effect: tenure has one collector, its own\n"),
        ("-Xmn40m -Xms20m", "tenure: -Xmn40m leaves no old generation in -Xms20m: starting with 42m\n"),
        (
            "-XX:+UseAdaptiveSizePolicy -Xmn8m",
            "tenure: -XX:+UseAdaptiveSizePolicy has no effect, because -Xmn8m selects the classic rules\n",
        ),
        ("-Xmn64m -Xmx64m", "tenure: -Xmn64m leaves no old generation in a heap of 64m: using 65472k\n"),
        (
            "-XX:MaxPermSize=64m",
            "tenure: there is no permanent generation: taking -XX:MaxPermSize=64m as -XX:MaxMetaspaceSize=64m\n",
        ),
    ] {
        let (code, _, stderr) = tenure(&format!("{line} --help"));
        assert_eq!((code, stderr.as_str()), (0, notice), "{line}");
    }
}

#[test]
fn final_flags_show_each_value_and_its_origin() {
    let (_, stdout, _) = tenure("-XX:+PrintFlagsFinal -Xmx64m -XX:PermSize=1m --help");
    let lines: Vec<_> = stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "size_t MaxHeapSize = 67108864 {product} {command line}",
        "size_t MetaspaceSize = 1048576 {product} {command line}",
        "size_t MaxDirectMemorySize = 67108864 {product} {ergonomic}",
        "double MaxRAMPercentage = 25.000000 {product} {default}",
    ] {
        assert!(lines.iter().any(|line| line == expected), "no `{expected}` in\n{stdout}");
    }
}

#[test]
fn help_lists_flags_with_their_defaults() {
    let (code, stdout, _) = tenure("--help-extra");
    assert_eq!(code, 0);
    assert!(stdout.contains("  -XX:SurvivorRatio=<n>\n      Eden's size over one survivor space's. The default is 8."));
}

#[test]
fn each_help_fits_on_a_screen() {
    let (_, overview, _) = tenure("--help");
    let listed = overview.split_once("Subcommands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names: Vec<_> = listed.map(|line| line.split_whitespace().next().unwrap()).collect();
    assert!(names.contains(&"stress") && names.contains(&"completions"), "{overview}");
    for name in names.into_iter().chain([""]) {
        let (code, help, _) = tenure(&format!("{name} --help"));
        assert!(code == 0 && help.contains(&format!("Usage: tenure {name}")), "{help}");
        assert!(help.lines().count() <= 24 && help.lines().all(|line| line.len() <= 80), "{help}");
    }
}

/// What Bash offers when Tab is pressed at the end of `line`, in an empty folder.
fn completions(line: &str) -> String {
    let script = r#"tenure() { "$0" "$@"; }; source <(tenure completions bash)
        COMP_LINE=$1 COMP_POINT=${#1} COMP_CWORD=$(tr -cd ' ' <<<"$1" | wc -c); _tenure; echo -n "${COMPREPLY[*]}""#;
    let folder = tempfile::tempdir().unwrap();
    let mut bash = std::process::Command::new("bash");
    let (_, stdout, stderr) = common::outcome(bash.args(["-c", script, common::TENURE, line]).current_dir(&folder));
    assert_eq!(stderr, "");
    stdout
}

#[test]
fn bash_completes_subcommands_their_options_and_flags() {
    for (line, offered) in [
        ("tenure st", "step stress"),
        ("tenure -Xmx1g --java-h", "--java-home"),
        ("tenure -XX:SurvivorR", "SurvivorRatio="),
        ("tenure -XX:+HeapDumpOn", "+HeapDumpOnOutOfMemoryError"),
        ("tenure step --steps 5 --meth", "--method"),
        ("tenure report -o run.html -cp classes -Xmx", "-Xmx"),
        ("tenure explain -", "--help --json"),
        ("tenure completions ", "bash fish zsh"),
        ("tenure -cp st", ""),
        ("tenure Main -X", ""),
    ] {
        assert_eq!(completions(line), offered, "{line}");
    }
}

#[test]
fn the_manual_lists_the_flags_of_the_table() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/flags.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (prose, _) = page.split_once("\n### ").unwrap();
    let expected = prose.to_owned() + &tenure_cli::flags::manual();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(page == expected, "docs/flags.md is stale: run `UPDATE_DOCS=1 cargo test --test command_line`");
    }
}
