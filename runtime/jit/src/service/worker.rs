//! The compiler's thread: it takes the hottest method, compiles it, finds it room and installs it.

use std::time::Instant;

use tenure_vm::Thread;
use tenure_vm::compiled::Code;

use super::Jit;
use super::registry::{Installed, Key, Registry, Status};
use super::report::Report;
use crate::Refusal;
use crate::assembler::Context;
use crate::lower::{MachineCode, lower};
use crate::parse::parse;
use crate::passes::optimize;
use crate::plan::Plan;

/// After this many failures a method is compiled with nothing left out.
const CAUTIOUS_AFTER: u32 = 7;
/// Retired code is swept up when there is this much of it.
const SWEEP_BYTES: usize = 8 << 20;

struct Worker {
    jit: &'static Jit,
    cranelift: cranelift_codegen::Context,
    report: Report,
    /// The bytes installed since the cache was last aged.
    placed: usize,
}

impl Jit {
    pub(super) fn work(&'static self, thread: &mut Thread) {
        let report = Report::new(&self.options);
        let mut worker = Worker { jit: self, cranelift: cranelift_codegen::Context::new(), report, placed: 0 };
        loop {
            if thread.blocking(|| self.await_work()) {
                self.sweep(thread);
            }
            thread.scope(|thread| worker.compile_hottest(thread));
            self.changed.notify_all();
        }
    }

    /// Waits until something is queued or a sweep is due, and returns whether one is.
    fn await_work(&self) -> bool {
        let mut registry = self.registry.lock();
        loop {
            match registry.next_sweep {
                Some(due) if due <= Instant::now() => return true,
                _ if !registry.queue.is_empty() => return false,
                Some(due) => _ = self.changed.wait_until(&mut registry, due),
                None => self.changed.wait(&mut registry),
            }
        }
    }
}

impl Worker {
    /// Takes the hottest entry off the queue, and keeps its class loaded for the current scope.
    fn take_hottest(&self, thread: &Thread) -> Option<(Key, Plan)> {
        let Registry { queue, targets, broken, is_compiling, .. } = &mut *self.jit.registry.lock();
        let hottest = (0..queue.len()).max_by_key(|&index| targets[&queue[index]].heat)?;
        let key = queue.swap_remove(hottest);
        let target = targets.get_mut(&key)?;
        let Status::Queued(mirror) = std::mem::take(&mut target.status) else { return None };
        thread.upgrade(&mirror)?;
        target.failures += u32::from(target.code.is_some());
        (target.status, *is_compiling) = (Status::Compiling, true);
        broken.clear();
        let speculates = target.failures < CAUTIOUS_AFTER && !self.jit.options.eager;
        Some((key, Plan { speculates, hoisting: target.hoisting(), disabled: self.jit.options.disabled.as_slice() }))
    }

    fn compile_hottest(&mut self, thread: &mut Thread) {
        let Some((key, plan)) = self.take_hottest(thread) else { return };
        let (method, loop_step, start) = (key.0.0, key.1, Instant::now());
        let outcome = thread.observe(method.class(), |observer| {
            let mut context = Context::new(observer, plan);
            let graph = parse(&mut context, method, loop_step)?;
            let graph = optimize(&mut context, graph);
            self.report.optimized(key, &graph);
            let machine = lower(&mut self.cranelift, &mut context, &graph, method, loop_step.is_some())?;
            let assumptions = context.assumptions;
            let installed = context.observer.finish(|thread, constants, retained| {
                let range = self.find_room(thread, &machine)?;
                let MachineCode { slots_below, sites, .. } = machine;
                let code = Box::new(Code { method, loop_step, range: range.clone(), slots_below, sites, constants });
                self.install(thread, Installed { code, assumptions, retained, number: 0, is_invalid: false })
                    .then_some(range)
            });
            Ok::<_, Refusal>(installed.flatten())
        });

        let mut registry = self.jit.registry.lock();
        (registry.compile_time, registry.is_compiling) = (registry.compile_time + start.elapsed(), false);
        let target = registry.targets.get_mut(&key).expect("its class is still loaded");
        (target.status, target.heat) = (if outcome.is_ok() { Status::Idle } else { Status::Refused }, 0);
        // One that has found no room, or whose assumptions have broken meanwhile, waits longer for its next turn.
        target.failures += u32::from(matches!(outcome, Ok(None)));
        let (failures, number, must_sweep) = (target.failures, registry.compiled, registry.retired_bytes > SWEEP_BYTES);
        drop(registry);
        thread.blocking(|| self.report.compiled(key, number, failures, start.elapsed(), &outcome));
        if must_sweep {
            self.jit.sweep(thread);
        }
    }

    /// Copies `code` into the cache. When that is nearly full cold code goes, and when it is full old code too.
    fn find_room(&mut self, thread: &mut Thread, code: &MachineCode) -> Option<std::ops::Range<usize>> {
        let (jit, capacity) = (self.jit, self.jit.options.cache_size.0);
        let evict = |thread: &mut Thread, retire: fn(&mut Registry)| {
            retire(&mut jit.registry.lock());
            jit.sweep(thread);
        };
        self.placed += code.bytes.len();
        let used = jit.registry.lock().memory.as_ref()?.used;
        if used > capacity / 4 * 3 && self.placed > capacity / 8 {
            self.placed = 0;
            evict(thread, Registry::age);
        }
        let place = || jit.registry.lock().memory.as_mut()?.place(code);
        place().or_else(|| {
            (code.bytes.len() < capacity / 2).then(|| evict(thread, Registry::retire_older_half))?;
            place()
        })
    }

    /// Makes the code current, unless what it rests on has broken meanwhile.
    fn install(&self, thread: &mut Thread, mut installed: Installed) -> bool {
        let mut registry = self.jit.registry.lock();
        let (key, start) = (installed.key(), installed.code.range.start);
        let is_stale = installed.assumptions.iter().any(|assumption| registry.broken.contains(assumption));
        let memory = registry.memory.as_mut().expect("the code is in it");
        if is_stale {
            memory.release(&installed.code.range);
            installed.retained.inspect(|array| thread.release_constants(array));
            return false;
        }
        // SAFETY: the code is boxed, and is dropped only when it has been retired and swept, or its class is dead.
        unsafe { memory.index.insert(&installed.code) };
        registry.retire(key);
        registry.compiled += 1;
        installed.number = registry.compiled;
        registry.installed.insert(start, installed);
        registry.targets.entry(key).or_default().code = Some(start);
        if key.1.is_none() {
            // SAFETY: as above.
            unsafe { key.0.link_code(start) };
        }
        true
    }
}
