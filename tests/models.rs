//! Runs every crate's loom models, which need a build of their own, so that one command tests everything.

use std::path::Path;
use std::process::Command;

#[test]
fn the_loom_models_pass() {
    let output = Command::new(env!("CARGO"))
        .args(["test", "--workspace", "--test", "loom*"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("loom"))
        .env("RUSTFLAGS", "--cfg loom")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .output()
        .unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{stdout}\n{stderr}");
    assert!(!stdout.contains("running 0 tests"), "a file of models was built without any:\n{stdout}");
}
