//! The calls at which a frame can be walked: exits, and the slow paths of safepoints.

use std::rc::Rc;

use cranelift_codegen::MachBufferDebugTagList;
use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self as clif, DebugTag, InstBuilder, TrapCode};
use tenure_classfile::Kind;
use tenure_vm::compiled::layout::{ARGUMENTS, LIMIT_WORDS};
use tenure_vm::compiled::{Resumption, Routine, Site, Source};

use super::Lowering;
use super::places::Place;
use crate::ir::{Op, State, Value};

/// Gives each site the return address of the call that is tagged with its index, and leaves out those that have gone.
pub(super) fn locate<'a>(sites: Vec<Site>, tags: impl Iterator<Item = MachBufferDebugTagList<'a>>) -> Box<[Site]> {
    let mut sites: Vec<_> = sites.into_iter().map(Some).collect();
    let located = tags.filter_map(|list| {
        let [DebugTag::User(index)] = list.tags else { return None };
        Some(Site { offset: list.offset, ..sites[*index as usize].take().expect("Cranelift copies no call") })
    });
    located.collect()
}

impl Lowering<'_, '_> {
    pub(super) fn state_of(&self, value: Value) -> Rc<State> {
        self.graph[value].state.clone().expect("the instruction has a state")
    }

    /// Makes `call` a site. The `state`'s values, and the references among `live`, are in their slots.
    pub(super) fn add_site(&mut self, call: clif::Inst, state: &State, live: &[Value], resumption: Resumption) {
        let graph = self.graph;
        let source = |&value: &Value| match graph[value].op {
            Op::Constant(bits) if graph.kind(value).slots() == 2 => Source::Wide([bits as u32, (bits >> 32) as u32]),
            Op::Constant(bits) => Source::Narrow(bits as u32),
            Op::Object(number) => Source::Constant(number),
            Op::Recipe(index) => Source::Object(index),
            _ => Source::Frame(graph.kind(value), self.slots.offset(value)),
        };
        let values = state.values.iter().map(source).collect();
        let is_root = |&&value: &&Value| graph.kind(value) == Kind::Reference && !graph[value].op.is_floating();
        let mut references: Vec<_> =
            live.iter().chain(&state.values).filter(is_root).map(|&it| self.slots.offset(it)).collect();
        references.sort_unstable();
        references.dedup();
        self.cursor.func.debug_tags.set(call, [DebugTag::User(self.sites.len() as u32)]);
        self.sites.push(Site {
            offset: 0,
            resumption,
            state: state.frames.clone(),
            values,
            references: references.into(),
        });
    }

    /// Stores `values` and the bump pointer on a path that the rest of the block does not follow.
    fn spill_aside(&mut self, values: impl Iterator<Item = Value>) {
        let mut values: Vec<_> = values.chain([self.top()]).collect();
        values.sort_unstable();
        values.dedup();
        values.into_iter().for_each(|value| self.spill_from(value, self.places[value.index()]));
    }

    pub(super) fn never_returns(&mut self) {
        self.ins().trap(TrapCode::unwrap_user(1));
    }

    pub(super) fn guard(&mut self, guard: Value) {
        let (Op::Guard(.., reason) | Op::Exit(reason)) = self.graph[guard].op else { unreachable!("it leaves") };
        let state = self.state_of(guard);
        let shared =
            self.exit.as_ref().filter(|exit| Rc::ptr_eq(&exit.0, &state) && exit.1 == reason).map(|exit| exit.2);
        let exit = shared.unwrap_or_else(|| {
            let (here, exit) = (self.cursor.position(), self.new_block(true));
            self.cursor.goto_bottom(exit);
            self.spill_aside(state.values.iter().copied());
            let call = self.call_routine(Routine::Exit(reason), &[]);
            self.add_site(call, &state, &[], Resumption::Again);
            self.never_returns();
            self.cursor.set_position(here);
            exit
        });
        self.exit = Some((state, reason, exit));
        let Some(test) = self.graph[guard].test() else {
            self.ins().jump(exit, &[]);
            return;
        };
        let next = self.new_block(false);
        self.jump_on(test, next, exit, true);
        self.cursor.goto_bottom(next);
    }

