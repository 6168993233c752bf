//! A launch that cannot succeed names the cause, and exits with code 1.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::common::outcome;
use crate::support::{JDK, SAMPLE, build, scratch, tenure_in};

#[track_caller]
fn refused(command: &mut Command, message: &str) {
    let (code, stdout, stderr) = outcome(command);
    let text = stdout + &stderr;
    assert!(code == 1 && text.contains(message) && !text.contains("panicked"), "{command:?}: {code}\n{text}");
}

#[test]
fn a_missing_or_unsupported_jdk() {
    let folder = scratch("jdks");
    refused(tenure_in(&folder, "Main").env_remove("JAVA_HOME").env("PATH", &folder), "Error: no JDK found");
    refused(tenure_in(&folder, "Main").env("JAVA_HOME", "."), "JAVA_HOME leads to ., which is not a JDK");
    fs::write(folder.join("release"), "JAVA_VERSION=\"11.0.2\"\n").unwrap();
    refused(&mut tenure_in(&folder, "--java-home . Main"), "which is JDK 11.0.2.\ntenure needs JDK 17, 21 or 25.");
}

#[test]
fn a_damaged_jdk() {
    let folder = scratch("damaged-jdk");
    fs::create_dir(folder.join("lib")).unwrap();
    fs::copy(JDK.join("release"), folder.join("release")).unwrap();
    fs::write(folder.join("lib/modules"), "no image").unwrap();
    fs::write(folder.join("lib/libjava.so"), "no library").unwrap();
    refused(&mut tenure_in(&folder, "--java-home . Main"), "libjava.so");
    fs::remove_file(folder.join("lib/libjava.so")).unwrap();
    symlink(JDK.join("lib/libjava.so"), folder.join("lib/libjava.so")).unwrap();
    refused(&mut tenure_in(&folder, "--java-home . Main"), "lib/modules");
}

#[test]
fn a_program_that_is_not_there() {
    for (line, message) in [
        (
            "Absent",
            "Error: Could not find or load main class Absent\nCaused by: java.lang.ClassNotFoundException: Absent",
        ),
        ("-cp classes demo.Edition", "Error: Main method not found in class demo.Edition"),
        ("-cp classes/demo Main", "NoClassDefFoundError: Main (wrong name: demo/Main)"),
        ("-jar", "Error: -jar requires jar file specification"),
        ("-jar absent.jar", "Error: Unable to access jarfile absent.jar"),
        ("-jar newer/stress.class", "Error: Invalid or corrupt jarfile newer/stress.class"),
        ("-jar boot.jar", "no main manifest attribute, in boot.jar"),
        ("-m absent", "java.lang.module.FindException: Module absent not found"),
        ("--add-opens java.base -jar app.jar", "Unable to parse --add-opens <module>=<value>: java.base"),
        ("-Djava.ext.dirs=lib Main", "-Djava.ext.dirs=lib is not supported. Use -classpath instead."),
        ("-Djdk.module.path=modules -m app", "tenure: -Djdk.module.path=modules has no effect"),
        ("@absent", "Error: could not open `absent'"),
    ] {
        refused(&mut tenure_in(&SAMPLE, line), message);
    }
}

#[test]
fn a_word_that_is_no_class_gets_a_hint() {
    let folder = scratch("hints");
    fs::write(folder.join("Draft.java"), "").unwrap();
    for (line, hint) in [
        ("explian 12", "ClassNotFoundException: explian\ntenure: did you mean `tenure explain`?\n"),
        ("help", "tenure: did you mean `tenure --help`?"),
        ("app.jar", "tenure: to run a jar, put -jar before it: -jar app.jar"),
        ("classes/Main.class", "tenure: give the name of the class without .class"),
        ("Absent.java", "tenure: there is no file Absent.java"),
        ("Draft", "tenure: to run the source file, give its name: Draft.java"),
    ] {
        refused(&mut tenure_in(&folder, line), hint);
    }
    for line in ["Absent", "-cp . explian"] {
        assert!(!outcome(&mut tenure_in(&folder, line)).2.contains("tenure:"), "{line}");
    }
    // A class that loads needs none, whatever its name is like.
    fs::copy(SAMPLE.join("newer/stress.class"), folder.join("stress.class")).unwrap();
    fs::write(folder.join("stress.java"), "").unwrap();
    let (code, _, stderr) = outcome(&mut tenure_in(&folder, "-cp . stress"));
    assert_eq!((code, stderr.as_str()), (0, ""));
}

#[test]
fn a_variable_that_holds_more_than_flags() {
    for (name, value, message) in [
        ("JDK_JAVA_OPTIONS", "Main", "Error: Cannot specify main class in environment variable JDK_JAVA_OPTIONS"),
        ("JDK_JAVA_OPTIONS", "-jar", "Error: Option -jar is not allowed in environment variable JDK_JAVA_OPTIONS"),
        ("JAVA_TOOL_OPTIONS", "-cp x", "Unrecognized option: -cp"),
        ("JAVA_TOOL_OPTIONS", "-Da='b", "Unmatched quote in environment variable JAVA_TOOL_OPTIONS"),
    ] {
        refused(tenure_in(&SAMPLE, "-version").env(name, value), message);
    }
}

#[test]
fn a_damaged_class_file() {
    let (folder, whole) = (scratch("damaged-class"), fs::read(SAMPLE.join("newer/stress.class")).unwrap());
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let last_return = whole.iter().rposition(|&byte| byte == 0xb1).unwrap();
    for (bytes, message) in [
        (Vec::new(), "java.lang.ClassFormatError: Truncated class file"),
        (whole[..whole.len() / 2].to_vec(), "java.lang.ClassFormatError: Truncated class file"),
        (with(0, 0), "java.lang.ClassFormatError: Incompatible magic value"),
        (with(7, 99), "java.lang.UnsupportedClassVersionError: stress has been compiled by a more recent version"),
        (with(last_return, 0xac), "java.lang.VerifyError"),
    ] {
        fs::write(folder.join("stress.class"), bytes).unwrap();
        refused(&mut tenure_in(&folder, "-cp . stress"), message);
    }
}

#[test]
fn too_little_memory_to_start() {
    refused(&mut tenure_in(&SAMPLE, "-XX:MaxMetaspaceSize=256k -version"), "OutOfMemoryError: Metaspace");
    let mut limited = Command::new("sh");
    refused(limited.args(["-c", "ulimit -v 500000; exec $0 -Xmx1g -version", crate::common::TENURE]), "heap");
}

#[test]
fn a_jar_that_asks_for_an_agent() {
    let folder = scratch("agent");
    fs::write(folder.join("manifest"), "Main-Class: stress\nLauncher-Agent-Class: stress\n").unwrap();
    let mut jar = Command::new(JDK.join("bin/jar"));
    build(
        jar.args(["-c", "-f", "a.jar", "-m", "manifest", "-C"]).arg(SAMPLE.join("newer")).arg(".").current_dir(&folder),
    );
    refused(&mut tenure_in(&folder, "-jar a.jar"), "tenure does not support Java agents");
}
