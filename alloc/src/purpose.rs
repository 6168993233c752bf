//! What each mapped region is for, so that the process's memory can be accounted for.

use std::collections::BTreeMap;
use std::ops::Range;

use parking_lot::Mutex;

use crate::Address;

/// What a [`Region`](crate::Region) holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Objects.
    Heap,
    /// The collector's side tables.
    Collector,
    /// The chunks of arenas.
    Metadata,
    /// A thread's stacks.
    Stacks,
    /// Compiled code.
    Code,
}

/// The end and the purpose of each region that has one, by its start.
pub(crate) static PURPOSES: Mutex<BTreeMap<Address, (Address, Purpose)>> = Mutex::new(BTreeMap::new());

/// Every region that has been given a purpose, in address order.
pub fn regions_by_purpose() -> Vec<(Range<Address>, Purpose)> {
    PURPOSES.lock().iter().map(|(&start, &(end, purpose))| (start..end, purpose)).collect()
}
