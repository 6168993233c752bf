//! Tracing a graph: serial while it is small, parallel once it is large.
//!
//! A [`Tracer`] works off a private stack, so nothing recurses. It starts alone, with no atomic operations. If there is
//! still work after a while, it switches to its atomic form and shares packets of tasks through a [`Pool`].

#[cfg(not(loom))]
use crossbeam_deque::Injector;
use tenure_alloc::Address;
use tenure_alloc::sync::atomic::AtomicUsize;
use tenure_alloc::sync::atomic::Ordering::Relaxed;
use tenure_alloc::sync::{Mutex, spin_until, yield_now};

#[cfg(loom)]
use self::modelled::Injector;
use super::crew::Helpers;
use crate::{Slot, arch};

/// A tracer looks up from its work after this many tasks.
const STEPS: usize = 512;
/// Helpers are called after this many tasks, which take a few times as long as waking them.
const SERIAL_STEPS: usize = 32 * STEPS;

/// One piece of work in 64 bits: an address, or a run of slots, or a run of positions in a list of cards.
#[derive(Clone, Copy)]
pub(super) struct Task(u64);

pub(super) enum Run {
    Slots(Slot, usize),
    Cards(usize, usize),
}

impl Task {
    const COUNT_SHIFT: u32 = 35;
    const LONGEST: usize = 1 << 27;
    /// A run of this length is not split.
    const SHORT: usize = 64;
    const CARDS: u64 = 1 << 63;

    /// What the address means is up to the tracer.
    #[inline(always)]
    pub(super) fn single(address: Address) -> Self {
        Self(address.0 as u64)
    }

    #[inline(always)]
    pub(super) fn as_single(self) -> Option<Address> {
        (self.0 >> Self::COUNT_SHIFT == 0).then_some(Address(self.0 as usize))
    }

    /// Pushes the `count` slots from `first` on.
    #[inline]
    pub(super) fn push_slots(stack: &mut Vec<Self>, first: Slot, count: usize) {
        for done in (0..count).step_by(Self::LONGEST) {
            stack.push(Self::run(0, first.skip(done).address().0, (count - done).min(Self::LONGEST)));
        }
    }

    /// Pushes the first `count` positions of the list of cards, which has at most one entry for each card there is.
    pub(super) fn push_cards(stack: &mut Vec<Self>, count: usize) {
        stack.extend((count != 0).then(|| Self::run(Self::CARDS, 0, count)));
    }

    #[inline(always)]
    fn run(tag: u64, start: usize, count: usize) -> Self {
        Self(tag | (count as u64) << Self::COUNT_SHIFT | start as u64)
    }

    /// Returns the start of this run. The rest goes on `stack` in halves, the largest deepest, where helpers find them.
    #[inline]
    pub(super) fn split(self, stack: &mut Vec<Self>) -> Run {
        let (tag, start) = (self.0 & Self::CARDS, self.0 as usize % (1 << Self::COUNT_SHIFT));
        let mut count = ((self.0 ^ tag) >> Self::COUNT_SHIFT) as usize;
        let stride = if tag == 0 { Slot::SIZE.0 } else { 1 };
        while count > Self::SHORT {
            let kept = count / 2;
            stack.push(Self::run(tag, start + kept * stride, count - kept));
            count = kept;
        }
        // SAFETY: a run of slots was made from a slot, and stays within its array.
        if tag == 0 { Run::Slots(unsafe { Slot::at(Address(start)) }, count) } else { Run::Cards(start, count) }
    }
}

/// One thread's share of a trace.
pub(super) trait Tracer: Send + Sized {
    fn stack(&mut self) -> &mut Vec<Task>;

    /// Does about `steps` tasks, or all that are on the stack. If `PARALLEL`, other tracers are at work too.
    fn step<const PARALLEL: bool>(&mut self, steps: usize);

    /// Takes over the results of a helper that has finished.
    fn absorb(&mut self, helper: Self);
}

fn step<const PARALLEL: bool>(tracer: &mut impl Tracer) {
    arch::with_bit_instructions(
        #[inline(always)]
        || tracer.step::<PARALLEL>(STEPS),
    );
}

