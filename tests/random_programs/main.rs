//! Runs random Java programs on HotSpot, in the interpreter and compiled, and compares what they compute.
//!
//! `SEEDS=0..10000 cargo test --release --test random_programs -- --nocapture` is a long run. A batch that differs
//! leaves its sources and classes behind.

mod grammar;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use grammar::Grammar;

const TENURE: &str = env!("CARGO_BIN_EXE_tenure");
const RULES: &str = concat!(include_str!("statements.grammar"), include_str!("expressions.grammar"));
/// So many programs share each run of `javac` and of a VM.
const BATCH: u64 = 500;
/// A batch is given up after so many.
const MOST_DIFFERENCES: usize = 10;
/// The seconds after which a run counts as hung.
const PATIENCE: &str = "900";

const HOTSPOT: &str = "-XX:+UseSerialGC -XX:TieredStopAtLevel=1";
const EARLY: &str = "-Xmx256m -Xbatch -XX:CompileThreshold=16";
/// Each batch is compiled with the next of these besides.
const VARIATIONS: [&str; 5] = [
    "-XX:StressGC=300 -XX:StressDeoptimization=2000",
    "-Xmn256k -XX:StressDeoptimization=500",
    "-Xcomp -Xmn256k",
    "-Xmn256k -XX:ReservedCodeCacheSize=256k",
    "-XX:StressGC=300 -XX:DisableOptimizations=inline",
];

/// The lines that `command` prints in `folder`, and then how it ended.
fn run(folder: &Path, command: &str, flags: &str) -> Vec<String> {
    let mut timeout = Command::new("timeout");
    timeout.args(["--signal=KILL", PATIENCE, command]).args(flags.split_whitespace()).current_dir(folder);
    let output = timeout.output().unwrap();
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    stdout.lines().map(str::to_owned).chain([format!("{} {stderr}", output.status).trim().to_owned()]).collect()
}

/// Describes each difference among the programs with these `seeds`.
fn differences(grammar: &Grammar<'_>, seeds: Range<u64>) -> Vec<String> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("random-programs-{}", seeds.start));
    fs::create_dir_all(&folder).unwrap();
    let source: String = seeds.clone().map(|seed| grammar.program(seed) + "\n").collect();
    fs::write(folder.join("Programs.java"), "import java.util.*;\n".to_owned() + &source).unwrap();
    fs::write(folder.join("World.java"), include_str!("World.java")).unwrap();
    let javac = HOTSPOT.replace("-XX", "-J-XX") + " -nowarn -proc:none -Xlint:none Programs.java World.java";
    let messages = run(&folder, "javac", &javac).concat();
    assert!(messages == "exit status: 0", "{messages}");

    let programs = |first: usize| format!("-cp . World {} {}", seeds.start + first as u64, seeds.end);
    let expected = run(&folder, "java", &format!("{HOTSPOT} {}", programs(0)));
    assert_eq!(expected[seeds.clone().count()..], ["exit status: 0"]);
    let variation = VARIATIONS[(seeds.start / BATCH) as usize % VARIATIONS.len()];
    let mut found = Vec::new();
    for mode in ["-Xint".to_owned(), format!("{EARLY} {variation}")] {
        // After a crash it starts again with the next program.
        let mut first = 0;
        while first < expected.len() && found.len() < MOST_DIFFERENCES {
            let flags = format!("{mode} {}", programs(first));
            let lines = run(&folder, TENURE, &flags);
            let differing = expected[first..].iter().zip(&lines).filter(|(expected, line)| expected != line);
            found.extend(differing.map(|(expected, line)| {
                format!("in {}, `tenure {flags}` gives `{line}` for `{expected}`", folder.display())
            }));
            first += lines.len();
        }
    }
    if found.is_empty() {
        fs::remove_dir_all(folder).unwrap();
    }
    found
}

#[test]
fn both_engines_agree_with_hotspot() {
    let seeds = env::var("SEEDS").unwrap_or("0..100".to_owned());
    let (first, end) = seeds.split_once("..").expect("SEEDS is FIRST..END");
    let (grammar, end) = (Grammar::parse(RULES), end.parse::<u64>().unwrap());
    let mut count = 0;
    for start in (first.parse().unwrap()..end).step_by(BATCH as usize) {
        let seeds = start..end.min(start + BATCH);
        let found = differences(&grammar, seeds.clone());
        println!("{seeds:?}: {} differences", found.len());
        found.iter().for_each(|difference| println!("{difference}"));
        count += found.len();
    }
    assert_eq!(count, 0);
}
