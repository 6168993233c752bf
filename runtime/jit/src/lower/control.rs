//! The ends and beginnings of blocks, and where values are when paths meet.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, JumpTableData};
use foldhash::HashSet;

use super::Lowering;
use super::places::Place;
use crate::ir::{BlockId, End, Loop, Op, Value};

/// A way that is taken less often than this is moved out of line.
const COLD_SHARE: f32 = 0.004;
/// A way that only leads to a merge is laid out of line if its branch takes it less often than this.
const DETOUR_SHARE: f32 = 0.05;
/// A loop that calls in more than this share of its rounds keeps nothing in registers that it does not change.
const CALLING_SHARE: f32 = 0.3;
/// A table serves a switch that has at least this many cases, and one for every so many keys.
const TABLE_CASES: usize = 5;
const TABLE_SPARSENESS: i64 = 4;

/// An unfinished block of Cranelift's that leads to a block of ours.
pub(super) struct Edge {
    block: clif::Block,
    frequency: f32,
    is_cold: bool,
    /// For each of the target's [values](Lowering::entering), what it gets and where that is.
    sources: Vec<(Value, Place)>,
}

/// Where a block with several predecessors has its values, and whether each comes as a parameter.
type Convention = Vec<(Place, bool)>;

pub(super) enum Pending {
    Edges(Vec<Edge>),
    /// A loop that has been entered.
    Header(clif::Block, Convention),
}

impl Lowering<'_, '_> {
    /// The parameters of `block`, what else is live there, and the bump pointer.
    fn entering(&self, block: BlockId) -> Vec<Value> {
        self.graph[block].parameters.iter().copied().chain(self.liveness.live_in(block)).chain([self.top()]).collect()
    }

    fn lead_to(&mut self, target: BlockId, block: clif::Block, is_cold: bool, frequency: f32, arguments: &[Value]) {
        let values = self.entering(target);
        let sources =
            arguments.iter().chain(&values[arguments.len()..]).map(|&it| (it, self.places[it.index()])).collect();
        let edge = Edge { block, frequency, is_cold, sources };
        match self.pending.entry(target).or_insert(Pending::Edges(Vec::new())) {
            Pending::Edges(edges) => edges.push(edge),
            Pending::Header(header, convention) => {
                let (header, convention) = (*header, convention.clone());
                self.finish_edge(edge, header, &convention);
            }
        }
    }

    fn finish_edge(&mut self, edge: Edge, target: clif::Block, convention: &Convention) {
        self.cursor.goto_bottom(edge.block);
        let mut arguments = Vec::new();
        for (&(value, place), &(wanted, is_parameter)) in edge.sources.iter().zip(convention) {
            if wanted.is_stored {
                self.spill_from(value, place);
            }
            if is_parameter {
                arguments.push(self.argument(value, place, wanted));
            }
        }
        self.ins().jump(target, &arguments);
    }

    pub(super) fn enter(&mut self, block: BlockId) {
        let Some(Pending::Edges(edges)) = self.pending.remove(&block) else {
            unreachable!("its predecessors come first")
        };
        let (values, each) = (self.entering(block), self.loops.with_header(block));
        self.is_cold = edges.iter().all(|edge| edge.is_cold);
        if let ([edge], None, true) = (&edges[..], each, self.graph[block].parameters.is_empty()) {
            edge.sources.iter().for_each(|&(value, place)| self.places[value.index()] = place);
            return self.cursor.goto_bottom(edge.block);
        }
        let target = self.new_block(false);
        let (phis, rest) = values.split_at(self.graph[block].parameters.len());
        let phi = |&phi: &Value| (self.add_parameter(target, phi, self.travels_as_address(phi), false), true);
        let mut convention: Convention = phis.iter().map(phi).collect();
        match each {
            Some(each) => self.plan_loop(each, target, &edges[0].sources[phis.len()..], &mut convention),
            None => {
                for (index, &value) in (phis.len()..).zip(rest) {
                    convention.push(self.plan_merge(target, value, &edges, index));
                }
            }
        }
        edges.into_iter().for_each(|edge| self.finish_edge(edge, target, &convention));
        values.iter().zip(&convention).for_each(|(value, entry)| self.places[value.index()] = entry.0);
        self.cursor.goto_bottom(target);
        if each.is_some() {
            self.pending.insert(block, Pending::Header(target, convention));
        }
    }

    /// A value stays in a register if it mostly arrives in one.
    fn plan_merge(&mut self, target: clif::Block, value: Value, edges: &[Edge], index: usize) -> (Place, bool) {
        let places = || edges.iter().map(|edge| (edge.sources[index].1, edge.frequency));
        let (first, is_stored) = (edges[0].sources[index].1, places().all(|(place, _)| place.is_stored));
        if first.is_held() && places().all(|(place, _)| (place.bits, place.address) == (first.bits, first.address)) {
            return (Place { is_stored, ..first }, false);
        }
        // One that is in its slot on every path anyway is loaded again only where it is used.
        // The bump pointer counts for more, since each allocation would wait for its way through memory.
        let weight = if value == self.top() { 3.0 } else { 1.0 };
        let votes = |(place, frequency): (Place, f32)| {
            if place.is_held() {
                weight * frequency
            } else if is_stored {
                -4.0 * frequency
            } else {
                -frequency
            }
        };
        if places().map(votes).sum::<f32>() <= 0.0 {
            return (Place::STORED, false);
        }
        (self.add_parameter(target, value, places().any(|(place, _)| place.address.is_some()), is_stored), true)
    }

