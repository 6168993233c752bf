//! The calling contexts of `jsr` subroutines. The solver analyses a block once for each context that reaches it.
//!
//! A subroutine need not leave by `ret`: it may branch or throw into its caller's code. To notice, each block is given
//! to the outermost routine that reaches it without a call, and a jump to a caller's block goes back to that caller's
//! context. Otherwise each such exit would double the rest of the method.

use foldhash::HashMap;

use super::budget::{MAX_FLOW_BLOCKS, too_complex};
use super::{Budget, Graph};
use crate::verify_error::ensure;
use crate::{Instruction, VerifyError, decode};

/// A chain of unfinished subroutine calls. It also serves as the return address of the innermost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Context(u16);

impl Context {
    /// Outside any subroutine.
    pub const MAIN: Self = Self(0);
}

/// A routine is known by the bytecode index of its entry. No instruction begins at this one.
const MAIN_ROUTINE: u16 = u16::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Call {
    caller: Context,
    routine: u16,
    return_bci: u16,
}

#[derive(Default)]
pub(super) struct Subroutines {
    /// The routine of each block. Empty if there are no subroutines.
    owners: Vec<Option<u16>>,
    /// The innermost call of each context after the main one.
    calls: Vec<Call>,
    contexts: HashMap<Call, Context>,
}

impl Subroutines {
    pub fn new(graph: &Graph<'_>, budget: &Budget) -> Result<Self, VerifyError> {
        if graph.subroutines.is_empty() {
            return Ok(Self::default());
        }
        let mut owners = vec![None; graph.block_count().into()];
        let mut is_entry = vec![false; graph.code.bytecode.len() + 1];
        graph.subroutines.iter().for_each(|&entry| is_entry[usize::from(entry)] = true);
        // Callers come before their callees in this queue.
        let mut routines = std::collections::VecDeque::from([(MAIN_ROUTINE, 0)]);
        while let Some((routine, entry)) = routines.pop_front() {
            let mut pending = vec![entry];
            while let Some(mut bci) = pending.pop() {
                let Some(block) = graph.block_at(bci).filter(|&block| owners[usize::from(block)].is_none()) else {
                    continue;
                };
                owners[usize::from(block)] = Some(routine);
                let handlers = pending.len();
                pending.extend(graph.handlers(block, budget)?.map(|row| row.handler));
                budget.keep(pending.len() - handlers)?;
                let mut last = Instruction::Nop;
                while bci < graph.range(block).end {
                    (last, bci) = decode(graph.code.bytecode, bci)?;
                }
                if let Instruction::Jsr(callee) = last {
                    routines.push_back((callee, callee));
                    // What follows a call that never returns may be another subroutine.
                    pending.extend((!is_entry[usize::from(bci)]).then_some(bci));
                } else {
                    last.for_each_target(|target| pending.push(target));
                    pending.extend(last.falls_through().then_some(bci));
                }
            }
        }
        Ok(Self { owners, ..Self::default() })
    }

    /// The context after a `jsr` to `routine`.
    pub fn call(
        &mut self,
        caller: Context,
        routine: u16,
        return_bci: u16,
        budget: &Budget,
    ) -> Result<Context, VerifyError> {
        ensure!(self.find(caller, budget, |_, call| call.routine == routine)?.is_none(), "Recursive call to jsr entry");
        if self.calls.len() == MAX_FLOW_BLOCKS {
            return Err(too_complex("Its subroutines are called in too many ways"));
        }
        let call = Call { caller, routine, return_bci };
        Ok(*self.contexts.entry(call).or_insert_with(|| {
            self.calls.push(call);
            Context(self.calls.len() as u16)
        }))
    }

    /// The context and bytecode index after a `ret` to `address`, which may end several calls at once.
    pub fn ret(&self, current: Context, address: Context, budget: &Budget) -> Result<(Context, u16), VerifyError> {
        let found = self.find(current, budget, |context, _| context == address)?;
        found
            .map(|(_, call)| (call.caller, call.return_bci))
            .ok_or_else(|| VerifyError::new("Illegal return from subroutine"))
    }

    /// The context after a branch or an exception leads to `block`.
    #[inline]
    pub fn jump(&self, current: Context, block: u16, budget: &Budget) -> Result<Context, VerifyError> {
        Ok(match self.owners.get(usize::from(block)).copied().flatten() {
            None => current,
            Some(MAIN_ROUTINE) => Context::MAIN,
            Some(owner) => {
                self.find(current, budget, |_, call| call.routine == owner)?.map_or(current, |found| found.0)
            }
        })
    }

    /// The innermost unfinished call that is wanted.
    fn find(
        &self,
        mut context: Context,
        budget: &Budget,
        is_wanted: impl Fn(Context, Call) -> bool,
    ) -> Result<Option<(Context, Call)>, VerifyError> {
        while context != Context::MAIN {
            budget.spend(2)?;
            let call = self.calls[usize::from(context.0) - 1];
            if is_wanted(context, call) {
                return Ok(Some((context, call)));
            }
            context = call.caller;
        }
        Ok(None)
    }
}
