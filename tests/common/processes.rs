//! Starts the programs in the test suite's `programs/`, and the tools that look at them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The executable under test.
pub const TENURE: &str = env!("CARGO_BIN_EXE_tenure");
/// The test suite's folder.
pub const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/", env!("CARGO_CRATE_NAME"));

/// The JDK that the executable finds too.
pub static JDK: LazyLock<tenure_jdk::Installation> = LazyLock::new(|| tenure_jdk::find_jdk(None).unwrap());

/// The folder with the compiled programs.
pub static CLASSES: LazyLock<PathBuf> = LazyLock::new(|| {
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join(env!("CARGO_CRATE_NAME"));
    let sources = fs::read_dir(Path::new(SOURCES).join("programs")).unwrap().map(|entry| entry.unwrap().path());
    let sources = sources.filter(|path| path.extension().is_some_and(|extension| extension == "java"));
    output_of(
        Command::new("javac")
            .args(["-g", "-nowarn", "-cp"])
            .arg(reader("heap.jar"))
            .arg("-d")
            .arg(&classes)
            .args(sources),
    );
    classes
});

/// One of the files that `.ci/install-readers` fetches.
pub fn reader(name: &str) -> PathBuf {
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let path = cache.join("tenure-readers").join(name);
    assert!(path.exists(), "{} is missing: run .ci/install-readers", path.display());
    path
}

/// The standard output of `command`, which must succeed.
#[track_caller]
pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error} (.ci/run installs the tools)"));
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    assert!(output.status.success(), "{command:?}: {}\n{stdout}{stderr}", output.status);
    stdout
}

/// Asserts that `text` has each of `parts`, in that order.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} where expected in:\n{text}")).1
    });
}

/// The number that follows the first `label` in `text`.
#[track_caller]
pub fn number_after(text: &str, label: &str) -> u64 {
    let rest = text.split_once(label).unwrap_or_else(|| panic!("no {label:?} in:\n{text}")).1.trim_start();
    rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse().unwrap()
}

/// Waits until `condition` holds.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed() < Duration::from_secs(60), "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// The names of the files in `folder`, sorted.
pub fn files_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// `tenure` with the words of `line`, in `folder`, after the shell has run `prelude`. A `~` in a word is a space.
fn command(folder: &Path, prelude: &str, line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("ulimit -c 0; {prelude}\nexec \"$@\""), "sh", TENURE]);
    command
        .args(line.split_whitespace().map(|word| word.replace('~', " ")))
        .env("CLASSPATH", &*CLASSES)
        .current_dir(folder);
    command
}

/// Kills `child` if it hangs. Dropping the result calls that off.
fn watchdog(child: &Child) -> Sender<()> {
    let (pid, (sender, receiver)) = (child.id(), mpsc::channel());
    std::thread::spawn(move || {
        if receiver.recv_timeout(Duration::from_secs(120)) == Err(RecvTimeoutError::Timeout) {
            send_signal(pid, "KILL");
        }
    });
    sender
}

fn send_signal(pid: u32, name: &str) {
    output_of(Command::new("sh").args(["-c", &format!("kill -{name} {pid}")]));
}

/// A run that has ended, in a folder of its own.
pub struct Ended {
    /// Its process id.
    pub pid: u32,
    /// How it ended.
    pub status: std::process::ExitStatus,
    /// What it printed.
    pub stdout: String,
    /// What it printed on standard error.
    pub stderr: String,
    /// Its working folder.
    pub folder: TempDir,
}

impl Ended {
    /// Runs `tenure` with the words of `line`.
    pub fn run(line: &str) -> Self {
        Self::run_after("", line)
    }

    /// The same, after the shell has run `prelude`.
    pub fn run_after(prelude: &str, line: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = command(folder.path(), prelude, line);
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (pid, _watchdog) = (child.id(), watchdog(&child));
        let output = child.wait_with_output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { pid, status: output.status, stdout, stderr, folder }
    }

    /// A file in its folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The text of such a file.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }
}

/// A program that has printed `ready`, and obeys the lines of its standard input.
pub struct Running {
    /// The process.
    pub child: Child,
    stdout: BufReader<ChildStdout>,
    _watchdog: Sender<()>,
    /// Its working folder.
    pub folder: TempDir,
}

impl Running {
    /// Starts `tenure` with the words of `line`.
    pub fn start(line: &str) -> Self {
        Self::start_after("", line)
    }

    /// The same, after the shell has run `prelude`.
    pub fn start_after(prelude: &str, line: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut child =
            command(folder.path(), prelude, line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut running =
            Self { stdout: BufReader::new(child.stdout.take().unwrap()), _watchdog: watchdog(&child), child, folder };
        running.read_until("ready");
        running
    }

    /// Its process id.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// What it prints, up to a line that starts with `last`.
    pub fn read_until(&mut self, last: &str) -> String {
        let mut text = String::new();
        while !text.lines().next_back().is_some_and(|line| line.starts_with(last)) {
            assert_ne!(self.stdout.read_line(&mut text).unwrap(), 0, "it ended without {last:?}:\n{text}");
        }
        text
    }

    /// Has it do `order`, and returns what it printed meanwhile.
    pub fn order(&mut self, order: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{order}").unwrap();
        self.read_until("ready")
    }

    /// Reads the rest of what it prints, and waits for its end.
    pub fn finish(&mut self) -> std::process::ExitStatus {
        std::io::copy(&mut self.stdout, &mut std::io::sink()).and_then(|_| self.child.wait()).unwrap()
    }

    /// Sends it a signal, such as `TERM`.
    pub fn signal(&self, name: &str) {
        send_signal(self.pid(), name);
    }

    /// A tool's command line, in which `PID` is this process.
    pub fn tool_command(&self, line: &str) -> Command {
        let line = line.replace("PID", &self.pid().to_string());
        let (tool, arguments) = line.split_once(' ').unwrap();
        let mut command = Command::new(if tool == "tenure" { TENURE } else { tool });
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
    }

    /// What a tool prints.
    #[track_caller]
    pub fn tool(&self, line: &str) -> String {
        output_of(&mut self.tool_command(line))
    }

    /// The answer to a command of `jcmd`, through a client that starts faster.
    pub fn jcmd(&self, line: &str) -> String {
        String::from_utf8(self.tool_command("jattach PID jcmd").arg(line).output().unwrap().stdout).unwrap()
    }

    /// Where tools attach.
    pub fn socket(&self) -> PathBuf {
        format!("/tmp/.java_pid{}", self.pid()).into()
    }

    /// Its file of counters.
    pub fn counters(&self) -> PathBuf {
        format!("/tmp/hsperfdata_{}/{}", output_of(Command::new("id").arg("-un")).trim(), self.pid()).into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        if std::thread::panicking() {
            let _ = self.child.kill();
        }
        let _ = self.child.wait();
    }
}
