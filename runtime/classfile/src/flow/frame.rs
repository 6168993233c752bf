//! Abstract frames, and the domains that their values come from.

use std::ops::Range;

use super::subroutines::Context;
use crate::verify_error::ensure;
use crate::{FieldType, Instruction, Kind, VerifyError, VerifyFailure};

/// What an analysis knows about a value: at least its kind.
pub(crate) trait Value: Copy + PartialEq {
    fn kind(self) -> Kind;
}

/// What an analysis adds to the engine, which itself sees to kinds, depths, local variables and control flow.
pub(crate) trait Domain<'a> {
    type Value: Value;
    /// A failure that is not the code's fault.
    type Error;

    /// The value of a parameter on entry. `None` stands for the receiver.
    fn parameter(&mut self, declared: Option<FieldType<'a>>) -> Self::Value;

    /// The exception that a handler begins with.
    fn caught(&mut self, catch_type: u16) -> Self::Value;

    /// The flags that a handler begins with, given those where the exception is thrown.
    fn flags_when_caught(flags: u64) -> u64 {
        flags
    }

    /// What is known where paths with two different values of one kind meet: `None` if the result is unusable.
    fn merge(&mut self, a: Self::Value, b: Self::Value) -> Outcome<'a, Self, Option<Self::Value>>;

    /// The value that an instruction pushes, which must be of the kind `effect.result`. The engine has checked the
    /// operands' kinds, and pops them afterwards. Stores and shuffles of the stack are not evaluated. A load's operand
    /// is the variable.
    fn evaluate(
        &mut self,
        effect: &Effect<'_, 'a>,
        frame: &mut Frame<Self::Value>,
    ) -> Outcome<'a, Self, Option<Self::Value>>;

    /// Notes that an instruction has stored into the given local variables.
    fn stored(_frame: &mut Frame<Self::Value>, _slots: Range<usize>) {}
}

pub(crate) type Outcome<'a, D, T = ()> = Result<T, VerifyFailure<<D as Domain<'a>>::Error>>;

/// An instruction that is being evaluated.
pub(crate) struct Effect<'i, 'a> {
    pub bci: u16,
    pub instruction: &'i Instruction<'a>,
    /// Where on the stack its first operand is.
    pub base: usize,
    pub result: Option<Kind>,
}

/// A local variable, or an entry of the operand stack.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot<V> {
    /// Never written, written differently on different paths, or the second half of a long or double.
    Unusable,
    ReturnAddress(Context),
    Value(V),
}

impl<V: Value> Slot<V> {
    #[inline]
    pub fn kind(self) -> Option<Kind> {
        if let Self::Value(value) = self { Some(value.kind()) } else { None }
    }

    #[inline]
    pub fn size(self) -> usize {
        self.kind().map_or(1, |kind| kind.slots().into())
    }

    #[cold]
    pub fn mismatch(self, problem: &'static str, wanted: Kind) -> VerifyError {
        let found = match self {
            Self::Unusable => "nothing usable".into(),
            Self::ReturnAddress(_) => "a return address".into(),
            Self::Value(value) => format!("{:?}", value.kind()).to_lowercase(),
        };
        VerifyError::new(problem)
            .because(format_args!("Found {found}, expected {}", format!("{wanted:?}").to_lowercase()))
    }
}

/// The state before an instruction.
#[derive(Clone, Debug)]
pub(crate) struct Frame<V> {
    /// The variables past the end are unusable, so that a large `max_locals` costs nothing until it is used.
    pub locals: Vec<Slot<V>>,
    /// One entry for each value, whatever its size.
    pub stack: Vec<Slot<V>>,
    /// The size of the stack in slots.
    pub depth: usize,
    /// Facts of the domain's that hold if they hold on any path.
    pub flags: u64,
    /// The variables that exception handlers have not yet seen as they are now.
    pub changed: Range<usize>,
}

/// A value for [`Frame::changed`].
pub(crate) const ALL_LOCALS: Range<usize> = 0..usize::MAX;

impl<V: Value> Frame<V> {
    pub fn new() -> Self {
        Self { locals: Vec::new(), stack: Vec::new(), depth: 0, flags: 0, changed: ALL_LOCALS }
    }

    pub fn assign(&mut self, locals: &[Slot<V>], stack: &[Slot<V>], flags: u64) {
        locals.clone_into(&mut self.locals);
        stack.clone_into(&mut self.stack);
        self.depth = stack.iter().map(|slot| slot.size()).sum();
        (self.flags, self.changed) = (flags, ALL_LOCALS);
    }

    #[inline]
    pub fn local(&self, slot: usize) -> Slot<V> {
        self.locals.get(slot).copied().unwrap_or(Slot::Unusable)
    }

    /// Sets a variable, and spoils any long or double that it overlaps.
    pub fn store(&mut self, slot: usize, value: Slot<V>) {
        let (start, end) = (slot.saturating_sub(1), slot + value.size());
        if self.locals.len() < end {
            self.locals.resize(end, Slot::Unusable);
        }
        if self.locals[start].size() == 2 {
            self.locals[start] = Slot::Unusable;
        }
        self.locals[end - 1] = Slot::Unusable;
        self.locals[slot] = value;
        self.changed = start..end;
    }

    /// The operand at `position`, counted from the bottom of the stack.
    ///
    /// # Panics
    /// Unless the engine has checked that operand's kind.
    #[inline]
    pub fn operand(&self, position: usize) -> V {
        let Slot::Value(value) = self.stack[position] else { unreachable!("operands have been checked") };
        value
    }

    /// Where the values begin that fill exactly `slots` slots below `end`.
    #[inline]
    pub fn span_below(&self, mut end: usize, slots: u16) -> Result<usize, VerifyError> {
        let mut remaining = usize::from(slots);
        while remaining > 0 {
            ensure!(end > 0, "Operand stack underflow");
            end -= 1;
            ensure!(
                self.stack[end] != Slot::Unusable && self.stack[end].size() <= remaining,
                "Bad type on operand stack"
            );
            remaining -= self.stack[end].size();
        }
        Ok(end)
    }
}
