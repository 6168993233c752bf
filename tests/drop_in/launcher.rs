//! The ways to name a program and to give it flags, and the ways in which it ends.

use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use crate::common::outcome;
use crate::support::{SAMPLE, printed, scratch, source, tenure_in};

fn sample(line: &str) -> Command {
    tenure_in(&SAMPLE, line)
}

#[track_caller]
fn expect(cases: &[(&str, &str)]) {
    for (line, expected) in cases {
        assert_eq!(printed(&mut sample(line)).trim_end(), *expected, "{line}");
    }
}

#[test]
fn a_program_is_a_class_a_jar_or_a_module() {
    expect(&[
        ("-cp classes demo.Main echo -Xmx1 @none", "[-Xmx1, @none]"),
        ("-cp classes demo/Main edition", "base"),
        ("-cp nowhere -jar -Xmx32m app.jar edition", "newer"),
        ("-cp modules/* demo.Main property java.class.path", "modules/app.jar"),
        ("-p modules -m app home demo.Main", "app app demo"),
        (
            "--module-path=classes --module=app/demo.Main property sun.java.command",
            "app/demo.Main property sun.java.command",
        ),
        ("-cp newer stress", "the class"),
        ("--dry-run -jar app.jar throw", ""),
        ("-p modules --validate-modules", ""),
    ]);
    assert_eq!(printed(sample("demo.Main edition").env("CLASSPATH", "modules/*")), "base\n");
    assert_eq!(printed(&mut tenure_in(&SAMPLE.join("classes"), "demo.Main edition")), "base\n");
}

#[test]
fn a_source_file_is_compiled_and_run() {
    assert_eq!(printed(&mut tenure_in(&source("sample"), "Script.java word")), "script word\n");
}

#[test]
fn flags_reach_the_class_library() {
    expect(&[
        ("-jar app.jar opens", "false"),
        ("--add-opens java.base/java.lang=ALL-UNNAMED -jar app.jar opens", "true"),
        ("-XX:AutoBoxCacheMax=1000 -jar app.jar boxes", "true"),
        ("-XX:-ShowCodeDetailsInExceptionMessages -jar app.jar null", "null"),
        ("-ea -da:demo.Edition -jar app.jar asserts", "true false false"),
        ("-esa -ea:demo... -jar app.jar asserts", "true true true"),
        ("-Xbootclasspath/a:absent:boot.jar -jar app.jar home extra.Extra", "boot null extra"),
        ("--patch-module java.base=patch -jar app.jar home java.util.Patched", "boot java.base java.util"),
        (
            "-Xverify:all -Da=1 --add-modules java.sql -jar app.jar flags",
            "[-Xverify:all, -Da=1, --add-modules=java.sql]",
        ),
    ]);
}

#[test]
fn the_version_and_the_modules_are_those_of_the_jdk() {
    let (code, stdout, stderr) = outcome(&mut sample("-showversion -jar app.jar edition"));
    let version = tenure_jdk::find_jdk(None).unwrap().version;
    assert!(
        code == 0
            && stdout == "newer\n"
            && stderr.contains(&format!(" version \"{version}"))
            && stderr.contains("tenure"),
        "{stderr}"
    );
    assert!(printed(&mut sample("--list-modules")).starts_with(&format!("java.base@{version}")));
    assert!(printed(&mut sample("-p modules -d app")).contains("requires java.management"));
}

#[test]
fn later_sources_of_flags_override_earlier_ones() {
    let file = scratch("arguments").join("mes arguments é");
    fs::write(&file, "# A comment\r\n-Dc=file -Dd=file \"-De=two words\"\r\n-jar app.jar property\r\n").unwrap();
    let mut command = sample("");
    command.arg(format!("@{}", file.display())).args(["a", "b", "c", "d", "e"]);
    command.env("JAVA_TOOL_OPTIONS", "-Da=tool -Db=tool").env("JDK_JAVA_OPTIONS", "-Db='j d k' -Dc=jdk");
    let (code, stdout, stderr) = outcome(command.env("_JAVA_OPTIONS", "-Dd=last"));
    assert_eq!((code, &*stdout), (0, "tool\nj d k\nfile\nlast\ntwo words\n"));
    let notes = "NOTE: Picked up JDK_JAVA_OPTIONS: -Db='j d k' -Dc=jdk\nPicked up JAVA_TOOL_OPTIONS: -Da=tool -Db=tool\n\
                 Picked up _JAVA_OPTIONS: -Dd=last\n";
    assert_eq!(stderr, notes);
}

#[test]
fn arguments_are_decoded_by_the_locale() {
    for (locale, bytes, codes) in [
        ("C.UTF-8", &b"\xc3\xa9"[..], "[233]\n"),
        ("C.UTF-8", b"\xe9", "[65533]\n"),
        ("C", b"\xc3\xa9", "[65533, 65533]\n"),
    ] {
        assert_eq!(printed(sample("-jar app.jar codes").arg(OsStr::from_bytes(bytes)).env("LC_ALL", locale)), codes);
    }
}

#[test]
fn hooks_run_and_the_exit_code_says_how_the_program_ended() {
    for (how, expected) in
        [("exit", (3, "hook\n")), ("halt", (4, "")), ("throw", (1, "hook\n")), ("outlive", (0, "last\nhook\n"))]
    {
        let (code, stdout, stderr) = outcome(sample("-jar app.jar").arg(how));
        assert_eq!((code, &*stdout), expected, "{how}: {stderr}");
    }
}

#[test]
fn sigquit_prints_the_threads_and_sigterm_runs_the_hooks() {
    let mut child = sample("-jar app.jar wait").stdout(Stdio::piped()).spawn().unwrap();
    let mut stdout = BufReader::new(child.stdout.take().unwrap());
    for (awaited, signal) in [("ready", libc::SIGQUIT), ("demo.Main.end(Main.java:", libc::SIGTERM)] {
        assert!(stdout.by_ref().lines().any(|line| line.unwrap().contains(awaited)), "no {awaited}");
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id() as i32, signal) };
    }
    assert_eq!(stdout.lines().last().unwrap().unwrap(), "hook");
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn a_java_home_of_ours_also_serves_child_processes() {
    let folder = scratch("home");
    let home = printed(&mut tenure_in(&folder, "java-home jdk"));
    let mut java = Command::new(format!("{}/bin/java", home.trim_end()));
    assert_eq!(printed(java.args(["-jar", "app.jar", "child"]).current_dir(&*SAMPLE)), "tenure\n");

    let (code, _, stderr) = outcome(&mut tenure_in(&folder, "java-home ."));
    assert_eq!((code, &*stderr), (1, "Error: cannot make .: it is not empty, and tenure has not made it\n"));
}
