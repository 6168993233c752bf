//! Feeds damaged class files to the parser, the verifier and the flow analysis, and reports panics, hangs and runaway
//! allocation. Each input is a function of its seed and the installed JDK, so a reported seed can be run again.
//!
//! `cargo run -p tenure-classfile --example fuzz -- SECONDS [FIRST_SEED]`

#[path = "../tests/classfile/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, process, thread};

use peak_alloc::PeakAlloc;

use self::support::loader::Loader;
use self::support::mutation::{corpus, damaged, exercise};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

/// The process is ended if it needs more address space than this.
const MEMORY_CAP: u64 = 2 << 30;
/// An input that needs more bytes than this is reported.
const RUNAWAY: usize = 256 << 20;
const HANG: Duration = Duration::from_secs(10);

/// The seed in hand. Relaxed: it publishes nothing but itself.
static SEED: AtomicU64 = AtomicU64::new(0);

fn watch_for_hangs() {
    loop {
        let seed = SEED.load(Relaxed);
        thread::sleep(HANG);
        if SEED.load(Relaxed) == seed {
            eprintln!("seed {seed}: no verdict after {HANG:?}");
            process::exit(1);
        }
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1).map(|argument| argument.parse::<u64>());
    let duration = Duration::from_secs(arguments.next().ok_or("usage: fuzz SECONDS [FIRST_SEED]")??);
    let first = arguments.next().transpose()?.unwrap_or_else(|| fastrand::u64(..1 << 60));
    rlimit::Resource::AS.set(MEMORY_CAP, MEMORY_CAP)?;
    println!("first seed {first}");

    let (corpus, mut loader) = (corpus(), Loader::new(support::from_image));
    let (mut verdicts, mut findings, mut most_memory) = (BTreeMap::new(), 0, 0);
    thread::spawn(watch_for_hangs);
    let start = Instant::now();
    for seed in (first..).take_while(|_| start.elapsed() < duration) {
        SEED.store(seed, Relaxed);
        let bytes = damaged(&corpus, seed);
        ALLOCATOR.reset_peak_usage();
        let before = ALLOCATOR.current_usage();
        let verdict = catch_unwind(AssertUnwindSafe(|| exercise(&bytes, &mut loader)));
        let memory = ALLOCATOR.peak_usage().saturating_sub(before);
        most_memory = most_memory.max(memory);
        match verdict {
            Ok(verdict) if memory <= RUNAWAY => *verdicts.entry(verdict).or_insert(0_u64) += 1,
            _ => {
                eprintln!("seed {seed}: {}", if verdict.is_ok() { "runaway allocation" } else { "panic" });
                findings += 1;
            }
        }
    }
    println!("{verdicts:?}; at most {most_memory} bytes for one input; {findings} findings");
    if findings == 0 { Ok(()) } else { Err("the seeds above need attention".into()) }
}
