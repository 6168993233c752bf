//! Starting, adopting and ending threads.
#![cfg(not(loom))]

use std::hint::black_box;
use std::sync::mpsc;

use tenure_alloc::{Address, Bytes, page_size};
use tenure_threads::{SpawnError, StackBounds, ThreadGroup, ThreadOptions};

fn resident() -> Bytes {
    let figures = std::fs::read_to_string("/proc/self/statm").unwrap();
    page_size() * figures.split(' ').nth(1).unwrap().parse::<usize>().unwrap()
}

/// Recurses to the native limit, and returns the lowest address reached.
fn dive(limit: Address) -> Address {
    let frame = [1_u8; 1024];
    let here = Address::from_ptr(black_box(&frame));
    if here < limit { here } else { black_box(dive(limit)) }
}

/// Uses all of both stacks, and returns how much of the native one that was.
fn fill(stacks: &StackBounds) -> Bytes {
    // SAFETY: the VM stack is this thread's.
    unsafe { stacks.vm.start.zero(stacks.vm.end - stacks.vm.start) };
    let here = Address::from_ptr(&raw const stacks);
    assert!(stacks.native.contains(&here));
    here - dive(stacks.native.start)
}

#[test]
fn memory_is_flat_through_deep_threads_and_many_threads() {
    let (group, before) = (ThreadGroup::new(), resident());
    let deep = ThreadOptions { stack_size: Bytes::mib(64), daemon: false };
    assert!(group.spawn(deep, |stacks| fill(&stacks)).unwrap().join() >= deep.stack_size);
    for _ in 0..2000 {
        let wave = [(); 50].map(|()| group.spawn(ThreadOptions::default(), |stacks| stacks.vm).unwrap());
        assert!(wave.map(|thread| thread.join()).iter().all(|vm| vm.end - vm.start == Bytes::mib(1)));
    }
    assert_eq!((group.counts().started, group.counts().live), (100_001, 0));
    assert!(resident() < before + Bytes::mib(32), "{} grew to {}", before, resident());
}

#[test]
fn the_group_waits_for_all_but_daemons() {
    let group = ThreadGroup::new();
    let (release, released) = mpsc::channel::<()>();
    let daemon = group.spawn(ThreadOptions { daemon: true, ..Default::default() }, move |_| released.recv()).unwrap();
    let (report, reported) = mpsc::channel();
    let inner = group.clone();
    let parent = move |_| drop(inner.spawn(ThreadOptions::default(), move |_| report.send("child")).unwrap());
    group.spawn(ThreadOptions::default(), parent).unwrap();
    group.wait_for_non_daemons();
    assert_eq!(reported.try_recv(), Ok("child"));
    assert!(!daemon.is_finished() && (group.counts().live, group.counts().daemons) == (1, 1));
    release.send(()).unwrap();
    assert_eq!(daemon.join(), Ok(()));
}

#[test]
fn a_foreign_thread_gets_a_vm_stack_and_keeps_its_own() {
    let group = ThreadGroup::new();
    let adopted = group.adopt(ThreadOptions::default()).unwrap();
    assert!(fill(&adopted.stacks) > Bytes::ZERO && group.counts().live == 1);
    drop(adopted);
    assert_eq!(group.counts().live, 0);
}

#[test]
fn a_thread_that_cannot_start_is_an_error_and_is_not_counted() {
    let group = ThreadGroup::new();
    let error = group.spawn(ThreadOptions { stack_size: Bytes(1 << 60), daemon: false }, drop).unwrap_err();
    assert!(matches!(error, SpawnError::Stacks(_)) && error.to_string().contains("os error 12"), "{error}");
    assert_eq!((group.counts().started, group.counts().live), (0, 0));
}