    /// What a loop uses is in a register through it, unless it calls. All that a slow path would store is stored before.
    fn plan_loop(&mut self, each: &Loop, header: clif::Block, sources: &[(Value, Place)], convention: &mut Convention) {
        let (graph, mut used, mut calls) = (self.graph, HashSet::default(), 0.0);
        for &block in &each.blocks {
            let share = each.share(graph, block);
            for instruction in graph[block].instructions.iter().map(|&value| &graph[value]) {
                calls += if instruction.op.is_call() { share.max(f32::MIN_POSITIVE) } else { 0.0 };
                if share >= CALLING_SHARE / 4.0 {
                    used.extend(instruction.arguments.iter().copied());
                    used.extend(matches!(instruction.op, Op::New(..) | Op::NewArray(..)).then_some(self.top()));
                }
            }
            used.extend(graph[block].end.uses().into_iter().filter(|_| share >= CALLING_SHARE / 4.0));
        }
        for &(value, place) in sources {
            convention.push(if calls > CALLING_SHARE || !used.contains(&value) {
                (Place::STORED, false)
            } else if calls == 0.0 && !self.can_move(value) && place.is_held() {
                (Place { is_stored: true, ..place }, false)
            } else {
                (self.add_parameter(header, value, self.travels_as_address(value), value != self.top()), true)
            });
        }
    }

    pub(super) fn end(&mut self, block: BlockId) {
        let (graph, here) = (self.graph, self.cursor.current_block().expect("it is in a block"));
        let end = &graph[block].end;
        let ways: Vec<_> = match end {
            End::Nowhere => return,
            End::Jump(target, arguments) => {
                return self.lead_to(*target, here, self.is_cold, graph[block].frequency, arguments);
            }
            End::Return(result) => return self.leave(*result),
            End::Branch(..) | End::Switch(..) => {
                // A loop's exit is seldom taken, but it is as likely as its entry.
                let floor = graph[block].frequency.min(1.0) * COLD_SHARE;
                let is_cold = |to: BlockId| self.is_cold || graph[to].frequency < floor;
                // The moves on a rare way out of an unrolled loop would otherwise lie between its rounds.
                let is_detour = |to: BlockId| {
                    let is_bare = graph[to].instructions.is_empty() && matches!(graph[to].end, End::Jump(..));
                    is_bare && graph[to].frequency < graph[block].frequency * DETOUR_SHARE
                };
                let colds: Vec<_> = end.successors().iter().map(|&to| (is_cold(to), is_detour(to))).collect();
                colds.into_iter().map(|(is_cold, is_detour)| (self.new_block(is_cold || is_detour), is_cold)).collect()
            }
        };
        match end {
            End::Branch(test, [then, otherwise]) => {
                let is_likely = graph[*then].frequency >= graph[*otherwise].frequency;
                self.jump_on(*test, ways[0].0, ways[1].0, is_likely);
            }
            End::Switch(key, cases, _) => {
                let (key, cases) =
                    (self.bits(*key), cases.iter().map(|&(key, way)| (key, ways[way].0)).collect::<Vec<_>>());
                self.switch(key, &cases, ways[0].0);
            }
            _ => {}
        }
        for (&target, (way, is_cold)) in end.successors().iter().zip(ways) {
            self.lead_to(target, way, is_cold, graph[target].frequency, &[]);
        }
    }

    fn switch(&mut self, key: clif::Value, cases: &[(i32, clif::Block)], default: clif::Block) {
        let (first, last) = (i64::from(cases[0].0), i64::from(cases[cases.len() - 1].0));
        if let [(_, only)] = *cases {
            let matches = self.ins().icmp_imm_s(IntCC::Equal, key, first);
            self.ins().brif(matches, only, &[], default, &[]);
        } else if cases.len() >= TABLE_CASES && last - first < cases.len() as i64 * TABLE_SPARSENESS {
            let mut blocks = vec![default; (last - first + 1) as usize];
            cases.iter().for_each(|&(key, block)| blocks[(i64::from(key) - first) as usize] = block);
            let function = &mut *self.cursor.func;
            let calls: Vec<_> = blocks.into_iter().map(|block| function.dfg.block_call(block, &[])).collect();
            let table = JumpTableData::new(function.dfg.block_call(default, &[]), &calls);
            let table = function.create_jump_table(table);
            let index = self.ins().iadd_imm_s(key, i64::from((first as i32).wrapping_neg()));
            self.ins().br_table(index, table);
        } else {
            let halves = cases.split_at(cases.len() / 2);
            let (lower, upper) = (self.new_block(false), self.new_block(false));
            let is_lower = self.ins().icmp_imm_s(IntCC::SignedLessThan, key, i64::from(halves.1[0].0));
            self.ins().brif(is_lower, lower, &[], upper, &[]);
            for (block, half) in [(lower, halves.0), (upper, halves.1)] {
                self.cursor.goto_bottom(block);
                self.switch(key, half, default);
            }
        }
    }
}
