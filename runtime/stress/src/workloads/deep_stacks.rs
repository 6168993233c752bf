//! Recursion on both of a thread's stacks. Each level keeps a reference in a frame on the VM stack and nowhere else,
//! allocates or blocks at the bottom, and checks its reference on the way back.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use tenure_gc::{Address, Bytes, ObjRef, RootVisitor, Slot, StackRoots};

use super::churn;
use crate::node::{NODE_SIZE, check_link};
use crate::worker::{Step, Worker};

/// Only this many workers go to the very limit, since each then keeps a whole stack resident.
const DIVERS: usize = 8;
const USUAL_DEPTH: usize = 300;
/// Bounds the time of a dive when the stacks are huge.
const GREATEST_DEPTH: usize = 50_000;

/// The frames on a VM stack. Each starts with a reference.
struct Frames {
    stack: Range<Address>,
    /// Written only while the worker runs, so safepoints order them.
    count: AtomicUsize,
    frame_size: AtomicUsize,
}

impl Frames {
    fn start_of(&self, level: usize) -> Address {
        self.stack.start + Bytes(self.frame_size.load(Relaxed)) * level
    }

    /// # Safety
    /// The frame fits in the stack, and is written before it is read or counted.
    unsafe fn slot(&self, level: usize) -> Slot {
        // SAFETY: the caller's promise. Frames are aligned.
        unsafe { Slot::at(self.start_of(level)) }
    }
}

// SAFETY: every counted frame is visited, and only the running worker writes frames.
unsafe impl StackRoots for Frames {
    fn visit(&self, visitor: &mut RootVisitor<'_>) {
        for level in 0..self.count.load(Relaxed) {
            // SAFETY: the frame is counted.
            visitor.visit(unsafe { self.slot(level) });
        }
    }
}

pub(super) struct DeepStack(Arc<Frames>);

/// One descent. Only every `stride`th level makes a node, so that the descent keeps to the worker's allowance.
struct Dive<'a> {
    frames: &'a Frames,
    id: u64,
    depth: usize,
    stride: usize,
}

impl DeepStack {
    pub(super) fn new(worker: &Worker) -> Self {
        let frames = Arc::new(Frames { stack: worker.stacks.vm.clone(), count: 0.into(), frame_size: 0.into() });
        worker.mutator.add_stack_roots(frames.clone());
        Self(frames)
    }

    pub(super) fn step(&self, worker: &mut Worker) -> Step {
        // Small frames reach the native stack's limit first, and large ones the VM stack's.
        let (depth, frame_size) = match worker.index < DIVERS && worker.once_in(20) {
            true => (GREATEST_DEPTH, 8 << worker.random.u32(..8)),
            false => (worker.random.usize(..USUAL_DEPTH), 32),
        };
        self.0.frame_size.store(frame_size, Relaxed);
        let stride = 2 * depth * NODE_SIZE / worker.world.allowance().0 + 1;
        Dive { frames: &self.0, id: worker.fresh_id(), depth, stride }.descend(worker, 0, None)
    }
}

impl Dive<'_> {
    fn descend(&self, worker: &mut Worker, level: usize, mut object: Option<ObjRef>) -> Step {
        let vm_full = self.frames.start_of(level + 1) > self.frames.stack.end;
        let native_full = Address::from_ptr(&raw const level) < worker.stacks.native.start;
        if level == self.depth || vm_full || native_full {
            worker.step_aside();
            return churn::step(worker);
        }
        let id = self.id + (level / self.stride) as u64;
        if level.is_multiple_of(self.stride) {
            // SAFETY: the reference goes into the frame before the next safepoint.
            object = worker
                .scope(|worker| worker.new_node(id).map(|node| Some(unsafe { worker.mutator.get(node).raw() })))?;
        }
        // SAFETY: the frame fits, and is written here.
        let slot = unsafe { self.frames.slot(level) };
        slot.store(object);
        self.frames.count.store(level + 1, Relaxed);
        let below = self.descend(worker, level + 1, object);
        self.frames.count.store(level, Relaxed);
        below.and_then(|()| check_link(slot.load().map(|object| worker.mutator.adopt(object)), Some(id)))
    }
}