/// Traces all that `leader`'s stack reaches, with tracers from `recruit` if it is worth it. Returns how many took part.
pub(super) fn trace<T: Tracer>(leader: &mut T, helpers: &mut Helpers, recruit: impl Fn() -> T + Sync) -> usize {
    let mut done = 0;
    while helpers.workers == 1 || done < SERIAL_STEPS || leader.stack().len() < 2 {
        if leader.stack().is_empty() {
            return 1;
        }
        step::<false>(leader);
        done += STEPS;
    }
    let pool = Pool::new(helpers.workers);
    let finished = Mutex::new(Vec::new());
    let help = || {
        let Some(packet) = pool.take() else { return };
        let mut helper = recruit();
        *helper.stack() = packet;
        share(&mut helper, &pool);
        finished.lock().push(helper);
    };
    helpers.run(&help, || share(leader, &pool));
    let finished = std::mem::take(&mut *finished.lock());
    let workers = 1 + finished.len();
    finished.into_iter().for_each(|helper| leader.absorb(helper));
    workers
}

/// Works until the whole trace is done. `tracer` starts with work that `pool` has counted.
fn share(tracer: &mut impl Tracer, pool: &Pool<Vec<Task>>) {
    loop {
        while !tracer.stack().is_empty() {
            let stack = tracer.stack();
            if stack.len() > 1 && pool.is_hungry() {
                // Tasks grow towards the bottom of the stack, so every other one is a fair share.
                let mut give = [true, false].into_iter().cycle();
                pool.offer(stack.extract_if(.., |_| give.next() == Some(true)).collect());
            }
            step::<true>(tracer);
        }
        pool.finish();
        let Some(mut packet) = pool.take() else { return };
        tracer.stack().append(&mut packet);
    }
}

/// Packets of work that any worker may take, and the count that tells when all work is done.
///
/// Invariant W1: `unfinished` counts the packets on offer and the workers that have work. Only such a worker offers a
/// packet, so zero is final. Results are published by the [`Crew`](super::crew::Crew), not by this count.
pub struct Pool<P> {
    packets: Injector<P>,
    unfinished: AtomicUsize,
    workers: usize,
}

impl<P> Pool<P> {
    /// A pool for up to `workers`, of which the caller has all the work so far.
    pub fn new(workers: usize) -> Self {
        Self { packets: Injector::new(), unfinished: AtomicUsize::new(1), workers }
    }

    /// Whether some worker has nothing to do and nothing to take.
    #[inline]
    pub fn is_hungry(&self) -> bool {
        self.unfinished.load(Relaxed) < self.workers
    }

    /// Gives away part of the caller's work.
    pub fn offer(&self, packet: P) {
        self.unfinished.fetch_add(1, Relaxed);
        self.packets.push(packet);
    }

    /// Says that the caller has no work left.
    pub fn finish(&self) {
        self.unfinished.fetch_sub(1, Relaxed);
    }

    /// Waits for a packet, or returns `None` once all work is done.
    pub fn take(&self) -> Option<P> {
        let mut packet = None;
        wait_until(|| {
            packet = self.packets.steal().success();
            packet.is_some() || self.unfinished.load(Relaxed) == 0
        });
        packet
    }
}

/// Waits for another collector thread, which is at work. It may need this processor, so the spinning is broken up.
pub(super) fn wait_until(mut done: impl FnMut() -> bool) {
    while !spin_until(&mut done) {
        yield_now();
    }
}

/// Loom cannot see inside crossbeam's queue, so its models get one that promises the same and no more.
#[cfg(loom)]
mod modelled {
    use std::collections::VecDeque;

    use crossbeam_deque::Steal;
    use tenure_alloc::sync::Mutex;

    pub(super) struct Injector<P>(Mutex<VecDeque<P>>);

    impl<P> Injector<P> {
        pub(super) fn new() -> Self {
            Self(Mutex::new(VecDeque::new()))
        }

        pub(super) fn push(&self, packet: P) {
            self.0.lock().push_back(packet);
        }

        pub(super) fn steal(&self) -> Steal<P> {
            self.0.lock().pop_front().map_or(Steal::Empty, Steal::Success)
        }
    }
}
