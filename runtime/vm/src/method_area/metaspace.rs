//! Metaspace: the arenas that hold class metadata, their limit, and unloading.

use std::alloc::Layout;
use std::mem::{self, MaybeUninit};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use parking_lot::Mutex;
use tenure_alloc::{Bytes, ChunkPool};
use tenure_gc::{Cause, Global, PauseKind, ShapeId};

use super::shape_table::{bound_class, unbind_shape};
use super::{Class, ClassGroup, Loader};
use crate::thread::Shortage;
use crate::{Java, Thread, vm};

const THRESHOLD_REACHED: Cause = Cause::Requested("Metadata GC Threshold");

/// Every group, and the chunks from which their arenas are cut.
pub(crate) struct Metaspace {
    pub pool: Arc<ChunkPool>,
    groups: Mutex<Vec<Arc<ClassGroup>>>,
    pub loader_creation: Mutex<()>,
    initial_threshold: usize,
    /// Defining a class with more than this committed starts a full collection.
    threshold: AtomicUsize,
    /// The number of full collections when dead groups were last looked for.
    swept_after: AtomicU64,
    pub loaded: AtomicU64,
    pub unloaded: AtomicU64,
    /// The bytes that unloaded classes had used.
    pub freed: AtomicUsize,
}

impl Metaspace {
    /// Returns it with the boot loader.
    pub fn new(threshold: Bytes, limit: Option<Bytes>) -> (Self, &'static Loader) {
        let metaspace = Self {
            pool: Arc::new(ChunkPool::new(limit)),
            groups: Mutex::default(),
            loader_creation: Mutex::default(),
            initial_threshold: threshold.0,
            threshold: AtomicUsize::new(threshold.0),
            swept_after: AtomicU64::new(0),
            loaded: AtomicU64::new(0),
            unloaded: AtomicU64::new(0),
            freed: AtomicUsize::new(0),
        };
        let boot = metaspace.add_group(None, true, Some(Loader::new(true)));
        (metaspace, boot.loader().expect("it was just given one"))
    }

    pub(super) fn add_group(
        &self,
        anchor: Option<Global>,
        permanent: bool,
        loader: Option<Loader>,
    ) -> &'static ClassGroup {
        let owner = Arc::new(ClassGroup::new(self.pool.clone(), anchor, permanent, loader));
        // SAFETY: the list keeps the group until its anchor is dead, and then nothing refers to it (M2).
        let group = unsafe { &*Arc::as_ptr(&owner) };
        if let Some(loader) = group.loader() {
            loader.group.publish(group);
        }
        self.groups.lock().push(owner);
        group
    }

    /// The class of `shape`, which may have been released, if it is `wanted`. No class is freed while that is asked.
    pub fn with_shape(&self, shape: ShapeId, wanted: impl FnOnce(&Class) -> bool) -> Option<&'static Class> {
        let _groups = self.groups.lock();
        bound_class(shape).filter(|class| wanted(class))
    }

    /// Calls `visit` on each group that is not known to be dead. It must not reach a safepoint.
    pub fn for_each_group(&self, visit: impl FnMut(&ClassGroup)) {
        let groups = self.groups.lock();
        groups.iter().map(|group| &**group).filter(|group| !group.is_dead()).for_each(visit);
    }
}

impl Thread {
    /// Runs a full collection, and unloads the classes that it finds unreachable.
    pub fn collect(&mut self, cause: Cause) {
        self.mutator_mut().collect_full(cause);
        self.unload_dead_classes();
    }

    /// Frees the classes that the last full collection found unreachable, if no thread has done so yet. It also sweeps
    /// the interned strings and refills the reserve of errors.
    #[inline]
    pub fn unload_dead_classes(&mut self) {
        let collections = vm().heap().collections(PauseKind::Full);
        // Relaxed: a stale value only costs taking the lock.
        if vm().metaspace.swept_after.load(Relaxed) != collections {
            self.sweep_groups(collections);
            vm().strings.sweep();
            self.replenish_errors();
        }
    }

