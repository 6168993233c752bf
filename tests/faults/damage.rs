//! Damaged jars, class files, argument files and attach requests, and absurd sizes, under a cap on memory and time.

use std::fs;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::support::{CLASSES, Ended, Running, assert_has, output_of};
use crate::{cases, orderly};

/// 3 GiB of address space.
const MEMORY_CAP: &str = "ulimit -v 3145728; export MALLOC_ARENA_MAX=2";

/// Runs `line` under that cap and one of 30 seconds of processor time, in a folder with a link to `file`.
fn capped(file: &Path, line: &str) -> Ended {
    Ended::run_after(
        &format!("{MEMORY_CAP}; ulimit -t 30; unset CLASSPATH; ln -s {} .", file.display()),
        &format!("-Xmx32m {line}"),
    )
}

/// `bytes` after one to three flips, overwrites with extreme numbers, cuts or repeats.
fn damaged(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..=3) {
        let at = random.usize(..bytes.len());
        let span = at..bytes.len().min(at + random.usize(1..=4));
        match random.u8(..8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, bytes[span].to_vec())),
            2..=4 => bytes[span].fill([0, 0x7f, 0xff][random.usize(..3)]),
            _ => bytes[at] ^= 1 << random.u8(..8),
        }
    }
    bytes
}

/// Runs each of `lines` on damaged copies of `whole`, in a file of this name. Some must be refused.
fn sweep(name: &str, whole: &[u8], lines: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut refused) = (folder.path().join(name), 0);
    fs::write(&file, whole).unwrap();
    lines.iter().for_each(|line| assert_eq!(capped(&file, line).stdout, "hello 5000000000\n"));
    for (seed, line) in (0..cases(12) as u64).zip(lines.iter().cycle()) {
        fs::write(&file, damaged(whole, &mut Rng::with_seed(seed))).unwrap();
        let run = capped(&file, line);
        orderly(&run, &format!("seed {seed} of {line}"));
        refused += usize::from(!run.status.success());
    }
    assert!(refused > 0);
}

/// A jar of the file `Hello.class` in `folder`.
fn jar_of(folder: &Path, jar: &Path) {
    let mut command = Command::new("jar");
    command.args(["-c", "--date=2020-01-01T00:00:00Z", "-e", "Hello", "-f"]).arg(jar);
    output_of(command.arg("Hello.class").current_dir(folder));
}

#[test]
fn damaged_jars() {
    let jar = CLASSES.join("hello.jar");
    jar_of(&CLASSES, &jar);
    sweep("a.jar", &fs::read(jar).unwrap(), &["-jar a.jar", "-cp a.jar Hello", "-Xbootclasspath/a:a.jar Hello"]);
}

#[test]
fn damaged_class_files() {
    let whole = fs::read(CLASSES.join("Hello.class")).unwrap();
    sweep("Hello.class", &whole, &["Hello", "-Xbootclasspath/a:. Hello"]);
}

#[test]
fn damaged_argument_files() {
    let text = format!(
        "# flags\n-Xss1m -XX:NewRatio=2 -XX:MaxMetaspaceSize=99m \"-Da=b\\t\\\n  c\" '-ea:x...' -Xlog:gc=off:stderr:uptime\n\
         --add-opens java.base/java.lang=ALL-UNNAMED -cp '{}' Hello\n",
        CLASSES.display()
    );
    sweep("arguments", text.as_bytes(), &["@arguments"]);
}

#[test]
fn damaged_attach_requests() {
    let mut subject = Running::start_after(MEMORY_CAP, "-Xmx32m -XX:+StartAttachListener Idle");
    let requests = [
        "jcmd\0GC.class_histogram -all=true -parallel=99999999999999999999",
        "jcmd\0GC.heap_dump -gz=-2147483648 'a dump'",
        "jcmd\0VM.log what=\"gc*=off\" output=#99999999999 decorators=,,,",
        "jcmd\0VM.native_memory summary scale=GB",
        "jcmd\0help \"Thread.print\"",
        "setflag\0HeapDumpOnOutOfMemoryError\x001",
        "printflag\0MaxHeapSize",
    ];
    for (seed, request) in (0..cases(70) as u64).zip(requests.iter().cycle()) {
        let request = damaged(format!("1\0{request}\0\0\0").as_bytes(), &mut Rng::with_seed(seed));
        let mut client = UnixStream::connect(subject.socket()).unwrap();
        // The VM may hang up with some of the request unread.
        let _ = client.write_all(&request).and_then(|()| client.shutdown(Shutdown::Write));
        let _ = client.read_to_end(&mut Vec::new());
    }
    let histogram = subject.jcmd("GC.class_histogram");
    assert!(histogram.lines().any(|line| line.split_whitespace().skip(1).eq(["3", "24", "Idle"])), "{histogram}");
    subject.signal("TERM");
    assert_eq!(subject.finish().code(), Some(143));
}

#[test]
fn endless_input_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (class, jar) = (folder.path().join("Hello.class"), folder.path().join("large.jar"));
    fs::File::create(&class).unwrap().set_len(65 << 20).unwrap();
    jar_of(folder.path(), &jar);
    for (file, line, cause) in [
        (&jar, "-Xbootclasspath/a:large.jar Hello", "ClassFormatError: Hello in large.jar is larger than 64 MiB"),
        (&jar, "-jar large.jar", "OutOfMemoryError: Java heap space"),
        (&class, "-Xbootclasspath/a:. Hello", "is larger than 64 MiB"),
        (&class, "@/dev/zero", "argument file `/dev/zero' is larger than 16 MiB"),
        (&class, "-jar /dev/zero", "Invalid or corrupt jarfile /dev/zero"),
    ] {
        assert_has(&orderly(&capped(file, line), line), &[cause]);
    }
}

#[test]
fn absurd_sizes_are_refused() {
    for (flag, cause) in [
        ("-Xmx33g", "it must be at most 32512m"),
        ("-Xmx31g", "no room for a heap of -Xmx31g"),
        ("-Xmx99999999999999999999", "Invalid maximum heap size"),
        ("-Xss100g", "Invalid thread stack size"),
        ("-Xss1g", "no room for a thread's stacks"),
        ("-XX:ReservedCodeCacheSize=100t", "outside the allowed range"),
        ("-XX:ParallelGCThreads=2000000000", "outside the allowed range"),
    ] {
        assert_has(&orderly(&capped(&CLASSES, &format!("{flag} -cp faults Hello")), flag), &[cause]);
    }
    let text = orderly(&capped(&CLASSES, "-cp faults Absurd"), "Absurd");
    assert_eq!(text.matches("refused with java.lang.OutOfMemoryError").count(), 7, "{text}");
    assert_has(&text, &["refused with java.lang.IllegalArgumentException"]);
}
