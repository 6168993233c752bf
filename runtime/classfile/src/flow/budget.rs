//! The limits that keep the analysis of hostile code short and small.

use std::cell::Cell;

use crate::VerifyError;

/// The most values, edges and handlers that the analysis of one method may keep.
pub const MAX_FLOW_CELLS: usize = 1 << 23;

/// The most steps that one analysis may take. A step is about one value copied or compared. The methods of a class
/// that is being verified share them, and each byte of its code adds 256 more.
pub const MAX_FLOW_STEPS: usize = 1 << 27;

/// The most blocks that a method may have once its subroutines are expanded.
pub const MAX_FLOW_BLOCKS: usize = u16::MAX as usize;

const STEPS_PER_BYTE: usize = 256;

/// What an analysis may still use.
pub(crate) struct Budget {
    steps: Cell<usize>,
    cells: Cell<usize>,
}

impl Budget {
    pub fn new() -> Self {
        Self { steps: Cell::new(MAX_FLOW_STEPS), cells: Cell::new(MAX_FLOW_CELLS) }
    }

    /// Accounts for a new method, and for the last one's memory having been freed.
    pub fn begin_method(&self, code_length: usize) {
        self.steps.set(self.steps.get() + code_length * STEPS_PER_BYTE);
        self.cells.set(MAX_FLOW_CELLS);
    }

    #[inline]
    pub fn spend(&self, steps: usize) -> Result<(), VerifyError> {
        take(&self.steps, steps, "It takes too many steps")
    }

    /// Charges for a small piece of work that cannot fail. If that is too much, the next [`Self::spend`] says so.
    #[inline]
    pub fn owe(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_sub(steps));
    }

    #[inline]
    pub fn keep(&self, cells: usize) -> Result<(), VerifyError> {
        take(&self.cells, cells, "Its frames take too much memory")?;
        self.spend(cells)
    }
}

#[inline]
fn take(account: &Cell<usize>, amount: usize, reason: &str) -> Result<(), VerifyError> {
    account.set(account.get().checked_sub(amount).ok_or_else(|| too_complex(reason))?);
    Ok(())
}

#[cold]
pub(super) fn too_complex(reason: &str) -> VerifyError {
    VerifyError::new("Method is too complex to analyze").because(reason)
}
