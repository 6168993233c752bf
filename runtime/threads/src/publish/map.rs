//! An open-addressed map from references to references that only grows.
//!
//! An entry's value is stored before its key, and a larger table is complete before it is installed. So a reader that
//! finds a key finds its value, and a key that was found once is always found. Outgrown tables are never freed.

use std::ptr;

use tenure_alloc::sync::Mutex;

use super::OnceRef;

/// A key of a [`GrowingMap`]. Keys are equal when they are the same reference.
pub trait MapKey {
    /// Where the search for it starts.
    fn hash(&self) -> usize;
}

/// One place of a [`MapTable`].
#[repr(C)]
pub struct MapEntry<K: 'static, V: 'static> {
    key: OnceRef<K>,
    value: OnceRef<V>,
}

impl<K, V> Default for MapEntry<K, V> {
    fn default() -> Self {
        Self { key: OnceRef::new(), value: OnceRef::new() }
    }
}

/// A power of two of entries, at most half of them in use.
#[repr(transparent)]
pub struct MapTable<K: 'static, V: 'static>(&'static [MapEntry<K, V>]);

impl<K: MapKey, V> MapTable<K, V> {
    /// A table of these empty entries.
    ///
    /// # Panics
    /// Unless their number is a power of two.
    pub fn new(entries: &'static [MapEntry<K, V>]) -> Self {
        assert!(entries.len().is_power_of_two());
        Self(entries)
    }

    /// The entry of `key`, or else the empty one where it belongs.
    #[inline(always)]
    fn probe(&self, key: &K) -> (&'static MapEntry<K, V>, bool) {
        let mut index = key.hash();
        loop {
            // SAFETY: the length is a power of two, so the mask keeps the index below it.
            let entry = unsafe { self.0.get_unchecked(index & (self.0.len() - 1)) };
            match entry.key.get() {
                Some(other) if ptr::eq(other, key) => return (entry, true),
                Some(_) => index = index.wrapping_add(1),
                None => return (entry, false),
            }
        }
    }

    fn insert(&self, key: &'static K, value: &'static V) {
        let (entry, _) = self.probe(key);
        entry.value.replace(value);
        entry.key.replace(key);
    }
}

/// A map whose readers take no lock. Compiled code reads it too, so its layout is fixed.
#[repr(C)]
pub struct GrowingMap<K: 'static, V: 'static> {
    table: OnceRef<MapTable<K, V>>,
    /// The number of keys, under the lock that writers share.
    count: Mutex<u32>,
}

impl<K, V> Default for GrowingMap<K, V> {
    fn default() -> Self {
        Self { table: OnceRef::new(), count: Mutex::new(0) }
    }
}

impl<K: MapKey, V> GrowingMap<K, V> {
    /// The value of `key`.
    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<&'static V> {
        let (entry, found) = self.table.get()?.probe(key);
        if found { entry.value.get() } else { None }
    }

    /// Gives `key` this value, unless it has one. If the table in use is full, the map moves to the empty `spare`.
    ///
    /// # Errors
    /// The number of entries in the spare table with which to try again.
    pub fn insert(
        &self,
        key: &'static K,
        value: &'static V,
        spare: Option<&'static MapTable<K, V>>,
    ) -> Result<(), usize> {
        let mut count = self.count.lock();
        if self.get(key).is_some() {
            return Ok(());
        }
        let installed = self.table.get();
        let has_room = |table: &&MapTable<K, V>| table.0.len() / 2 > *count as usize;
        let table = installed.filter(has_room).or_else(|| {
            let larger = spare.filter(has_room)?;
            let entries = installed.into_iter().flat_map(|full| full.0);
            entries.filter_map(|entry| entry.key.get().zip(entry.value.get())).for_each(|(k, v)| larger.insert(k, v));
            self.table.replace(larger);
            Some(larger)
        });
        table.ok_or(installed.map_or(4, |full| full.0.len() * 4))?.insert(key, value);
        *count += 1;
        Ok(())
    }
}
