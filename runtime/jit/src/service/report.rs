//! What the compiler tells of its work: `-XX:+PrintCompilation`, `-XX:PrintIR` and the map for `perf`.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::registry::Key;
use crate::ir::Graph;
use crate::{Options, Refusal};

pub struct Report {
    options: &'static Options,
    perf_map: Option<File>,
}

fn name((method, _): Key) -> String {
    // A name may hold any character but a few, and each report is one line.
    format!("{}::{}", method.class(), method.name()).replace(char::is_control, "?")
}

impl Report {
    pub fn new(options: &'static Options) -> Self {
        let open = || {
            // `perf` looks here and nowhere else. A file that another user has planted cannot be removed, and is refused.
            let path = format!("/tmp/perf-{}.map", std::process::id());
            let _ = fs::remove_file(&path);
            File::create_new(&path)
                .inspect_err(|cause| _ = writeln!(io::stderr(), "tenure: cannot create {path}: {cause}"))
                .ok()
        };
        Self { options, perf_map: options.writes_perf_map.then(open).flatten() }
    }

    pub fn optimized(&self, key: Key, graph: &Graph) {
        if self.options.printed_graphs.as_ref().is_some_and(|wanted| name(key).contains(wanted)) {
            let _ = write!(io::stdout(), "graph of {}{}\n{graph}", name(key), if key.1.is_some() { " %" } else { "" });
        }
    }

    pub fn compiled(
        &mut self,
        key: Key,
        number: u64,
        failures: u32,
        time: Duration,
        outcome: &Result<Option<Range<usize>>, Refusal>,
    ) {
        if let (Some(file), Ok(Some(range))) = (&mut self.perf_map, outcome) {
            let _ = file.write_all(format!("{:x} {:x} {}\n", range.start, range.len(), name(key)).as_bytes());
        }
        if self.options.prints_compilation {
            let result = match outcome {
                Ok(Some(range)) => format!("{} bytes of code in {:.1} ms", range.len(), time.as_secs_f64() * 1e3),
                Ok(None) => "COMPILE SKIPPED: it has no room, or is out of date".to_owned(),
                Err(refusal) => format!("COMPILE SKIPPED: {refusal}"),
            };
            let (uptime, size) =
                ((Instant::now() - self.options.start).as_millis(), key.0.code().map_or(0, |code| code.bytecode.len()));
            let (mark, again) = (
                if key.1.is_some() { '%' } else { ' ' },
                if failures > 0 { format!(", retry {failures}") } else { String::new() },
            );
            let _ = writeln!(
                io::stdout(),
                "{uptime:7} {number:4} {mark}    {} ({size} bytes)   {result}{again}",
                name(key)
            );
        }
    }
}
