//! The monitors that one thread has entered, oldest first.
//!
//! Every entry has a record of its own, so balanced code only ever touches the top, however often it re-enters.
//!
//! Invariant L1: of an object's records, exactly the oldest is `outermost`.

use tenure_gc::{Address, ObjRef, RootVisitor, Slot};

/// How many records the fast path searches for a re-entry.
const NEARBY: usize = 8;

#[derive(Debug)]
struct Record {
    object: ObjRef,
    /// Whether this entry took the lock, so that its exit must release it.
    outermost: bool,
}

#[derive(Debug, Default)]
pub(crate) struct LockStack(Vec<Record>);

impl LockStack {
    #[inline(always)]
    pub(crate) fn push(&mut self, object: ObjRef, outermost: bool) {
        self.0.push(Record { object, outermost });
    }

    /// Pops the top record if it is `object`'s, and says whether it was the outermost.
    #[inline(always)]
    pub(crate) fn pop(&mut self, object: ObjRef) -> Option<bool> {
        self.0.pop_if(|top| top.object == object).map(|top| top.outermost)
    }

    /// Removes `object`'s newest record, if it has any, and says whether that was the outermost.
    pub(crate) fn remove(&mut self, object: ObjRef) -> Option<bool> {
        let index = self.0.iter().rposition(|record| record.object == object)?;
        Some(self.0.remove(index).outermost)
    }

    #[inline(always)]
    pub(crate) fn contains_nearby(&self, object: ObjRef) -> bool {
        self.newest() == Some(object) || self.contains_within(NEARBY, object)
    }

    pub(crate) fn contains(&self, object: ObjRef) -> bool {
        self.contains_within(usize::MAX, object)
    }

    #[inline(never)]
    fn contains_within(&self, newest: usize, object: ObjRef) -> bool {
        self.0[self.0.len().saturating_sub(newest)..].iter().rev().any(|record| record.object == object)
    }

    #[inline(always)]
    pub(crate) fn newest(&self) -> Option<ObjRef> {
        self.0.last().map(|record| record.object)
    }

    /// Each locked object once, oldest first.
    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjRef> {
        self.0.iter().filter(|record| record.outermost).map(|record| record.object)
    }

    pub(crate) fn visit(&mut self, visitor: &mut RootVisitor<'_>) {
        for record in &mut self.0 {
            // SAFETY: the field holds a reference, and stays where it is until the pause ends.
            visitor.visit(unsafe { Slot::at(Address::from_ptr(&raw mut record.object)) });
        }
    }
}