    #[cold]
    fn sweep_groups(&self, collections: u64) {
        let metaspace = &vm().metaspace;
        // Held throughout, so that a thread that is short of Metaspace waits for the memory to come back.
        let mut groups = metaspace.groups.lock();
        let dead: Vec<_> = groups.extract_if(.., |group| group.is_dead()).collect();
        if !dead.is_empty() {
            vm().constraints.forget_dead();
            vm().compiler().inspect(|compiler| compiler.unloading(&ClassGroup::is_dead));
        }
        for group in &dead {
            let contents = mem::take(&mut *group.lock());
            metaspace.freed.fetch_add(group.arena().used().0, Relaxed);
            for class in contents.classes.iter().filter(|class| class.component().is_none()) {
                crate::events::class_unloaded(class);
                metaspace.unloaded.fetch_add(1, Relaxed);
            }
            contents.shapes.iter().copied().for_each(unbind_shape);
            // SAFETY: each object of these shapes would have kept the anchor alive, through its class's mirror.
            contents.shapes.into_iter().for_each(|shape| unsafe { vm().heap().release_shape(shape) });
        }
        drop(dead);
        let committed = metaspace.pool.usage().committed.0;
        metaspace.threshold.store((committed / 3 * 5).max(metaspace.initial_threshold), Relaxed);
        metaspace.swept_after.store(collections, Relaxed);
    }

    /// Collects if Metaspace has grown past its threshold, which then moves so that 40% of it is free.
    pub(crate) fn check_metaspace_threshold(&mut self) {
        self.unload_dead_classes();
        let metaspace = &vm().metaspace;
        if metaspace.pool.usage().committed.0 > metaspace.threshold.load(Relaxed) {
            self.collect(THRESHOLD_REACHED);
        }
    }

    /// Runs `attempt`, unloading classes before each further try, and throws `OutOfMemoryError` when that is no help.
    fn with_metaspace<T>(&mut self, mut attempt: impl FnMut() -> Option<T>) -> Java<T> {
        if let Some(value) = attempt() {
            return Ok(value);
        }
        self.collect(THRESHOLD_REACHED);
        if let Some(value) = attempt() {
            return Ok(value);
        }
        self.mutator_mut().collect_full_clearing_soft(Cause::Requested("Metadata GC Clear Soft References"));
        self.unload_dead_classes();
        attempt().ok_or_else(|| self.throw_out_of_memory(Shortage::Metaspace))
    }

    #[expect(clippy::mut_from_ref, reason = "the memory is fresh from the arena")]
    fn reserve<T>(&mut self, group: &'static ClassGroup, count: usize) -> Java<&'static mut [MaybeUninit<T>]> {
        const { assert!(!mem::needs_drop::<T>(), "metadata is plain data") };
        let layout = Layout::array::<T>(count).expect("class files bound every count");
        let memory = match layout.size() {
            0 => NonNull::dangling(),
            _ => self.with_metaspace(|| group.arena().alloc_layout(layout).ok())?.cast(),
        };
        // SAFETY: the memory is fresh, has the layout of `count` values, and lives as long as the group (M2).
        Ok(unsafe { NonNull::slice_from_raw_parts(memory, count).as_mut() })
    }

    /// Moves `value` into the arena of `group`.
    pub(crate) fn store<T>(&mut self, group: &'static ClassGroup, value: T) -> Java<&'static mut T> {
        Ok(self.reserve(group, 1)?[0].write(value))
    }

    /// Moves `values` into the arena of `group`.
    #[expect(clippy::mut_from_ref, reason = "the memory is fresh from the arena")]
    pub(crate) fn store_slice<T>(
        &mut self,
        group: &'static ClassGroup,
        values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Java<&'static mut [T]> {
        let values = values.into_iter();
        let memory = self.reserve::<T>(group, values.len())?;
        let written = memory.iter_mut().zip(values).fold(0, |count, (place, value)| {
            place.write(value);
            count + 1
        });
        // SAFETY: the first `written` values are initialised.
        Ok(unsafe { &mut *ptr::slice_from_raw_parts_mut(memory.as_mut_ptr().cast(), written) })
    }
}
