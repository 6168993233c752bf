//! The memory and processors that this process may use.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
use tenure_alloc::{Bytes, page_size};

/// The least of the machine's memory, the limit on addresses, and the control group's limit if `in_container` is set.
pub fn memory(in_container: bool) -> Bytes {
    // SAFETY: `sysconf` has no preconditions.
    let physical = page_size() * unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) } as usize;
    in_container.then(memory_limit).flatten().into_iter().chain(address_limit()).fold(physical, Bytes::min)
}

fn address_limit() -> Option<Bytes> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to an `rlimit`.
    (unsafe { libc::getrlimit(libc::RLIMIT_AS, &raw mut limit) } == 0).then_some(Bytes(limit.rlim_cur as usize))
}

fn memory_limit() -> Option<Bytes> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    let only_identity = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_identity);
    Some(Bytes(system.process(pid)?.cgroup_limits()?.total_memory as usize))
}

/// The processors that the process may run on, within the control group's quota if `in_container` is set.
pub fn processors(in_container: bool) -> usize {
    let within_quota = || std::thread::available_parallelism().map_or(1, usize::from);
    if in_container { within_quota() } else { affinity().unwrap_or_else(within_quota) }
}

/// Whether the control group allows less memory or fewer processors than the process would otherwise have.
pub fn is_contained() -> bool {
    memory(true) < memory(false) || processors(true) < processors(false)
}

fn affinity() -> Option<usize> {
    // SAFETY: zeroes are an empty set, and the kernel writes no more than the size that it is given.
    unsafe {
        let mut set: libc::cpu_set_t = std::mem::zeroed();
        (libc::sched_getaffinity(0, size_of_val(&set), &mut set) == 0).then(|| libc::CPU_COUNT(&set) as usize)
    }
}
