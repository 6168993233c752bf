//! A thread's view of the heap.
//!
//! Invariant M1: a mutator's [`Private`] state belongs to its own thread while that is running, and to the thread
//! that stopped the world otherwise.
//!
//! Invariant M2: the bump pointer is cached in the [`Mutator`] itself. It is written back before every step that
//! could let a pause in, and read again after a pause.

mod allocate;
mod barrier;
pub mod jit;
mod record;
mod refusals;
mod store_log;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tenure_alloc::sync::atomic::AtomicUsize;
use tenure_alloc::{Address, Bytes};

pub use self::allocate::Cursor;
pub use self::record::MutatorId;
use self::record::Private;
pub(crate) use self::record::Record;
use crate::collect::{self, Goal};
use crate::object::Boundary;
use crate::safepoint::{Member, Pause};
use crate::{Cause, Global, Heap, LocalMark, ObjRef, Slot, StackRoots, Stopped, Strength, header};

/// One thread's attachment to a [`Heap`]. It may be moved, and sent to another thread.
///
/// A mutator is *running* or *in native code*. While it runs, it must [`poll`](Self::poll) often, since every pause
/// waits for it. In native code it delays no pause and must not touch the heap.
#[repr(C)]
pub struct Mutator {
    top: Cell<Address>,
    /// How far the fast path may move `top`. It is short of the TLAB's end, and never below `top`.
    end: Cell<Address>,
    boundary: Boundary,
    cards: crate::cards::Cards,
    /// The limit word inside `member`.
    limit_word: Address,
    /// The store log inside `member`.
    store_log: Address,
    member: Arc<Member<Record>>,
    heap: Arc<Heap>,
    stack_limit: Cell<usize>,
    critical_depth: Cell<u32>,
    /// Whether an allocation has needed more than the TLAB held, since that was last asked.
    refilled: Cell<bool>,
    /// How many times in a row a collection has found it no memory.
    refusals: u8,
    /// The mean number of opportunities between forced collections, or zero.
    stress: u32,
    random: RefCell<fastrand::Rng>,
}

impl Mutator {
    pub(crate) fn attach(heap: Arc<Heap>) -> Self {
        let record = Record::new();
        let random = RefCell::new(fastrand::Rng::with_seed(record.id.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
        let member = heap.safepoints.attach(record);
        let mutator = Self {
            top: Cell::default(),
            end: Cell::default(),
            boundary: heap.spaces.boundary(),
            cards: heap.cards.view(),
            limit_word: Address::from_ptr(member.limit_word()),
            // SAFETY: the new mutator is running (M1).
            store_log: unsafe { member.data.private(|private| Address::from_ptr(&raw mut private.stores)) },
            member,
            stack_limit: Cell::new(usize::MAX),
            critical_depth: Cell::new(0),
            refilled: Cell::new(false),
            refusals: 0,
            stress: heap.settings.stress_gc,
            random,
            heap,
        };
        mutator.arm_under_stress();
        mutator
    }

    /// The heap.
    #[inline(always)]
    pub fn heap(&self) -> &Arc<Heap> {
        &self.heap
    }

    /// A number that no other mutator of this process has had.
    pub fn id(&self) -> MutatorId {
        self.member.data.id
    }

    /// The bytes that this mutator has allocated.
    pub fn allocated_bytes(&self) -> Bytes {
        self.write_back();
        self.private(|private| private.allocated())
    }

    #[inline(always)]
    pub(crate) fn private<R>(&self, work: impl FnOnce(&mut Private) -> R) -> R {
        // SAFETY: this thread is running (M1), a mutator is not `Sync`, and no caller's `work` comes back here.
        unsafe { self.member.data.private(work) }
    }

    /// The word that is this thread's stack limit, or zero when it should call [`poll`](Self::poll).
    ///
    /// An interpreter whose stack grows upwards tests `frame >= word` at calls and back edges. If that holds, it
    /// polls, and then compares with [`stack_limit`](Self::stack_limit) to see whether the stack has overflowed.
    /// The word's address is fixed for the mutator's life.
    #[inline(always)]
    pub fn limit_word(&self) -> &AtomicUsize {
        self.member.limit_word()
    }

    /// The limit word's value when no poll is due. At first it is `usize::MAX`.
    #[inline(always)]
    pub fn stack_limit(&self) -> usize {
        self.stack_limit.get()
    }

    /// Sets the stack limit, which is not zero. A poll that is due stays due.
    pub fn set_stack_limit(&self, limit: usize) {
        self.stack_limit.set(limit);
        self.member.set_limit(limit);
    }

    /// Sets the limit of a stack that grows downwards. See [`jit::FLOOR`].
    pub fn set_stack_floor(&self, floor: usize) {
        self.member.set_floor(floor);
    }

    /// A safepoint: stops here if another thread wants a pause.
    #[inline(always)]
    pub fn poll(&mut self) {
        if self.is_poll_due() {
            self.answer_poll();
        }
    }

    /// Whether [`poll`](Self::poll) has anything to do.
    #[inline(always)]
    pub fn is_poll_due(&self) -> bool {
        self.member.is_armed()
    }

    /// Makes a poll due, so that the embedder's slow path runs. The thread's own signal handler may call this.
    pub fn request_poll(&self) {
        self.member.arm();
    }

    /// The slow path of a poll, for code that has found either limit word armed.
    #[cold]
    pub fn answer_poll(&mut self) {
        if self.in_critical() {
            return;
        }
        // Under stress the word stays armed, so that every poll is an opportunity.
        if self.member.answer_poll(if self.stress == 0 { self.stack_limit.get() } else { 0 }) {
            self.write_back();
            self.heap.safepoints.stop_here(&self.member);
            self.reload();
        }
        if self.stress != 0 && self.random.get_mut().u32(..self.stress) == 0 {
            let full = self.random.get_mut().u32(..16) == 0;
            self.try_collect(if full { Goal::Full { clear_soft: false } } else { Goal::Young }, Cause::Stress);
        }
    }

    fn arm_under_stress(&self) {
        if self.stress != 0 {
            self.member.arm();
        }
    }

    /// Runs `wait` as native code: pauses go on without this thread, and objects may have moved when it returns.
    #[inline]
    pub fn blocking<R>(&mut self, wait: impl FnOnce() -> R) -> R {
        /// Comes back from native code even if `wait` unwinds.
        struct Native<'m>(&'m mut Mutator);
        impl Drop for Native<'_> {
            fn drop(&mut self) {
                // SAFETY: `blocking` entered native code just before it made this guard.
                unsafe { self.0.leave_native() }
            }
        }
        // SAFETY: the guard holds the only borrow of the mutator until it leaves native code.
        unsafe { self.enter_native() };
        let _native = Native(self);
        wait()
    }

