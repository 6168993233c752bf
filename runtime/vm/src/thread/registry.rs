//! The list of live threads.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::{THREAD, ThreadRecord};
use crate::{Handle, KnownField, Thread, Vm, vm};

/// The number of a live thread, and otherwise zero: `Thread.isAlive` reads it.
pub(super) static EETOP: KnownField<i64> = KnownField::new(THREAD, "eetop");

/// Threads by number.
#[derive(Default)]
pub(crate) struct Registry {
    /// Those that have a `java.lang.Thread` and have not ended.
    members: RwLock<Members>,
    /// Those that can have frames.
    attached: Mutex<foldhash::HashMap<usize, Arc<ThreadRecord>>>,
}

#[derive(Default)]
struct Members {
    live: BTreeMap<usize, Arc<ThreadRecord>>,
    /// How many of them are not virtual. The next two count only such threads.
    platform: usize,
    peak: usize,
    started: u64,
}

impl Registry {
    pub(super) fn attach(&self, record: &Arc<ThreadRecord>) {
        self.attached.lock().insert(record.number(), record.clone());
    }

    pub(super) fn detach(&self, record: &ThreadRecord) {
        self.attached.lock().remove(&record.number());
    }

    pub fn for_each_attached(&self, visit: impl FnMut(&ThreadRecord)) {
        self.attached.lock().values().map(|record| &**record).for_each(visit);
    }

    pub(super) fn add(&self, record: Arc<ThreadRecord>) {
        let members = &mut *self.members.write();
        if !record.is_virtual() {
            members.platform += 1;
            members.peak = members.peak.max(members.platform);
            members.started += 1;
        }
        members.live.insert(record.number(), record);
    }

    /// Takes out a thread that has ended, or that has not run because the OS refused it.
    pub(super) fn remove(&self, record: &ThreadRecord, has_run: bool) {
        let members = &mut *self.members.write();
        if members.live.remove(&record.number()).is_some() && !record.is_virtual() {
            members.platform -= 1;
            members.started -= u64::from(!has_run);
        }
    }
}

impl Vm {
    /// The live threads, oldest first.
    pub fn threads(&self) -> Vec<Arc<ThreadRecord>> {
        self.threads.members.read().live.values().cloned().collect()
    }

    /// Those of the [`threads`](Self::threads) that are not virtual.
    pub fn platform_threads(&self) -> Vec<Arc<ThreadRecord>> {
        self.threads.members.read().live.values().filter(|record| !record.is_virtual()).cloned().collect()
    }

    /// The most platform threads that were alive at once.
    pub fn peak_threads(&self) -> usize {
        self.threads.members.read().peak
    }

    /// Starts the peak again from the number alive now.
    pub fn reset_peak_threads(&self) {
        let members = &mut *self.threads.members.write();
        members.peak = members.platform;
    }

    /// How many platform threads have ever been started or attached.
    pub fn started_threads(&self) -> u64 {
        self.threads.members.read().started
    }
}

impl Thread {
    /// The record of a `java.lang.Thread`, if that is alive.
    pub fn record_of(&self, object: Handle) -> Option<Arc<ThreadRecord>> {
        vm().threads.members.read().live.get(&(self.get(object, &EETOP) as usize)).cloned()
    }
}
