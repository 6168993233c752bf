//! A worker holds young objects while it is away from the heap: in native code, or waiting for a short-lived thread.
//! A weak root must follow them meanwhile, and a critical section must keep them still.
//!
//! That thread attaches whenever it happens to start, pauses or not, checks a chain that it was sent, and answers with
//! its own. It cannot end until the worker unparks or interrupts it, so a lost wake-up shows as a hang.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tenure_gc::{Global, Handle, Mutator, Strength};
use tenure_threads::{ThreadHandle, Wake};

use crate::node::check_chain;
use crate::worker::{Step, Worker, ensure};

const LENGTH: u64 = 10;
const CRITICAL_POLLS: usize = 100;

/// How the short-lived thread waits, and is woken.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    ParkUntilUnparked,
    ParkUntilInterrupted,
    SleepUntilInterrupted,
    WaitUntilInterrupted,
}

pub(super) fn step(worker: &mut Worker) -> Step {
    use Errand::*;
    let id = worker.fresh_id();
    let chain = worker.new_chain(id, LENGTH)?;
    let weak = worker.mutator.get(chain).to_global(Strength::Weak);
    stay_critical(worker, chain)?;
    let errands = [ParkUntilUnparked, ParkUntilInterrupted, SleepUntilInterrupted, WaitUntilInterrupted];
    match errands.get(worker.random.usize(..2 * errands.len())) {
        Some(&errand) => send_on_errand(worker, errand, worker.share(chain), id)?,
        None => {
            let pause = Duration::from_micros(worker.random.u64(..300));
            worker.mutator.blocking(|| std::thread::sleep(pause));
        }
    }
    let head = Some(worker.mutator.get(chain));
    ensure!(worker.mutator.get_global(&weak) == head, "a weak root has lost the live object at {head:?}");
    check_chain(head, id, LENGTH)
}

/// Offers safepoints inside a critical section, where none may move the object.
fn stay_critical(worker: &mut Worker, object: Handle) -> Step {
    // SAFETY: only the address is kept, and it is never followed.
    let address = |mutator: &Mutator| unsafe { mutator.get(object).raw() }.address();
    worker.mutator.enter_critical();
    let before = address(&worker.mutator);
    for _ in 0..CRITICAL_POLLS {
        worker.mutator.poll();
        worker.mutator.blocking(std::hint::spin_loop);
    }
    let after = address(&worker.mutator);
    worker.mutator.leave_critical();
    ensure!(before == after, "an object moved from {before:?} to {after:?} inside a critical section");
    Ok(())
}

fn send_on_errand(worker: &mut Worker, errand: Errand, message: Global, id: u64) -> Step {
    let (handle, flag) = (ThreadHandle::new(), Arc::new(AtomicBool::new(false)));
    let (world, index, their_handle, their_flag) = (worker.world.clone(), worker.index, handle.clone(), flag.clone());
    let body = move |stacks| {
        let mut child = Worker::attach(world, index, id, their_handle, stacks);
        run_errand(&mut child, errand, &message, id, |_| their_flag.load(Relaxed))
    };
    let child = worker.mutator.blocking(|| worker.world.group.spawn(worker.world.thread_options(), body))?;
    if worker.random.bool() {
        worker.step_aside();
    }
    if errand == Errand::ParkUntilUnparked {
        handle.unpark();
    } else {
        flag.store(true, Relaxed);
        handle.interrupt();
    }
    let answer = worker.mutator.blocking(|| child.join())?;
    check_chain(Some(worker.shared(&answer)?), id + LENGTH, LENGTH)
}

fn run_errand(
    child: &mut Worker,
    errand: Errand,
    message: &Global,
    id: u64,
    interrupted: impl Fn(&Mutator) -> bool,
) -> Step<Global> {
    let answer = child.new_chain(id + LENGTH, LENGTH)?;
    let Worker { thread, mutator, .. } = child;
    let wake = match errand {
        Errand::ParkUntilUnparked | Errand::ParkUntilInterrupted => thread.park(mutator, None, interrupted),
        Errand::SleepUntilInterrupted => thread.sleep(mutator, Duration::MAX, interrupted),
        Errand::WaitUntilInterrupted => {
            thread.enter(mutator, answer);
            let wake = thread.wait(mutator, answer, None, interrupted)?;
            thread.exit(mutator, answer)?;
            wake
        }
    };
    let expected = if errand == Errand::ParkUntilUnparked { Wake::Signalled } else { Wake::Interrupted };
    ensure!(wake == expected, "a wait ended {wake:?}, and should have ended {expected:?}");
    check_chain(Some(child.shared(message)?), id, LENGTH)?;
    Ok(child.share(answer))
}
