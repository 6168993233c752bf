//! Real time, without the stretches in which the process was suspended.

use std::time::{Duration, Instant};

/// Whoever keeps a stopwatch reads it more often than this, so a longer gap is a suspension.
const LONGEST_GAP: Duration = Duration::from_millis(500);

pub(crate) struct Stopwatch {
    read_at: Instant,
    elapsed: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { read_at: Instant::now(), elapsed: Duration::ZERO }
    }

    /// The time since the last reading.
    pub fn lap(&mut self) -> Duration {
        let lap = std::mem::replace(&mut self.read_at, Instant::now()).elapsed().min(LONGEST_GAP);
        self.elapsed += lap;
        lap
    }

    /// The time since the start.
    pub fn read(&mut self) -> Duration {
        self.lap();
        self.elapsed
    }
}
