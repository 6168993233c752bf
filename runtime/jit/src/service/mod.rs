//! The compiler as the VM sees it: it hears what is hot, compiles that on a thread of its own, and manages the code.
//!
//! One lock guards the [registry]. Nobody reaches a safepoint while holding it, so a running thread may wait for it.

mod memory;
mod registry;
mod report;
mod worker;

use std::io::{self, Write};
use std::sync::Once;
use std::time::Duration;

use foldhash::HashSet;
use parking_lot::{Condvar, Mutex, MutexGuard};
use tenure_alloc::Bytes;
use tenure_gc::Strength;
use tenure_vm::compiled::{Assumption, CALL_PERIOD, Code, CodeCacheUsage, Compiler, ExitReason, LOOP_PERIOD};
use tenure_vm::{ClassGroup, Method, Thread, vm};

use self::registry::{Key, Registry, Status, Target, key_of};
use crate::Options;
use crate::ir::Id;

/// A round of a loop is worth this many times less than a call.
const ROUNDS_PER_CALL: u64 = 16;
/// A loop gets a way in of its own after this many times the heat at which a method is compiled.
const LOOP_PATIENCE: u64 = 2;
/// An exit is worth this many calls.
const EXIT_HEAT: u64 = 8;
/// The heat that a method needs doubles with each failure, up to this many times.
const MOST_DOUBLINGS: u32 = 16;
/// Under `-Xcomp`, a method is compiled again at once after each of this many failures.
const EAGER_FAILURES: u32 = 5;
const COMPILER_STACK: Bytes = Bytes::mib(8);

/// The just-in-time compiler.
pub struct Jit {
    options: Options,
    registry: Mutex<Registry>,
    /// The queue has gained an entry, or a compilation or a sweep has ended.
    changed: Condvar,
    started: Once,
}

impl Jit {
    /// A compiler for the process's VM. It maps nothing and starts no thread until a method is hot.
    pub fn new(options: Options) -> &'static Self {
        Box::leak(Box::new(Self { options, registry: Mutex::default(), changed: Condvar::new(), started: Once::new() }))
    }

    fn threshold(&self, key: Key, target: &Target) -> u64 {
        match self.options.eager && target.failures < EAGER_FAILURES {
            true => 0,
            false => {
                (self.options.threshold * key.1.map_or(1, |_| LOOP_PATIENCE)) << target.failures.min(MOST_DOUBLINGS)
            }
        }
    }

    /// Adds `heat` to `key`, and queues it if that is enough. Returns whether it is queued or being compiled.
    fn warm(&self, thread: &mut Thread, registry: &mut Registry, key: Key, heat: u64) -> bool {
        let target = registry.targets.entry(key).or_default();
        if let Some(start) = target.code.filter(|_| std::mem::take(&mut target.is_dormant) && key.1.is_none()) {
            // SAFETY: the code is the method's, and is freed only once it has been retired and swept.
            unsafe { key.0.link_code(start) };
        }
        if target.code.is_none() || target.has_exited {
            target.heat += heat;
            if matches!(target.status, Status::Idle) && target.heat >= self.threshold(key, target) {
                let mirror =
                    thread.scope(|thread| thread.new_global(thread.mirror(key.0.class()), Strength::WeakInFull));
                target.status = Status::Queued(mirror);
                registry.queue.push(key);
                self.changed.notify_all();
            }
        }
        matches!(target.status, Status::Queued(_) | Status::Compiling)
    }

    /// Sees that `key`, which is queued, will be compiled, and under `-Xbatch` waits for that.
    fn attend(&'static self, thread: &mut Thread, registry: MutexGuard<'_, Registry>, key: Key) {
        drop(registry);
        if !self.started.is_completed() {
            thread.blocking(|| self.started.call_once(|| self.start()));
        }
        let is_pending =
            |registry: &mut Registry| matches!(registry.targets[&key].status, Status::Queued(_) | Status::Compiling);
        if self.options.in_foreground {
            thread.blocking(|| {
                self.changed.wait_while(&mut self.registry.lock(), |it| is_pending(it) && it.memory.is_some())
            });
        }
    }

    fn start(&'static self) {
        let started =
            memory::CodeMemory::new(self.options.cache_size).map_err(|cause| cause.to_string()).and_then(|memory| {
                self.registry.lock().memory = Some(memory);
                vm().spawn_hidden(COMPILER_STACK, |thread| self.work(thread)).map_err(|cause| cause.to_string())
            });
        if let Err(cause) = started {
            self.registry.lock().memory = None;
            let _ = writeln!(io::stderr(), "tenure: the compiler cannot start, so all code is interpreted: {cause}");
        } else if let Some(period) = self.options.forced_deoptimization {
            let _ = vm().spawn_hidden(COMPILER_STACK, move |thread| force_deoptimization(thread, period));
        }
    }

    /// Stops the world, dooms the frames of invalid code, and frees the code that is not current and has no frame.
    fn sweep(&self, thread: &mut Thread) {
        let freed = thread.stop_the_world(|_, world| {
            let (mut registry, mut running) = (self.registry.lock(), HashSet::default());
            Code::sweep_frames(world, |code| {
                running.insert(code.range.start);
                registry.installed[&code.range.start].is_invalid
            });
            registry.retired_bytes = 0;
            let freed =
                registry.free(|registry, it| !registry.is_current(&it.code) && !running.contains(&it.code.range.start));
            registry.plan_sweep();
            freed
        });
        self.changed.notify_all();
        freed
            .iter()
            .filter_map(|installed| installed.retained.as_ref())
            .for_each(|array| thread.release_constants(array));
    }
}

