//! A list that only grows, in tables that its owner keeps.
//!
//! A full table is replaced by a longer copy, which is complete before it is installed. So a reader that has learnt an
//! index finds the item in whichever table it sees.

use tenure_alloc::sync::Mutex;

/// Where a [`GrowingList`] keeps its items. Readers go straight to it.
pub trait ListStorage {
    /// An array of items.
    type Table: Copy;
    /// What the list holds.
    type Item;

    /// The table in use, read with `Acquire`.
    fn installed(&self) -> Option<Self::Table>;
    /// Makes `table` the one in use, with `Release`.
    fn install(&self, table: Self::Table);
    /// How many items `table` has room for.
    fn capacity(&self, table: Self::Table) -> usize;
    /// Reads an item.
    fn get(&self, table: Self::Table, index: usize) -> Self::Item;
    /// Writes an item.
    fn set(&self, table: Self::Table, index: usize, item: Self::Item);
}

/// The length of a list, under the lock that its writers share.
#[derive(Default)]
pub struct GrowingList(Mutex<u32>);

impl GrowingList {
    /// Appends `item` and returns its index. If the table in use is full, the list moves to `spare`.
    ///
    /// # Errors
    /// The capacity of the spare table with which to try again.
    pub fn push<S: ListStorage>(&self, storage: &S, item: S::Item, spare: Option<S::Table>) -> Result<u32, usize> {
        let mut length = self.0.lock();
        let (index, installed) = (*length as usize, storage.installed());
        let has_room = |&table: &S::Table| storage.capacity(table) > index;
        let table = installed.filter(has_room).or_else(|| {
            let longer = spare.filter(has_room)?;
            installed.inspect(|&full| (0..index).for_each(|at| storage.set(longer, at, storage.get(full, at))));
            storage.install(longer);
            Some(longer)
        });
        storage.set(table.ok_or((index * 2).max(5))?, index, item);
        *length += 1;
        Ok(index as u32)
    }
}
