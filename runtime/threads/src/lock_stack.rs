//! The monitors that one thread has entered, oldest first.
//!
//! Every entry has a record of its own, so balanced code only ever touches the top, however often it re-enters.
//!
//! Invariant L1: of an object's records, exactly the oldest is `outermost`.

use tenure_gc::{Address, ObjRef, RootVisitor, Slot};

/// How many records the fast path searches for a re-entry.
const NEARBY: usize = 8;

/// One word, so that it is written and compared in one instruction: the object's bits, and above them `OUTERMOST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
struct Record(u64);

impl Record {
    /// Set if this entry took the lock, so that its exit must release it.
    const OUTERMOST: u64 = 1 << u32::BITS;

    #[inline(always)]
    fn new(object: ObjRef, outermost: bool) -> Self {
        Self(u64::from(object.bits()) | if outermost { Self::OUTERMOST } else { 0 })
    }

    #[inline(always)]
    fn object(self) -> ObjRef {
        // SAFETY: the bits are those of a reference, which collections update.
        unsafe { ObjRef::from_bits(self.0 as u32).unwrap_unchecked() }
    }

    #[inline(always)]
    fn outermost(self) -> bool {
        self.0 & Self::OUTERMOST != 0
    }
}

#[derive(Debug, Default)]
pub(crate) struct LockStack(Vec<Record>);

impl LockStack {
    #[inline(always)]
    pub(crate) fn push(&mut self, object: ObjRef, outermost: bool) {
        self.0.push(Record::new(object, outermost));
    }

    /// Pops the top record if it is `object`'s, and says whether it was the outermost.
    #[inline(always)]
    pub(crate) fn pop(&mut self, object: ObjRef) -> Option<bool> {
        [true, false]
            .into_iter()
            .find(|&outermost| self.0.pop_if(|top| *top == Record::new(object, outermost)).is_some())
    }

    /// Removes `object`'s newest record, if it has any, and says whether that was the outermost.
    pub(crate) fn remove(&mut self, object: ObjRef) -> Option<bool> {
        let index = self.0.iter().rposition(|record| record.object() == object)?;
        Some(self.0.remove(index).outermost())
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
        self.0[self.0.len().saturating_sub(newest)..].iter().rev().any(|record| record.object() == object)
    }

    #[inline(always)]
    pub(crate) fn newest(&self) -> Option<ObjRef> {
        self.0.last().map(|record| record.object())
    }

    /// Each locked object once, oldest first.
    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjRef> {
        self.0.iter().filter(|record| record.outermost()).map(|record| record.object())
    }

    pub(crate) fn visit(&mut self, visitor: &mut RootVisitor<'_>) {
        for record in &mut self.0 {
            // SAFETY: the word's low half, which comes first, holds a reference, and stays where it is until the pause ends.
            visitor.visit(unsafe { Slot::at(Address::from_ptr(&raw mut record.0)) });
        }
    }
}
