//! Builds what the tests run, with the JDK's tools, and runs the executable.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::common::{self, outcome};

/// The JDK that the executable finds too.
pub static JDK: LazyLock<PathBuf> = LazyLock::new(|| tenure_jdk::find_jdk(None).unwrap().home);

/// A folder with the sample application as `classes`, `app.jar` and `modules/app.jar`, and with `boot.jar` and `patch`.
pub static SAMPLE: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, sources) = (scratch("sample"), source("sample"));
    fs::create_dir(folder.join("modules")).unwrap();
    for line in [
        "javac --release 17 -d classes @/app/module-info.java @/app/demo/Main.java @/app/demo/Edition.java",
        "javac --release 17 -d newer @/newer/demo/Edition.java @/boot/extra/Extra.java @/stress.java",
        "javac -d patch --patch-module java.base=@/patch @/patch/java/util/Patched.java",
        "jar -c -f app.jar -e demo.Main -C classes demo --release 17 -C newer demo",
        "jar -c -f modules/app.jar -e demo.Main -C classes .",
        "jar -c -f boot.jar -C newer extra",
    ] {
        let mut words = line.split(' ').map(|word| word.replace('@', sources.to_str().unwrap()));
        build(Command::new(JDK.join("bin").join(words.next().unwrap())).args(words).current_dir(&folder));
    }
    folder
});

/// A file or folder beside this one.
pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drop_in").join(name)
}

/// An empty folder.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("drop_in").join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Runs a tool that must succeed.
pub fn build(command: &mut Command) {
    let (code, stdout, stderr) = outcome(command);
    assert_eq!(code, 0, "{command:?}\n{stdout}{stderr}");
}

/// The executable in `folder`, with the words of `line` and none of the variables that add flags.
pub fn tenure_in(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(common::TENURE);
    for variable in ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(variable);
    }
    command.current_dir(folder).args(line.split_whitespace());
    command
}

/// What `command` prints. It must succeed, with nothing on standard error.
#[track_caller]
pub fn printed(command: &mut Command) -> String {
    let (code, stdout, stderr) = outcome(command);
    assert!(code == 0 && stderr.is_empty(), "{command:?}: {code}\n{stdout}{stderr}");
    stdout
}
