//! Native libraries: ours, which call every function of JNI, and the JDK's.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use crate::common::{TENURE, outcome};
use crate::jdks::JDKS;
use crate::support::{JDK, build, scratch, source, tenure_in};

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, sources) = (scratch("jni"), source("jni"));
    let mut javac = Command::new(JDK.join("bin/javac"));
    build(javac.arg("-d").arg(&folder).args(["Exercise.java", "Plugin.java"]).current_dir(&sources));
    for name in ["exercise", "plugin"] {
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-pthread", "-o"]).arg(folder.join(format!("lib{name}.so")));
        cc.args(["include", "include/linux"].map(|headers| format!("-I{}", JDK.join(headers).display())));
        build(cc.arg(sources.join(name).with_extension("c")));
    }
    folder
});

fn exercise(flags: &str, misuse: &str) -> Command {
    tenure_in(
        &BUILT,
        &format!("-Xmx32m -Djava.library.path=. --enable-native-access=ALL-UNNAMED {flags} Exercise {misuse}"),
    )
}

fn passes(flags: &str) {
    let (code, stdout, stderr) = outcome(&mut exercise(flags, ""));
    assert_eq!((code, &*stdout), (0, "done\n"), "{stderr}");
    assert!(stderr.starts_with("Exception in thread \"main\" java.lang.Error: described\n\tat Exercise."), "{stderr}");
}

#[test]
fn every_function_does_what_the_specification_says() {
    passes("");
}

#[test]
fn references_survive_collections_at_any_safepoint() {
    passes("-XX:StressGC=20 -XX:+VerifyAfterGC");
}

#[test]
fn checked_calls_find_nothing_in_correct_code() {
    passes("-Xcheck:jni");
}

#[test]
fn checked_calls_name_each_misuse() {
    for (misuse, message) in [
        ("fatal", "FATAL ERROR in native method: as asked\n\tat Exercise.misuse(Native Method)"),
        ("not-a-class", "FATAL ERROR in native method: JNI received a class argument that is not a class"),
        ("field-type", "FATAL ERROR in native method: Field type mismatch"),
        ("array-type", "FATAL ERROR in native method: Array element type mismatch"),
        ("static-call", "FATAL ERROR in native method: Instance method ID passed to a JNI static call"),
        ("deleted-global", "FATAL ERROR in native method: Bad global or local ref"),
        ("popped-local", "FATAL ERROR in native method: Bad global or local ref"),
        ("overrun", "FATAL ERROR in native method: Released elements failed the bounds check"),
        ("wrong-thread", "FATAL ERROR in native method: Using JNIEnv in the wrong thread"),
        ("pending", "WARNING in native method: JNI call made with exception pending"),
        ("critical", "WARNING in native method: JNI call made inside a critical section"),
    ] {
        let (code, stdout, stderr) = outcome(&mut exercise("-Xcheck:jni", misuse));
        let aborts = message.starts_with("FATAL");
        assert!(stdout.starts_with(message) && code == -i32::from(aborts), "{misuse}: {code}\n{stdout}{stderr}");
    }
}

/// The dynamic symbols of `file` that belong to the VM's interface, and that it defines or else imports.
fn symbols(file: impl AsRef<std::ffi::OsStr>, which: &str) -> Vec<String> {
    let (_, listing, _) = outcome(Command::new("nm").args(["--dynamic", "--format=posix", which]).arg(file));
    let names = listing.lines().filter_map(|line| line.split([' ', '@']).next());
    names.filter(|name| name.starts_with("JVM_") || name.starts_with("jio_v")).map(str::to_owned).collect()
}

#[test]
fn the_executable_exports_all_that_the_libraries_of_the_jdk_import() {
    let exported = symbols(TENURE, "--defined-only");
    let files =
        JDKS.iter().flat_map(|jdk| fs::read_dir(jdk.home.join("lib")).unwrap()).map(|entry| entry.unwrap().path());
    let libraries = files.filter(|file| file.extension().is_some_and(|extension| extension == "so"));
    let mut imported: Vec<_> = libraries.flat_map(|library| symbols(library, "--undefined-only")).collect();
    assert!(imported.len() > 140, "{imported:?}");
    imported.retain(|name| !exported.contains(name));
    assert!(imported.is_empty(), "{imported:?}");
}
