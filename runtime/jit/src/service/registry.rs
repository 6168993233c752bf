//! What is hot, what has been compiled, and what becomes of code.
//!
//! Code is *current* while calls or loops are led into it. It is *retired* when newer code takes its place or it has gone
//! cold, and *invalid* when an assumption breaks. Either way it is freed at a pause that finds no frame of it.

use std::time::{Duration, Instant};

use foldhash::HashMap;
use tenure_gc::Global;
use tenure_vm::compiled::{Assumption, Code};
use tenure_vm::{ClassGroup, Method};

use super::memory::CodeMemory;
use crate::ir::Id;
use crate::plan::Hoisting;

/// The least and the most time before another sweep for invalid code that still had a frame.
const SWEEP_DELAYS: (Duration, Duration) = (Duration::from_millis(20), Duration::from_secs(10));

/// A method, with the step of a loop if the code is to take a frame over there.
pub type Key = (Id<Method>, Option<usize>);

#[derive(Default)]
pub enum Status {
    #[default]
    Idle,
    /// It waits its turn. The root is that of its class's mirror, which it does not keep alive.
    Queued(Global),
    Compiling,
    /// It cannot be compiled.
    Refused,
}

#[derive(Default)]
pub struct Target {
    pub status: Status,
    /// How much the interpreter has run it since it was last compiled.
    pub heat: u64,
    /// How often it has been compiled again because its code did not hold.
    pub failures: u32,
    /// How often a hoisted check has failed.
    pub hoisting_failures: u32,
    /// The start of its current code.
    pub code: Option<usize>,
    /// Whether that code has been unlinked to see if it is still used.
    pub is_dormant: bool,
    /// Whether that code has left for the interpreter.
    pub has_exited: bool,
}

impl Target {
    pub fn hoisting(&self) -> Hoisting {
        [Hoisting::Any, Hoisting::Unconditional].get(self.hoisting_failures as usize).copied().unwrap_or(Hoisting::None)
    }
}

pub struct Installed {
    pub code: Box<Code>,
    pub assumptions: Vec<Assumption>,
    /// The array by which its class keeps its constants.
    pub retained: Option<Global>,
    /// How many were installed before it.
    pub number: u64,
    pub is_invalid: bool,
}

impl Installed {
    pub fn key(&self) -> Key {
        key_of(&self.code)
    }
}

pub fn key_of(code: &Code) -> Key {
    (Id(code.method), code.loop_step)
}

#[derive(Default)]
pub struct Registry {
    /// `None` until the first method is compiled.
    pub memory: Option<CodeMemory>,
    pub targets: HashMap<Key, Target>,
    pub queue: Vec<Key>,
    /// By its start.
    pub installed: HashMap<usize, Installed>,
    pub is_compiling: bool,
    /// What has broken since the compilation in progress began.
    pub broken: Vec<Assumption>,
    /// The bytes of the code that is no longer current.
    pub retired_bytes: usize,
    /// When to look again for invalid code with no frame, whose constants may keep a class loaded.
    pub next_sweep: Option<Instant>,
    sweep_delay: Duration,
    pub compiled: u64,
    pub compile_time: Duration,
}

impl Registry {
    /// Stops leading anything into the current code of `key`.
    pub fn retire(&mut self, key: Key) {
        let Some(target) = self.targets.get_mut(&key) else { return };
        if let Some(start) = target.code.take() {
            if key.1.is_none() {
                key.0.unlink_code();
            }
            (target.is_dormant, target.has_exited) = (false, false);
            self.retired_bytes += self.installed[&start].code.range.len();
        }
    }

    pub fn is_current(&self, code: &Code) -> bool {
        self.targets.get(&key_of(code)).is_some_and(|target| target.code == Some(code.range.start))
    }

    /// Makes the code that rests on `assumption` invalid, and returns whether there is any.
    pub fn invalidate(&mut self, assumption: Assumption) -> bool {
        let resting = self.installed.iter().filter(|(_, installed)| installed.assumptions.contains(&assumption));
        let starts: Vec<_> = resting.map(|(&start, _)| start).collect();
        for start in &starts {
            let installed = self.installed.get_mut(start).expect("it was just found");
            (installed.is_invalid, self.sweep_delay) = (true, Duration::ZERO);
            let key = installed.key();
            if let Some(target) = self.targets.get_mut(&key).filter(|target| target.code == Some(*start)) {
                target.failures += u32::from(matches!(assumption, Assumption::CallSite(_)));
                self.retire(key);
            }
        }
        !starts.is_empty()
    }

    /// Retires the code that has not been used since the last time, and unlinks the rest to see.
    pub fn age(&mut self) {
        let current: Vec<_> =
            self.targets.iter().filter(|(_, it)| it.code.is_some()).map(|(&key, it)| (key, it.is_dormant)).collect();
        for (key, is_dormant) in current {
            if is_dormant {
                self.retire(key);
            } else if let Some(target) = self.targets.get_mut(&key) {
                target.is_dormant = true;
                key.1.is_none().then(|| key.0.unlink_code());
            }
        }
    }

    /// Retires the older half of the code, however much it is used.
    pub fn retire_older_half(&mut self) {
        let current = self.installed.values().filter(|installed| self.is_current(&installed.code));
        let mut current: Vec<_> = current.map(|installed| (installed.number, installed.key())).collect();
        current.sort_unstable_by_key(|entry| entry.0);
        current[..current.len().div_ceil(2)].iter().for_each(|&(_, key)| self.retire(key));
    }

    /// Takes the code that is `unwanted` out of the cache.
    pub fn free(&mut self, unwanted: impl Fn(&Self, &Installed) -> bool) -> Vec<Installed> {
        let starts: Vec<_> =
            self.installed.iter().filter(|(_, it)| unwanted(self, it)).map(|(&start, _)| start).collect();
        let freed: Vec<_> = starts.iter().filter_map(|start| self.installed.remove(start)).collect();
        if let Some(memory) = &mut self.memory {
            freed.iter().for_each(|installed| memory.release(&installed.code.range));
        }
        freed
    }

    /// After a sweep, sets the time of the next if invalid code is left. Each wait is twice as long as the last.
    pub fn plan_sweep(&mut self) {
        self.sweep_delay = (self.sweep_delay * 2).clamp(SWEEP_DELAYS.0, SWEEP_DELAYS.1);
        let is_needed = self.installed.values().any(|installed| installed.is_invalid);
        self.next_sweep = is_needed.then(|| Instant::now() + self.sweep_delay);
    }

    /// Forgets all about the methods of the groups that are `dead`.
    pub fn forget(&mut self, dead: &dyn Fn(&ClassGroup) -> bool) {
        self.free(|_, installed| dead(installed.code.method.class().group()));
        self.queue.retain(|key| !dead(key.0.class().group()));
        self.targets.retain(|key, _| !dead(key.0.class().group()));
    }
}
