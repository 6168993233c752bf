//! Verification by type checking (JVMS 4.10.1): one pass, in which every jump must suit the frame declared at its target.

use std::ops::Range;

use super::Hierarchy;
use super::rules::Rules;
use super::stack_maps::{Declared, StackMaps};
use super::types::Type;
use crate::flow::{ALL_LOCALS, Domain, Graph, Machine, Slot};
use crate::verify_error::ensure;
use crate::{Instruction, VerifyError, VerifyFailure, decode};

type Verdict<H> = Result<(), VerifyFailure<<H as Hierarchy>::Error>>;

const BAD_HANDLER: &str = "Stack map does not match the one at exception handler";

/// Checks a method, given a machine that stands at its entry.
pub(super) fn check<'a, H: Hierarchy>(machine: Machine<'_, 'a, Rules<'_, 'a, H>>, graph: &Graph<'a>) -> Verdict<H> {
    let is_bound = |bci: u16| graph.block_at(bci).is_some() || usize::from(bci) == graph.code.bytecode.len();
    let mut variables = graph.code.local_variables(machine.domain.types.class.pool);
    if !variables.all(|variable| is_bound(variable.start) && is_bound(variable.start.saturating_add(variable.length))) {
        return Err(VerifyError::malformed("Illegal local variable table range").into());
    }
    let maps = StackMaps::read(machine.domain, graph, &machine.frame.locals)?;
    let mut checker = Checker { machine, maps: &maps, handlers: Vec::new(), bci: 0 };
    checker.run(graph).map_err(|failure| failure.map_invalid(|error| error.at(checker.bci)))
}

struct Checker<'m, 't, 'a, 's, H: Hierarchy> {
    machine: Machine<'m, 'a, Rules<'t, 'a, H>>,
    maps: &'s StackMaps,
    /// The frames of the handlers that cover the current block.
    handlers: Vec<Declared<'s>>,
    bci: u16,
}

impl<'a, 's, H: Hierarchy> Checker<'_, '_, 'a, 's, H> {
    fn run(&mut self, graph: &Graph<'a>) -> Verdict<H> {
        let mut frames = self.maps.iter().peekable();
        let mut falls_through = true;
        for block in 0..graph.block_count() {
            self.find_handlers(graph, block)?;
            let Range { start: mut next, end } = graph.range(block);
            while next < end {
                self.bci = next;
                if let Some((_, declared)) = frames.next_if(|&(bci, _)| bci == next) {
                    if falls_through {
                        self.match_frame(declared, "Instruction type does not match stack map")?;
                    }
                    self.machine.frame.assign(declared.locals, declared.stack, declared.flags);
                } else {
                    ensure!(falls_through, "Expecting a stack map frame");
                }
                let instruction;
                (instruction, next) = decode(graph.code.bytecode, self.bci)?;
                self.step(&instruction)?;
                falls_through = instruction.falls_through();
            }
        }
        ensure!(!falls_through, "Control flow falls through code end");
        Ok(())
    }

    #[inline]
    fn step(&mut self, instruction: &Instruction<'a>) -> Verdict<H> {
        ensure!(!matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)), "Bad instruction");
        self.match_handlers()?;
        self.machine.step(self.bci, instruction)?;
        if let Instruction::Invoke(..) = instruction {
            // A constructor may throw when its object is initialized already.
            self.match_handlers()?;
        }
        instruction.try_for_each_target(|target| {
            let declared =
                self.maps.at(target).ok_or_else(|| VerifyError::new("Expecting a stackmap frame at branch target"))?;
            self.match_frame(declared, "Inconsistent stackmap frames at branch target")
        })
    }

    fn find_handlers(&mut self, graph: &Graph<'a>, block: u16) -> Verdict<H> {
        self.bci = graph.range(block).start;
        self.handlers.clear();
        self.machine.frame.changed = ALL_LOCALS;
        for row in graph.handlers(block, self.machine.budget)? {
            let declared = self
                .maps
                .at(row.handler)
                .ok_or_else(|| VerifyError::new("Expecting a stackmap frame at exception handler"))?;
            let &[wanted] = declared.stack else { return Err(VerifyError::new(BAD_HANDLER).into()) };
            let exception = Slot::Value(self.machine.domain.caught(row.catch_type));
            self.machine.budget.spend(16)?;
            match_slot(self.machine.domain, exception, wanted, BAD_HANDLER)?;
            self.handlers.push(declared);
        }
        Ok(())
    }

    #[inline]
    fn match_handlers(&mut self) -> Verdict<H> {
        let changed = std::mem::take(&mut self.machine.frame.changed);
        if !changed.is_empty() {
            for place in 0..self.handlers.len() {
                self.match_locals(self.handlers[place], changed.clone(), BAD_HANDLER)?;
            }
        }
        Ok(())
    }

    fn match_frame(&mut self, declared: Declared<'s>, problem: &'static str) -> Verdict<H> {
        let Machine { domain, frame, budget, .. } = &mut self.machine;
        budget.spend(declared.stack.len())?;
        if frame.depth != halves(declared.stack).count() {
            return Err(VerifyError::new(problem).because("Current frame's stack size doesn't match stackmap.").into());
        }
        for (found, wanted) in halves(&frame.stack).zip(halves(declared.stack)) {
            match_slot(domain, found, wanted, problem)?;
        }
        self.match_locals(declared, ALL_LOCALS, problem)
    }

    fn match_locals(&mut self, declared: Declared<'s>, slots: Range<usize>, problem: &'static str) -> Verdict<H> {
        let Machine { domain, frame, budget, .. } = &mut self.machine;
        if frame.flags & !declared.flags != 0 {
            return Err(VerifyError::new(problem)
                .because("Current frame's flags are not assignable to stack map frame's.")
                .into());
        }
        let mut slots = slots.start..slots.end.min(declared.locals.len());
        budget.spend(4 + slots.len())?;
        slots.try_for_each(|slot| match_slot(domain, frame.local(slot), declared.locals[slot], problem))
    }
}

/// A stack slot by slot, since a declared frame may give up a long or a double as two unusable halves.
fn halves(stack: &[Slot<Type>]) -> impl Iterator<Item = Slot<Type>> {
    stack.iter().flat_map(|&slot| [slot, Slot::Unusable].into_iter().take(slot.size()))
}

#[inline]
fn match_slot<H: Hierarchy>(
    rules: &mut Rules<'_, '_, H>,
    found: Slot<Type>,
    wanted: Slot<Type>,
    problem: &'static str,
) -> Verdict<H> {
    match (found, wanted) {
        (Slot::Value(found), Slot::Value(wanted)) => rules.expect(found, wanted, problem),
        (_, Slot::Value(wanted)) => {
            let reason = format!("Type top is not assignable to {}", rules.types.describe(wanted));
            Err(VerifyError::new(problem).because(reason).into())
        }
        _ => Ok(()),
    }
}
