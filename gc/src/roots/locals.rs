//! A mutator's stack of local handles. It grows by chunks that double in size and never move.

use std::sync::atomic::AtomicU32;

use tenure_alloc::Address;

use crate::{ObjRef, RootVisitor, Slot};

const FIRST_CHUNK: usize = 32;

/// A position in a mutator's stack of local handles.
#[derive(Clone, Copy, Debug)]
pub struct LocalMark {
    len: usize,
    outer_scope: usize,
}

#[derive(Default)]
pub(crate) struct Locals {
    chunks: Vec<Box<[AtomicU32]>>,
    len: usize,
    /// The index at which the innermost scope starts.
    scope: usize,
    /// The indices that were released singly, those of inner scopes last.
    released: Vec<usize>,
}

/// The chunk that holds `index`, and the position in it.
#[inline(always)]
fn locate(index: usize) -> (usize, usize) {
    let chunk = (index / FIRST_CHUNK + 1).ilog2() as usize;
    (chunk, index - first_index(chunk))
}

#[inline(always)]
fn first_index(chunk: usize) -> usize {
    (FIRST_CHUNK << chunk) - FIRST_CHUNK
}

impl Locals {
    /// Roots `value`, and returns its index and its slot.
    #[inline]
    pub(crate) fn push(&mut self, value: Option<ObjRef>) -> (usize, Slot) {
        let index = self.released.pop_if(|index| *index >= self.scope).unwrap_or_else(|| {
            self.len += 1;
            self.len - 1
        });
        let (chunk, position) = locate(index);
        if chunk == self.chunks.len() {
            self.grow();
        }
        let slot = Slot::of(&self.chunks[chunk][position]);
        slot.store(value);
        (index, slot)
    }

    #[cold]
    fn grow(&mut self) {
        self.chunks.push((0..FIRST_CHUNK << self.chunks.len()).map(|_| AtomicU32::new(0)).collect());
    }

    /// The slot at `index`, unless it has been truncated away.
    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Slot> {
        let (chunk, position) = locate(index);
        (index < self.len).then(|| Slot::of(&self.chunks[chunk][position]))
    }

    #[inline]
    pub(crate) fn mark(&mut self) -> LocalMark {
        LocalMark { len: self.len, outer_scope: std::mem::replace(&mut self.scope, self.len) }
    }

    #[inline]
    pub(crate) fn truncate(&mut self, mark: LocalMark) {
        self.len = self.len.min(mark.len);
        self.scope = mark.outer_scope.min(self.len);
        while self.released.pop_if(|index| *index >= self.len).is_some() {}
    }

    pub(crate) fn index_of(&self, address: Address) -> Option<usize> {
        let index = self.chunks.iter().enumerate().find_map(|(number, chunk)| {
            let position = address.0.checked_sub(chunk.as_ptr().addr())? / Slot::SIZE.0;
            (position < chunk.len()).then(|| first_index(number) + position)
        });
        index.filter(|&index| index < self.len)
    }

    pub(crate) fn release(&mut self, slot: Slot) {
        let Some(index) = self.index_of(slot.address()) else { return };
        slot.store(None);
        if index >= self.scope {
            self.released.push(index);
        }
    }

    pub(crate) fn visit(&self, visitor: &mut RootVisitor<'_>) {
        for cell in self.chunks.iter().flatten().take(self.len) {
            visitor.visit(Slot::of(cell));
        }
    }
}