    /// Goes from running to native code. Inside a critical section the thread stays running.
    ///
    /// # Safety
    /// The mutator is running, and its next use is [`leave_native`](Self::leave_native).
    #[inline]
    pub unsafe fn enter_native(&mut self) {
        if !self.in_critical() {
            self.write_back();
            self.heap.safepoints.enter_native(&self.member);
        }
    }

    /// Comes back from native code, after any pause in progress. It is a safepoint.
    ///
    /// # Safety
    /// The mutator's last use was [`enter_native`](Self::enter_native).
    #[inline]
    pub unsafe fn leave_native(&mut self) {
        if !self.in_critical() && self.heap.safepoints.leave_native(&self.member) {
            self.reload();
        }
    }

    /// Opens a critical section, in which no object moves because every pause waits for this thread. Sections nest.
    ///
    /// Inside one, polls and native transitions do nothing, requests to collect are dropped, and an allocation
    /// that would need a collection fails.
    #[inline]
    pub fn enter_critical(&self) {
        self.critical_depth.set(self.critical_depth.get() + 1);
    }

    /// Closes a critical section, if one is open. A waiting pause starts at the next safepoint.
    #[inline]
    pub fn leave_critical(&self) {
        self.critical_depth.set(self.critical_depth.get().saturating_sub(1));
    }

    /// Whether a critical section is open.
    #[inline(always)]
    pub fn in_critical(&self) -> bool {
        self.critical_depth.get() != 0
    }

    /// Runs a young collection, or a full one if the old generation has too little room for it.
    pub fn collect_young(&mut self, cause: Cause) {
        self.collect(Goal::Young, cause);
    }

    /// Runs a full collection.
    pub fn collect_full(&mut self, cause: Cause) {
        self.collect(Goal::Full { clear_soft: false }, cause);
    }

    /// Runs a full collection that clears every soft reference whose referent is not strongly reachable.
    pub fn collect_full_clearing_soft(&mut self, cause: Cause) {
        self.collect(Goal::Full { clear_soft: true }, cause);
    }

    /// A collection of the same kind that another thread runs after this call began serves this request too.
    fn collect(&mut self, goal: Goal, cause: Cause) {
        let count = |heap: &Heap| goal.served_by().map(|kind| heap.collections(kind));
        let before = count(&self.heap);
        while !self.in_critical() && self.try_collect(goal, cause).is_none() && count(&self.heap) == before {}
    }

