//! Which calls are inlined.

use std::rc::Rc;

use tenure_vm::Method;
use tenure_vm::compiled::{Listing, MAX_STATE_SLOTS};

use super::flow::Flow;
use super::{Callers, Frame, Parsed, Parser, Returns, argument_slots};
use crate::ir::{Id, Known, Value};
use crate::plan::Optimization;

/// For each class of callee: its most bytes of bytecode, the least frequency of the call, and the most instructions
/// that the graph may have already.
const CLASSES: [(usize, f32, usize); 4] = [(12, 0.0, 6000), (35, 0.02, 2500), (110, 0.2, 1500), (325, 0.4, 900)];
/// The limit on the graph for what the JDK wants inlined.
const FORCED_INSTRUCTIONS: usize = 10_000;
/// The most frames, besides those that the JDK wants inlined, and the most in all.
const MAX_DEPTH: usize = 12;
const MAX_FORCED_DEPTH: usize = 60;
/// A method is inlined into itself once, or twice if it has no more bytes than this.
const SMALL_RECURSIVE: usize = 50;

impl Parser<'_, '_> {
    fn is_worth_inlining(&self, frame: &Frame, method: &'static Method) -> bool {
        let Some(code) = method.code() else { return false };
        let chain: Vec<_> = frame.outer_methods().chain([frame.method()]).collect();
        let size = self.assembler.graph.instructions.len();
        let is_forced = |method: &Method| method.inlining_wish() == Some(true);
        if let Some(is_wanted) = method.inlining_wish() {
            return is_wanted && size < FORCED_INSTRUCTIONS && chain.len() < MAX_FORCED_DEPTH;
        }
        let frequency = self.assembler.frequency();
        // A call that runs many times for each run of the graph earns it more room.
        let room = if frequency >= 4.0 { 2 } else { 1 };
        let recursions = if code.bytecode.len() <= SMALL_RECURSIVE { 2 } else { 1 };
        let fits = |&(bytes, least, instructions): &(usize, f32, usize)| {
            code.bytecode.len() <= bytes && frequency >= least && size < instructions * room
        };
        self.assembler.context.plan.has(Optimization::Inline)
            && CLASSES.iter().any(fits)
            && chain.iter().filter(|method| !is_forced(method)).count() < MAX_DEPTH
            && chain.iter().filter(|&&other| other == method).count() <= recursions
            // Making an exception is dear anyway.
            && !(method.is_constructor() && method.class().extends_boot_class("java/lang/Throwable"))
    }

    /// Parses `method` in place of the call of it, if that is worth it.
    pub(super) fn inline(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed<bool> {
        if !self.is_worth_inlining(frame, method) {
            return Ok(false);
        }
        let flow = self.flows.entry(Id(method)).or_insert_with(|| Flow::new(Listing::of(method)?, 1).map(Rc::new));
        let slots = frame.callers.as_ref().map_or(0, |callers| callers.slots) + frame.step().d;
        let fits = |flow: &Rc<Flow>| u32::from(slots) + u32::from(flow.listing.slots()) <= MAX_STATE_SLOTS.into();
        let matches = method.argument_kinds().eq(arguments.iter().map(|&argument| self.assembler.graph.kind(argument)));
        let Some(flow) = flow.clone().filter(|flow| matches && fits(flow)) else { return Ok(false) };

        let state = self.state_during(frame)?;
        let callers = Callers { scope: state.frames.scope, values: state.values, slots };
        let mut callee = Frame::new(flow, Some(callers), self.assembler.frequency());
        argument_slots(method).zip(arguments).for_each(|((slot, _), &argument)| callee.set(slot, argument));
        let receiver = (!method.is_static()).then(|| Known::verified(Some(method.class())));
        let declared =
            method.signature().parameters().map(|parameter| Known::declared(method.class(), Some(parameter)));
        for (&argument, known) in arguments.iter().zip(receiver.into_iter().chain(declared)) {
            self.assembler.refine(argument, known);
        }
        returns.extend(self.run(callee)?);
        Ok(true)
    }
}
