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
/// A method is inlined into itself once, and then only its base case, up to this limit on the graph.
const BASE_CASE_INSTRUCTIONS: usize = 2500;

/// How much of a callee is inlined.
#[derive(PartialEq)]
enum Extent {
    Whole,
    BaseCase,
}

impl Parser<'_, '_> {
    fn worth_inlining(&self, frame: &Frame, method: &'static Method) -> Option<Extent> {
        let code = method.code()?;
        let chain: Vec<_> = frame.outer_methods().chain([frame.method()]).collect();
        let size = self.assembler.graph.instructions.len();
        let is_forced = |method: &Method| method.inlining_wish() == Some(true);
        if let Some(is_wanted) = method.inlining_wish() {
            return (is_wanted && size < FORCED_INSTRUCTIONS && chain.len() < MAX_FORCED_DEPTH)
                .then_some(Extent::Whole);
        }
        let frequency = self.assembler.frequency();
        // A call that runs many times for each run of the graph earns it more room.
        let room = if frequency >= 4.0 { 2 } else { 1 };
        let fits = |&(bytes, least, instructions): &(usize, f32, usize)| {
            code.bytecode.len() <= bytes && frequency >= least && size < instructions * room
        };
        let may_inline = self.assembler.context.plan.has(Optimization::Inline)
            && chain.iter().filter(|method| !is_forced(method)).count() < MAX_DEPTH
            // Making an exception is dear anyway.
            && !(method.is_constructor() && method.class().extends_boot_class("java/lang/Throwable"));
        let depth = chain.iter().filter(|&&other| other == method).count();
        if CLASSES.iter().any(fits) && depth <= 1 {
            may_inline.then_some(Extent::Whole)
        } else {
            (may_inline && (1..=2).contains(&depth) && size < BASE_CASE_INSTRUCTIONS).then_some(Extent::BaseCase)
        }
    }

    /// Parses `method` in place of the call of it, if that is worth it.
    pub(super) fn inline(
        &mut self,
        frame: &Frame,
        method: &'static Method,
        arguments: &[Value],
        returns: &mut Returns,
    ) -> Parsed<bool> {
        let Some(extent) = self.worth_inlining(frame, method) else { return Ok(false) };
        let flow = self.flows.entry(Id(method)).or_insert_with(|| Flow::new(Listing::of(method)?, 1).map(Rc::new));
        let slots = frame.callers.as_ref().map_or(0, |callers| callers.slots) + frame.step().d;
        let fits = |flow: &Rc<Flow>| u32::from(slots) + u32::from(flow.listing.slots()) <= MAX_STATE_SLOTS.into();
        let matches = method.argument_kinds().eq(arguments.iter().map(|&argument| self.assembler.graph.kind(argument)));
        let Some(flow) = flow.clone().filter(|flow| matches && fits(flow)) else { return Ok(false) };
        let rest = if extent == Extent::BaseCase { flow.recursive_case() } else { None };
        if extent == Extent::BaseCase && rest.is_none() {
            return Ok(false);
        }

        let state = self.state_during(frame)?;
        let callers = Callers { scope: state.frames.scope, values: state.values, slots, sites: frame.sites() };
        let mut callee = Frame::new(flow, Some(callers), self.assembler.frequency());
        argument_slots(method).zip(arguments).for_each(|((slot, _), &argument)| callee.set(slot, argument));
        let receiver = (!method.is_static()).then(|| Known::verified(Some(method.class())));
        let declared =
            method.signature().parameters().map(|parameter| Known::declared(method.class(), Some(parameter)));
        for (&argument, known) in arguments.iter().zip(receiver.into_iter().chain(declared)) {
            self.assembler.refine(argument, known);
        }
        callee.rest = rest.map(|node| (node, Vec::new()));
        returns.extend(self.run(&mut callee)?);
        for path in callee.rest.into_iter().flat_map(|(_, paths)| paths) {
            self.assembler.resume(Some(path));
            self.call_directly(frame, method, arguments, returns)?;
        }
        Ok(true)
    }
}
