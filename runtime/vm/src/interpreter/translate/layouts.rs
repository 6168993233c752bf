//! For a method that is [stepped](crate::interpreter::stepping): the kind in each slot before each instruction.

use std::collections::HashMap;

use tenure_classfile::Kind;

use super::Translator;
use crate::interpreter::Action;

#[derive(Default)]
pub(super) struct Layouts {
    /// The kind of the value that begins in each slot beneath the operand stack, at this point of the translation.
    locals: Vec<Option<Kind>>,
    /// Each layout so far, one after the other.
    pub all: Vec<Option<Kind>>,
    /// Where in `all` each begins.
    starts: HashMap<Vec<Option<Kind>>, usize>,
}

impl Layouts {
    pub fn enter_block(&mut self, locals: &[Option<Kind>]) {
        self.locals = locals.to_vec();
    }

    /// Takes note of a store, which destroys each value that it overlaps.
    pub fn store(&mut self, slot: u16, kind: Kind) {
        let slot = usize::from(slot);
        if let Some(previous) = slot.checked_sub(1) {
            self.locals[previous].take_if(|kind| kind.slots() == 2);
        }
        self.locals[slot..][..kind.slots().into()].fill(None);
        self.locals[slot] = Some(kind);
    }
}

impl Translator<'_> {
    /// If the method is stepped, brings the frame into the specification's shape and shows it.
    pub(super) fn show_frame(&mut self) {
        let Some(mut layout) = self.layouts.as_ref().map(|layouts| layouts.locals.clone()) else { return };
        self.settle_from(0);
        self.note_references();
        layout.resize(self.free_slot().into(), None);
        self.stack.iter().for_each(|operand| layout[usize::from(operand.home)] = Some(operand.kind));
        let Layouts { all, starts, .. } = self.layouts.as_mut().expect("it was there above");
        let start = *starts.entry(layout).or_insert_with_key(|layout| {
            all.extend(layout);
            all.len() - layout.len()
        });
        self.emit(Action::Show, [self.free_slot(), 0, 0, 0], start as u64);
    }

    /// The next instruction, if this one may be fused with it.
    pub(super) fn fusable(&self) -> Option<tenure_classfile::Instruction<'static>> {
        self.peek().filter(|_| self.layouts.is_none())
    }
}