    /// Collects for `goal` and returns the memory that it asked for, if any. `None` means that another thread's pause
    /// came first, and has ended.
    fn try_collect(&mut self, goal: Goal, cause: Cause) -> Option<Option<Address>> {
        self.try_pause(|mutator, pause| collect::run(&mutator.heap, pause, goal, cause))
    }

    fn try_pause<R>(&mut self, work: impl FnOnce(&Self, Pause<'_, Record>) -> R) -> Option<R> {
        self.write_back();
        let pause = self.heap.safepoints.stop_others(&self.member);
        // The pause takes the TLAB away, and `work` may use this mutator.
        self.top.take();
        self.end.take();
        let result = pause.map(|pause| work(self, pause));
        self.reload();
        result
    }

    /// Stops every other mutator and runs `operation`. No object moves unless another pause comes first.
    ///
    /// # Panics
    /// Inside a critical section.
    pub fn stop_the_world<R>(&mut self, operation: impl FnOnce(&Stopped<'_>) -> R) -> R {
        assert!(!self.in_critical(), "a thread cannot stop the world from a critical section");
        let mut operation = Some(operation);
        loop {
            let done = self.try_pause(|mutator, pause| operation.take().map(|run| run(&Stopped::new(mutator, &pause))));
            if let Some(result) = done.flatten() {
                return result;
            }
        }
    }

    /// The identity hash of `object`: 31 bits, never zero, and the same wherever the object moves.
    #[inline]
    pub fn identity_hash(&self, object: ObjRef) -> u32 {
        // Relaxed: the hash publishes nothing else.
        match header::hash(object.header().load(Relaxed)) {
            0 => self.install_hash(object),
            hash => hash,
        }
    }

    /// Makes the identity hashes that this mutator gives out from now on follow `seed`.
    pub fn seed_hashes(&self, seed: u64) {
        self.random.borrow_mut().seed(seed);
    }

    fn install_hash(&self, object: ObjRef) -> u32 {
        let fresh = self.random.borrow_mut().u64(1..=header::HASH_MASK);
        let install = |word| (header::hash(word) == 0).then_some(word | fresh << header::HASH_SHIFT);
        object.header().fetch_update(Relaxed, Relaxed, install).map_or_else(header::hash, |_| fresh as u32)
    }

    /// Roots `value` in a new local handle. The slot stays at its address until it is truncated away or released.
    ///
    /// # Safety
    /// The slot is not used after that, and the caller keeps [the raw rule](crate) for what it loads.
    #[inline]
    pub unsafe fn push_local(&self, value: Option<ObjRef>) -> Slot {
        self.private(|private| private.locals.push(value).1)
    }

    /// Opens a scope of local handles.
    #[inline]
    pub fn mark_locals(&self) -> LocalMark {
        self.private(|private| private.locals.mark())
    }

    /// Drops every local handle made since `mark`.
    #[inline]
    pub fn truncate_locals(&self, mark: LocalMark) {
        self.private(|private| private.locals.truncate(mark));
    }

    /// Drops one local handle, whose slot the current scope may use again. Any other slot is left alone.
    pub fn release_local(&self, slot: Slot) {
        self.private(|private| private.locals.release(slot));
    }

    /// Whether `address` is the slot of one of this mutator's local handles.
    pub fn is_local(&self, address: Address) -> bool {
        self.private(|private| private.locals.index_of(address).is_some())
    }

    /// Adds a source of roots, which is visited with this mutator's local handles until it detaches.
    pub fn add_stack_roots(&self, roots: Arc<dyn StackRoots>) {
        self.private(|private| private.hooks.push(roots));
    }

    /// Roots `value` in a new global.
    pub fn new_global(&self, value: Option<ObjRef>, strength: Strength) -> Global {
        self.heap.globals.create(self.id(), value, strength)
    }

    /// Empties the list of pending references and returns its head. The rest follow through `discovered`.
    ///
    /// # Safety
    /// The caller keeps [the raw rule](crate).
    pub unsafe fn take_pending_references(&self) -> Option<ObjRef> {
        self.heap.pending.take()
    }

    /// Blocks until there are pending references.
    pub fn wait_for_pending_references(&mut self) {
        let heap = Arc::clone(&self.heap);
        self.blocking(|| heap.pending.wait());
    }
}

impl Drop for Mutator {
    fn drop(&mut self) {
        self.write_back();
        self.private(|private| private.leave(&self.heap));
        self.heap.safepoints.detach(&self.member);
    }
}
