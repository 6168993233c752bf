//! Races the Rust API against HotSpot on the work of `Churn.java`, `Bank.java` and `Spawn.java`.
//!
//! `cargo bench --bench hotspot [-- NAMES AND OPTIONS OF compare]` has `benches/compare` run this executable as if it
//! were a VM. Called that way, as in `hotspot Churn 1 400`, it runs the port of that program and prints its two lines.

mod bank;
mod churn;
#[path = "../common.rs"]
mod common;
mod spawn;

use std::os::unix::process::CommandExt;
use std::process::Command;

const BENCHMARKS: [&str; 6] = ["churn-1", "churn-2", "churn-1000", "locks-1", "locks-64", "spawn"];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    let number = |word: &str| word.parse().expect("the program's arguments are numbers");
    let (checksum, time) = match words[..] {
        [.., "Churn", threads, millions] => churn::main(number(threads), number(millions)),
        [.., "Bank", threads, accounts, thousands] => bank::main(number(threads), number(accounts), number(thousands)),
        [.., "Spawn", threads] => spawn::main(number(threads)),
        [_, "-cp", _, name, ..] => panic!("{name} has no port to the Rust API"),
        _ => {
            let named = words.iter().any(|word| BENCHMARKS.contains(word));
            let mut compare = Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/compare"));
            compare.arg(std::env::current_exe().expect("this executable has a path"));
            panic!(
                "cannot run compare: {}",
                compare.args(&words).args(if named { &[][..] } else { &BENCHMARKS }).exec()
            )
        }
    };
    println!("checksum {checksum}\nnanos {}", time.as_nanos());
}
