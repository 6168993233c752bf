//! The table of interned strings.
//!
//! It holds weak roots, in shards with a lock each. No collection walks it: a shard drops its cleared entries whenever
//! it would otherwise grow, so it stays within a constant factor of the strings that were alive at some one time.
//! A full collection that leaves most of the table dead is followed by a sweep, which gives the memory back.

use std::hash::BuildHasher;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use parking_lot::Mutex;
use tenure_classfile::Utf8;
use tenure_gc::{Global, ObjRef, Strength};

use super::StringBytes;
use crate::{Handle, Java, Thread, vm};

const SHARDS: usize = 32;

/// The hash of a string's content, and the string.
type Shard = HashTable<(u64, Global)>;

#[derive(Default)]
pub(crate) struct InternTable {
    shards: [Mutex<Shard>; SHARDS],
    hasher: RandomState,
    /// How many weak roots had been cleared at the last sweep. Relaxed: a stale value only costs a sweep.
    cleared_at_sweep: AtomicU64,
}

/// Drops the cleared entries, and leaves room for as many again as remain.
fn purge(shard: &mut Shard) {
    shard.retain(|(_, global)| !global.is_cleared());
    shard.reserve(shard.len(), |entry| entry.0);
}

impl InternTable {
    /// The interned string with this content. If there is none, `candidate` becomes it.
    fn find_or_insert(&self, thread: &Thread, content: &StringBytes<'_>, candidate: Option<Handle>) -> Option<ObjRef> {
        let hash = self.hasher.hash_one(content);
        // The table itself goes by the lowest and the highest bits.
        let mut shard = self.shards[(hash >> 40) as usize % SHARDS].lock();
        let found = shard.iter_hash(hash).filter(|(other, _)| *other == hash).find_map(|(_, global)| {
            // SAFETY: the thread is running and reaches no safepoint here, and the table holds only strings.
            unsafe { global.load().filter(|&string| StringBytes::of(string) == *content) }
        });
        if found.is_some() {
            return found;
        }
        let candidate = candidate?;
        if shard.len() == shard.capacity() {
            purge(&mut shard);
        }
        shard.insert_unique(hash, (hash, thread.new_global(candidate, Strength::Weak)), |entry| entry.0);
        Some(candidate.raw())
    }

    /// Shrinks the table if collections may have cleared half of it.
    pub fn sweep(&self) {
        let cleared = vm().heap().cleared_globals(Strength::Weak);
        let entries: usize = self.shards.iter().map(|shard| shard.lock().len()).sum();
        if cleared.saturating_sub(self.cleared_at_sweep.load(Relaxed)) > entries as u64 / 2 {
            self.cleared_at_sweep.store(cleared, Relaxed);
            for mut shard in self.shards.iter().map(Mutex::lock) {
                purge(&mut shard);
                let room = shard.len() * 2;
                shard.shrink_to(room, |entry| entry.0);
            }
        }
    }

    /// How many strings are interned.
    pub fn len(&self) -> usize {
        self.shards.iter().map(|shard| shard.lock().iter().filter(|(_, global)| !global.is_cleared()).count()).sum()
    }
}

impl Thread {
    /// `String.intern`.
    pub fn intern(&mut self, string: Handle) -> Handle {
        let interned = vm().strings.find_or_insert(self, &self.string_bytes(string), Some(string));
        self.handle(interned.expect("there was a candidate"))
    }

    /// The interned string with this content.
    pub fn intern_utf8(&mut self, text: &Utf8) -> Java<Handle> {
        let content = StringBytes::from_utf8(text);
        match vm().strings.find_or_insert(self, &content, None) {
            Some(string) => Ok(self.handle(string)),
            None => self.string_from(&content).map(|string| self.intern(string)),
        }
    }
}
