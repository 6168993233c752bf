//! What the compiler makes of a method, and how it keeps its code. The cases in `java/compiled` test what programs see.

mod cache;
mod passes;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const ASSEMBLER: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";

/// Whether the JDK has the assembler that `Generated` needs.
fn has_assembler() -> bool {
    let has_it = tenure_jdk::find_jdk(None).unwrap().release.feature <= 21;
    if !has_it {
        eprintln!("the tests of generated methods were not run: they need JDK 17 or 21");
    }
    has_it
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// What tenure prints, given the words of `line`. It compiles a method at its 128th call.
fn run(line: &str) -> String {
    static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
        let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiler");
        let mut javac = Command::new("javac");
        javac.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/compiler"));
        output_of(
            javac
                .args([ASSEMBLER, "Passes.java"])
                .args(has_assembler().then_some("Generated.java"))
                .arg("-d")
                .arg(&classes),
        );
        classes
    });
    let mut tenure = Command::new(env!("CARGO_BIN_EXE_tenure"));
    tenure.args([ASSEMBLER, "-Xbatch", "-XX:CompileThreshold=128", "-cp"]).arg(&*CLASSES);
    output_of(tenure.args(line.split_whitespace()))
}