    /// Ends the current block by going on if `condition` is zero, and otherwise to `slow`.
    pub(super) fn divert_if(&mut self, condition: clif::Value, slow: clif::Block) {
        let next = self.new_block(false);
        self.ins().brif(condition, slow, &[], next, &[]);
        self.cursor.goto_bottom(next);
    }

    /// Fills the cold block `slow` with a call of a preserving `routine` for `instruction`, and joins it with the current
    /// block. That path brings the new bump pointer and the `result`, where the slow one has the routine's.
    pub(super) fn rejoin(
        &mut self,
        instruction: Value,
        slow: clif::Block,
        (routine, arguments): (Routine, &[clif::Value]),
        fast: Option<(clif::Value, clif::Value)>,
    ) -> Option<clif::Value> {
        let (state, top, join) = (self.state_of(instruction), self.top(), self.new_block(false));
        let is_after = matches!(self.graph[instruction].op, Op::Lock | Op::Unlock);
        let mut live = std::mem::take(&mut self.live);
        live.extend(self.graph[instruction].arguments.iter().filter(|&&it| !is_after && !self.is_floating(it)));
        live.sort_unstable();
        live.dedup();
        let is_reloaded =
            |&it: &Value| self.can_move(it) && (self.places[it.index()].is_held() || it == top && fast.is_some());
        let reloaded: Vec<_> = live.iter().copied().chain([top]).filter(is_reloaded).collect();
        let mut targets = Vec::new();
        let mut direct = Vec::new();
        for &value in &reloaded {
            let place = fast.filter(|_| value == top).map_or(self.places[value.index()], |(top, _)| Place::held(top));
            let as_address = place.address.is_some() && (place.bits.is_none() || self.travels_as_address(value));
            targets.push(self.add_parameter(join, value, as_address, place.is_stored));
            direct.push(self.argument(value, place, targets[targets.len() - 1]));
        }
        let result = fast.map(|(_, result)| {
            direct.push(result.into());
            self.cursor.func.dfg.append_block_param(join, I64)
        });
        self.ins().jump(join, &direct);

        self.cursor.goto_bottom(slow);
        let references: Vec<_> = live.iter().copied().filter(|&value| self.can_move(value)).collect();
        self.spill_aside(references.into_iter().chain(state.values.iter().copied()));
        let call = self.call_routine(routine, arguments);
        self.add_site(call, &state, &live, if is_after { Resumption::After(None) } else { Resumption::Again });
        let mut again: Vec<_> =
            reloaded.iter().zip(&targets).map(|(&it, &target)| self.argument(it, Place::STORED, target)).collect();
        again.extend(result.map(|_| clif::BlockArg::from(self.load_own(Kind::Long, ARGUMENTS))));
        self.ins().jump(join, &again);

        self.cursor.goto_bottom(join);
        reloaded.into_iter().zip(targets).for_each(|(value, place)| self.places[value.index()] = place);
        result
    }

    /// One comparison finds both a waiting pause and a full stack.
    pub(super) fn poll(&mut self, poll: Value, checks_stack: bool) {
        let (words, slow) = (self.load_own(Kind::Long, LIMIT_WORDS), self.new_block(true));
        let (floor, stack) = (self.load(Kind::Long, words, tenure_gc::jit::FLOOR), self.ins().get_stack_pointer(I64));
        let is_due = match checks_stack {
            true => self.ins().icmp(IntCC::UnsignedLessThan, stack, floor),
            false => self.ins().icmp_imm_s(IntCC::SignedLessThan, floor, 0),
        };
        self.divert_if(is_due, slow);
        self.rejoin(poll, slow, (if checks_stack { Routine::CheckEntry } else { Routine::Poll }, &[]), None);
    }
}
