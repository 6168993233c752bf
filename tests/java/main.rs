//! Runs each Java case in each mode.
//!
//! A case is `FOLDER/Name.java` with its standard output in `Name.out`. It may hold these lines, usually at its head:
//!
//! - `// flags: ...` for the VM.
//! - `// exit: N`, the exit code if that is not zero.
//! - `// stress: N`, to run it under `-XX:StressGC=N` too.
//! - `// compiled: N`, to run it too with each method compiled at its Nth call, and deoptimised now and then.
//!
//! A file with no `.out` is a helper for the cases of its folder.
//!
//! The first of the [`JDKS`] runs every mode, and each other one the plain mode. Where a newer library changes a case's
//! output, `Name.21.out` has that from JDK 21 on. The cases of a folder such as `since21` need that release.
//!
//! The page on the data areas must show the command and the output of each case in `manual`.

#[path = "../common/jdks.rs"]
mod jdks;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock};

use libtest_mimic::{Arguments, Failed, Trial};
use tenure_jdk::Installation;

use self::jdks::JDKS;

/// The seconds after which a case counts as hung.
const PATIENCE: &str = "300";

/// Lets the cases of a folder that has `Classes.java` make class files with the JDK's own assembler.
const ASSEMBLER: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";
const LAST_WITH_ASSEMBLER: u32 = 21;

/// The classes of one folder, which are compiled when a case first needs them.
type Classes = Arc<LazyLock<PathBuf, Box<dyn FnOnce() -> PathBuf + Send>>>;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java");
    let trials = entries(&root).into_iter().filter(|path| path.is_dir()).flat_map(|folder| trials_of(&folder));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap().to_string_lossy().into_owned()
}

fn run_tool(tool: &mut Command) {
    let output = tool.output().expect("the tests need a JDK's tools");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn compile(jdk: &Installation, folder: &Path, sources: &[PathBuf]) -> PathBuf {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("java").join(stem(folder));
    let tool = |name| Command::new(jdk.home.join("bin").join(name));
    let options = ["-nowarn", "-proc:none", "-encoding", "UTF-8", ASSEMBLER, "-d"];
    run_tool(tool("javac").args(options).arg(&classes).args(sources));
    if needs_assembler(folder) {
        // A copy on the class path serves the JDKs that have none.
        let (include, image) = ("--include=regex:.*/objectweb/asm/.*", jdk.home.join("lib/modules"));
        run_tool(tool("jimage").args(["extract", include, "--dir"]).args([&classes, &image]));
    }
    classes
}

fn needs_assembler(folder: &Path) -> bool {
    folder.join("Classes.java").exists()
}

fn trials_of(folder: &Path) -> Vec<Trial> {
    let is_java = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "java");
    let (name, sources): (_, Vec<_>) = (stem(folder), entries(folder).into_iter().filter(is_java).collect());
    let oldest = name.strip_prefix("since").map_or(0, |release| release.parse().unwrap());
    let jdks: Vec<&Installation> = JDKS.iter().filter(|jdk| jdk.release.feature >= oldest).collect();
    let compilers = jdks.iter().filter(|jdk| !needs_assembler(folder) || jdk.release.feature <= LAST_WITH_ASSEMBLER);
    let Some(&compiler) = compilers.min_by_key(|jdk| jdk.release.feature) else { return Vec::new() };
    let inputs = (folder.to_owned(), sources.clone());
    let classes: Classes = Arc::new(LazyLock::new(Box::new(move || compile(compiler, &inputs.0, &inputs.1))));
    let mut trials = Vec::new();
    for source in sources.iter().filter(|source| source.with_extension("out").exists()) {
        for (index, &jdk) in jdks.iter().enumerate() {
            let case = Arc::new(Case::read(source, jdk));
            let label = |mode| format!("{name}/{}/{mode}/jdk{}", case.class, jdk.release.feature);
            if name == "manual" && index == 0 {
                let shown = Case {
                    expected: fs::read_to_string(source.with_extension("out")).unwrap(),
                    ..Case::read(source, jdk)
                };
                trials.push(Trial::test(label("shown"), move || shown.check_manual()));
            }
            for (mode, flags) in case.modes().into_iter().filter(|(mode, _)| index == 0 || *mode == "plain") {
                let (case, classes) = (case.clone(), classes.clone());
                trials.push(Trial::test(label(mode), move || case.run(&classes, &flags)));
            }
        }
    }
    trials
}

struct Case {
    jdk: &'static Installation,
    class: String,
    source: String,
    expected: String,
}

impl Case {
    fn read(path: &Path, jdk: &'static Installation) -> Self {
        let read = |kind: String| fs::read_to_string(path.with_extension(kind)).ok();
        let kinds = (18..=jdk.release.feature).rev().map(|release| format!("{release}.out")).chain(["out".into()]);
        let (source, expected) = (read("java".into()).unwrap(), kinds.filter_map(read).next().unwrap());
        Self { jdk, class: stem(path), source, expected }
    }

    fn setting(&self, key: &str) -> Option<&str> {
        self.source.lines().find_map(|line| line.strip_prefix("// ")?.strip_prefix(key)?.strip_prefix(": "))
    }

    /// The name and flags of each way in which it is run.
    fn modes(&self) -> Vec<(&'static str, String)> {
        let stress = self.setting("stress").map(|period| ("stress", format!("-XX:StressGC={period}")));
        let early = |calls| format!("-Xbatch -XX:CompileThreshold={calls} -XX:StressDeoptimization=5000");
        let compiled = self.setting("compiled").map(|calls| ("compiled", early(calls)));
        let always = [("plain", String::new()), ("verify", "-XX:+VerifyAfterGC".to_owned())];
        always.into_iter().chain(stress).chain(compiled).collect()
    }

    fn check_manual(&self) -> Result<(), Failed> {
        let flags = self.setting("flags").map(|flags| format!("{flags} ")).unwrap_or_default();
        let session = format!("$ tenure {flags}-cp classes {}\n{}```", self.class, self.expected);
        let is_shown = include_str!("../../docs/data-areas.md").contains(&session);
        if is_shown { Ok(()) } else { Err(format!("docs/data-areas.md lacks:\n{session}").into()) }
    }

    fn run(&self, classes: &Path, mode: &str) -> Result<(), Failed> {
        let folder = tempfile::tempdir()?;
        let output = Command::new("timeout")
            .args(["--signal=KILL", PATIENCE, env!("CARGO_BIN_EXE_tenure")])
            .arg("--java-home")
            .arg(&self.jdk.home)
            .args(mode.split_whitespace().chain(self.setting("flags").unwrap_or_default().split_whitespace()))
            .args(classes.join("Classes.class").exists().then_some(ASSEMBLER))
            .arg("-cp")
            .arg(std::env::join_paths([classes, &classes.join("java.base")])?)
            .arg(&self.class)
            .current_dir(&folder)
            .stdin(Stdio::null())
            .output()?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        if stdout == self.expected && output.status.code() == Some(self.setting("exit").unwrap_or("0").parse()?) {
            return Ok(());
        }
        Err(format!("{}\n--- expected\n{}--- got\n{stdout}--- stderr\n{stderr}", output.status, self.expected).into())
    }
}
