//! Calls and returns.

use tenure_classfile::{MethodDescriptor, Utf8};

use super::Translator;
use super::operands::Source;
use crate::interpreter::handlers::calls::fused_arguments;
use crate::interpreter::stack::HEADER_SLOTS;
use crate::interpreter::{Action, CallShape};

impl Translator<'_> {
    /// The callee's header takes the place of the first arguments on the operand stack, so each argument moves up by the
    /// size of a header. Moving the last one first overwrites none that is still to be read.
    pub(super) fn call(&mut self, descriptor: &'static Utf8, has_receiver: bool) {
        let signature = MethodDescriptor::new(descriptor);
        let first = self.stack.len() - signature.parameters().count() - usize::from(has_receiver);
        let fused = fused_arguments(self.stack[first..].iter().map(|argument| argument.kind));
        let mut fused_sources = [0; 2];
        while self.stack.len() > first {
            let argument = self.operand(0);
            self.discard(1);
            let (position, target) = (self.stack.len() - first, argument.home + HEADER_SLOTS);
            let place = match argument.source {
                Source::Slot(slot) if position < fused => slot,
                source => {
                    if source != Source::Slot(argument.home) || !self.redirect(source, target) {
                        self.copy(argument.kind, target, source);
                    }
                    target
                }
            };
            if position < fused {
                fused_sources[position] = place;
            }
        }
        self.note_references();
        let (action, [b, c], d) =
            (Action::Call(CallShape { descriptor, has_receiver }), fused_sources, self.free_slot() + HEADER_SLOTS);
        match signature.result() {
            Some(result) => self.produce(result.kind(), action, &[b, c, d], 0),
            None => self.emit(action, [0, b, c, d], 0),
        }
    }

    /// Returns from the method, with the top operand if it has a result.
    pub(super) fn leave(&mut self) {
        if let Some(lock) = self.lock {
            self.note_references();
            self.emit(Action::Unlock, [0, lock.slot, 0, 0], 0);
        }
        let result = self.method.signature().result();
        match result.map(|_| self.operand(0).source) {
            Some(Source::Constant(bits)) => self.emit(Action::Return(true), [0; 4], bits),
            source => {
                let value = source.map_or(0, |_| self.slot_of(0));
                self.emit(Action::Return(false), [0, value, 0, 0], 0);
            }
        }
    }
}
