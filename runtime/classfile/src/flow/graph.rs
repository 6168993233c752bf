//! Where a method's instructions and basic blocks begin.

use std::ops::Range;

use super::Budget;
use crate::verify_error::ensure;
use crate::{Code, ExceptionHandler, Instruction, VerifyError, decode};

/// The mark of a byte that is an operand.
const OPERAND: u16 = u16::MAX;

/// The basic blocks of a method, reachable or not. A block ends at every branch, branch target and end of a try range.
pub(crate) struct Graph<'a> {
    pub code: Code<'a>,
    /// The block of the instruction at each bytecode index.
    block_of: Vec<u16>,
    /// Where each block begins, and then where the code ends.
    bounds: Vec<u16>,
    /// The targets of `jsr`, with repeats.
    pub subroutines: Vec<u16>,
}

impl<'a> Graph<'a> {
    /// Decodes all the code, and checks that branches and the exception table point at instructions.
    pub fn new(code: &Code<'a>) -> Result<Self, VerifyError> {
        let length = u16::try_from(code.bytecode.len()).unwrap_or(0);
        ensure!(length > 0, "Invalid method Code length");
        let mut block_of = vec![OPERAND; length.into()];
        let (mut bounds, mut subroutines) = (vec![0, length], Vec::new());
        let mut bci = 0;
        while bci < length {
            let (instruction, next) = decode(code.bytecode, bci)?;
            block_of[usize::from(bci)] = 0;
            instruction.for_each_target(|target| bounds.push(target));
            if !instruction.falls_through() || matches!(instruction, Instruction::If(..)) {
                bounds.push(next);
            }
            if let Instruction::Jsr(target) = instruction {
                subroutines.push(target);
            }
            bci = next;
        }

        let is_bound = |bci: u16| bci == length || block_of.get(usize::from(bci)) == Some(&0);
        ensure!(bounds.iter().all(|&bci| is_bound(bci)), "Illegal target of jump or branch");
        for row in code.handlers {
            let named = [row.start, row.end, row.handler];
            if row.handler == length || !named.into_iter().all(is_bound) {
                return Err(VerifyError::malformed("Illegal exception table range or handler"));
            }
            bounds.extend(named);
        }
        bounds.sort_unstable();
        bounds.dedup();
        for (block, pair) in bounds.windows(2).enumerate().skip(1) {
            block_of[pair[0].into()..pair[1].into()].iter_mut().for_each(|mark| *mark |= block as u16);
        }
        Ok(Self { code: *code, block_of, bounds, subroutines })
    }

    pub fn block_count(&self) -> u16 {
        (self.bounds.len() - 1) as u16
    }

    /// The block of the instruction that begins at `bci`, if one does.
    pub fn block_at(&self, bci: u16) -> Option<u16> {
        self.block_of.get(usize::from(bci)).copied().filter(|&block| block != OPERAND)
    }

    pub fn range(&self, block: u16) -> Range<u16> {
        self.bounds[usize::from(block)]..self.bounds[usize::from(block) + 1]
    }

    /// The rows of the exception table that cover `block`, in order.
    pub fn handlers(
        &self,
        block: u16,
        budget: &Budget,
    ) -> Result<impl Iterator<Item = ExceptionHandler> + use<'a>, VerifyError> {
        budget.spend(self.code.handlers.len())?;
        let start = self.range(block).start;
        Ok(self.code.handlers.filter(move |row| row.covers(start)))
    }
}
