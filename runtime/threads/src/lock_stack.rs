//! The monitors that one thread has entered, oldest first.
//!
//! Every entry has a record of its own, so balanced code only ever touches the top, however often it re-enters.
//!
//! Invariant L1: of an object's records, exactly the oldest is `outermost`.

use tenure_gc::{Address, ObjRef, RootVisitor, Slot};

/// How many records the fast path searches for a re-entry.
const NEARBY: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
struct Record {
    object: Option<ObjRef>,
    /// One if this entry took the lock, so that its exit must release it, and otherwise zero.
    outermost: u32,
}

/// What a compiler needs to enter and leave a free monitor inline. Offsets are into a thread's lock stack.
///
/// A record is 64 bits, and starts with the reference. A null record lies before the first, so there is always a newest
/// one to read.
pub mod jit {
    use std::mem::offset_of;

    /// The number of records.
    pub const DEPTH: usize = offset_of!(super::LockStack, depth);
    /// The number of records that fit.
    pub const CAPACITY: usize = offset_of!(super::LockStack, capacity);
    /// The address of the first record.
    pub const RECORDS: usize = offset_of!(super::LockStack, first);
    /// In a record: 32 bits that are one if its entry took the lock, and otherwise zero.
    pub const OUTERMOST: usize = offset_of!(super::Record, outermost);
}

#[derive(Debug)]
pub(crate) struct LockStack {
    depth: usize,
    /// The length and the address of `storage`, less the null record at its start.
    capacity: usize,
    first: Address,
    storage: Vec<Record>,
}

impl Default for LockStack {
    fn default() -> Self {
        let mut stack = Self { depth: 0, capacity: 0, first: Address::NULL, storage: Vec::new() };
        stack.grow();
        stack
    }
}

impl LockStack {
    #[inline(always)]
    fn records(&self) -> &[Record] {
        &self.storage[1..=self.depth]
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, object: ObjRef, outermost: bool) {
        if self.depth == self.capacity {
            self.grow();
        }
        self.depth += 1;
        self.storage[self.depth] = Record { object: Some(object), outermost: outermost.into() };
    }

    #[cold]
    fn grow(&mut self) {
        self.capacity = (self.depth * 2).max(NEARBY);
        self.storage.resize(1 + self.capacity, Record::default());
        self.first = Address::from_ptr(self.storage[1..].as_mut_ptr());
    }

    /// Pops the top record if it is `object`'s, and says whether it was the outermost.
    #[inline(always)]
    pub(crate) fn pop(&mut self, object: ObjRef) -> Option<bool> {
        let top = *self.records().last().filter(|top| top.object == Some(object))?;
        self.depth -= 1;
        Some(top.outermost != 0)
    }

    /// Removes `object`'s newest record, if it has any, and says whether that was the outermost.
    pub(crate) fn remove(&mut self, object: ObjRef) -> Option<bool> {
        let index = self.records().iter().rposition(|record| record.object == Some(object))?;
        self.storage[1 + index..=self.depth].rotate_left(1);
        self.pop(object)
    }

    #[inline(always)]
    pub(crate) fn contains_nearby(&self, object: ObjRef) -> bool {
        self.contains_within(NEARBY, object)
    }

    pub(crate) fn contains(&self, object: ObjRef) -> bool {
        self.contains_within(usize::MAX, object)
    }

    #[inline(never)]
    fn contains_within(&self, newest: usize, object: ObjRef) -> bool {
        self.records().iter().rev().take(newest).any(|record| record.object == Some(object))
    }

    #[inline(always)]
    pub(crate) fn newest(&self) -> Option<ObjRef> {
        self.records().last()?.object
    }

    /// Each locked object once, oldest first.
    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjRef> {
        self.records().iter().filter(|record| record.outermost != 0).filter_map(|record| record.object)
    }

    pub(crate) fn visit(&mut self, visitor: &mut RootVisitor<'_>) {
        for record in &mut self.storage[1..=self.depth] {
            // SAFETY: the field holds a reference, and stays where it is until the pause ends.
            visitor.visit(unsafe { Slot::at(Address::from_ptr(&raw mut record.object)) });
        }
    }
}