/// Dooms every compiled frame once in each `period`, for testing.
fn force_deoptimization(thread: &mut Thread, period: Duration) {
    loop {
        thread.blocking(|| std::thread::sleep(period));
        thread.stop_the_world(|_, world| Code::sweep_frames(world, |_| true));
    }
}

impl Compiler for Jit {
    fn call_period(&self) -> u32 {
        if self.options.eager { 1 } else { CALL_PERIOD.min(self.options.threshold.next_power_of_two() as u32) }
    }

    fn called(&'static self, thread: &mut Thread, method: &'static Method) {
        let (mut registry, key) = (self.registry.lock(), (Id(method), None));
        if self.warm(thread, &mut registry, key, self.call_period().into()) {
            self.attend(thread, registry, key);
        }
    }

    fn looped(&'static self, thread: &mut Thread, method: &'static Method, step: usize) -> Option<usize> {
        let (mut registry, heat) = (self.registry.lock(), u64::from(LOOP_PERIOD) / ROUNDS_PER_CALL);
        let (whole, key) = ((Id(method), None), (Id(method), Some(step)));
        // A method that is called again and again will soon run its own code, and one that is not needs none.
        let is_called_again = method.call_count() > 1;
        let is_coming = is_called_again && self.warm(thread, &mut registry, whole, heat);
        let is_queued = self.warm(thread, &mut registry, key, if is_coming { heat / 8 } else { heat });
        if !is_queued && !is_coming {
            return registry.targets[&key].code;
        }
        self.attend(thread, registry, if is_queued { key } else { whole });
        self.registry.lock().targets[&key].code
    }

    fn exited(&'static self, thread: &mut Thread, code: &Code, reason: ExitReason) {
        let (mut registry, key) = (self.registry.lock(), key_of(code));
        let is_current = registry.is_current(code);
        let Some(target) = registry.targets.get_mut(&key).filter(|_| is_current) else { return };
        target.has_exited = true;
        if reason == ExitReason::Hoisted || self.threshold(key, target) == 0 {
            // The code would fail in the same way each time, before it had done any work.
            *(if reason == ExitReason::Hoisted { &mut target.hoisting_failures } else { &mut target.failures }) += 1;
            target.heat = self.threshold(key, target);
            registry.retire(key);
        } else {
            self.warm(thread, &mut registry, key, EXIT_HEAT);
        }
    }

    fn broken(&self, thread: &mut Thread, assumption: Assumption) {
        let mut registry = self.registry.lock();
        if registry.is_compiling {
            registry.broken.push(assumption);
        }
        let has_dependents = registry.invalidate(assumption);
        drop(registry);
        if has_dependents {
            self.sweep(thread);
        }
    }

    fn unloading(&self, dead: &dyn Fn(&ClassGroup) -> bool) {
        self.registry.lock().forget(dead);
    }

    fn usage(&self) -> CodeCacheUsage {
        let registry = self.registry.lock();
        let (used, peak, touched) = registry.memory.as_ref().map_or((0, 0, 0), |it| (it.used, it.peak, it.touched));
        CodeCacheUsage {
            used,
            peak,
            committed: touched.next_multiple_of(tenure_alloc::page_size().0),
            reserved: self.options.cache_size.0,
            entries: registry.installed.len(),
            compiled: registry.compiled,
            compile_time: registry.compile_time,
        }
    }

    fn for_each_code(&self, visit: &mut dyn FnMut(&Code)) {
        self.registry.lock().installed.values().for_each(|installed| visit(&installed.code));
    }
}
