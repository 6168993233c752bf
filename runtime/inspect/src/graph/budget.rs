//! How much time and memory an analysis may take.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use nix::time::ClockId;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tenure_vm::vm;

/// Why an analysis was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exceeded {
    Time,
    Memory,
}

impl Display for Exceeded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "Finding who holds these would have taken too long.",
            Self::Memory => "There is too little free memory to find who holds these.",
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub bytes: usize,
    pub deadline: Option<Instant>,
    /// The reading of this thread's processor clock before which the deadline does not count.
    pub grace: Duration,
}

/// On a busy machine the deadline can pass before any work is done, so an analysis always gets this much processor time.
const GRACE: Duration = Duration::from_millis(200);

fn processor_time() -> Duration {
    ClockId::CLOCK_THREAD_CPUTIME_ID.now().map_or(Duration::MAX, Duration::from)
}

impl Budget {
    /// Most of the memory that the machine, the container and `-XX:MaxRAM` leave free.
    pub fn of_free_memory(deadline: Option<Instant>) -> Self {
        let grace = processor_time().saturating_add(GRACE);
        let Ok(mut system) = System::new() else { return Self { bytes: 0, deadline, grace } };
        let pid = sysinfo::Pid::from_u32(std::process::id());
        system.refresh_memory();
        system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&[pid]),
            false,
            ProcessRefreshKind::nothing().with_memory(),
        );
        let process = system.process(pid);
        let in_container =
            process.and_then(|process| process.cgroup_limits()).map(|it| it.total_memory.saturating_sub(it.rss));
        let in_max_ram = vm()
            .options()
            .heap
            .machine_memory
            .zip(process)
            .map(|(most, process)| (most.0 as u64).saturating_sub(process.memory()));
        let free = [in_container, in_max_ram].into_iter().flatten().fold(system.available_memory(), u64::min);
        Self { bytes: free as usize / 4 * 3, deadline, grace }
    }

    pub fn less(self, bytes: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(bytes), ..self }
    }

    /// Whether there is time left, and room for `bytes`.
    pub fn check(self, bytes: usize) -> Result<(), Exceeded> {
        match self.deadline {
            _ if bytes > self.bytes => Err(Exceeded::Memory),
            Some(deadline) if Instant::now() > deadline && processor_time() >= self.grace => Err(Exceeded::Time),
            _ => Ok(()),
        }
    }

    /// [`check`](Self::check), for one `step` of a loop in many.
    #[inline(always)]
    pub fn check_at(self, step: usize, bytes: usize) -> Result<(), Exceeded> {
        if step.is_multiple_of(1 << 14) { self.check(bytes) } else { Ok(()) }
    }
}
