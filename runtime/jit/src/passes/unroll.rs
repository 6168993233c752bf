//! Which innermost loops are peeled or unrolled, and which places they [carry].
//!
//! A short loop with a constant count is peeled away altogether. A small, busy one is unrolled, which shares one poll and
//! one backward branch among several rounds. Where guards may not be hoisted, one round is peeled, after which the
//! assembler finds the invariant ones decided.

use std::iter;

use foldhash::HashMap;

use super::carry::{self, Carried};
use super::copier::{Copier, Repeat, Rules};
use crate::ir::{BlockId, Graph, Loop, Loops, Op, Value};
use crate::plan::{Hoisting, Optimization, Plan};

/// The most instructions that a loop may grow to, and that a graph may gain in all.
const LOOP_BUDGET: i64 = 100;
const GRAPH_BUDGET: i64 = 600;
const MOST_UNROLLED: i64 = 4;

/// By header, how each loop is copied.
pub struct Repeats {
    repeats: HashMap<BlockId, Repeat>,
    carried: HashMap<BlockId, Vec<Carried>>,
}

fn choose(graph: &Graph, each: &Loop, plan: Plan) -> Option<(Repeat, i64)> {
    let weight = |op: &Op| match op {
        Op::Checkpoint | Op::Poll(_) => 0,
        Op::New(..) => 3,
        Op::Call | Op::Copy(_) | Op::Intrinsic(..) | Op::Lock | Op::NewArray(..) | Op::NewMultiArray(_) => LOOP_BUDGET,
        _ => 1,
    };
    let size = each.instructions(graph).map(|it| weight(&it.op)).sum::<i64>() + each.blocks.len() as i64 / 2;
    let rounds = each.share(graph, each.before).recip();
    let has_invariant_guard = || {
        each.instructions(graph).any(|it| {
            matches!(it.op, Op::Guard(..)) && it.arguments.iter().all(|&value| each.is_invariant(graph, value))
        })
    };
    let (peeled, unrolled) = match each.trips(graph) {
        _ if !each.is_innermost || graph[each.header].frequency < 2.0 => return None,
        Some(trips) if trips * size <= LOOP_BUDGET + LOOP_BUDGET / 2 => (trips, 0),
        _ if plan.hoisting == Hoisting::None && size <= LOOP_BUDGET && has_invariant_guard() => (1, 0),
        _ if rounds >= 30.0 && size * 2 <= LOOP_BUDGET / 2 => {
            (0, (LOOP_BUDGET / 2 / size.max(1)).min(MOST_UNROLLED) - 1)
        }
        _ => return None,
    };
    Some((Repeat { peeled: peeled as u32, unrolled: unrolled as u32 }, (peeled + unrolled) * size))
}

impl Repeats {
    pub fn choose(graph: &Graph, loops: &Loops, plan: Plan) -> Self {
        let mut candidates: Vec<_> = loops.0.iter().filter(|_| plan.has(Optimization::Unroll)).collect();
        candidates.sort_by(|a, b| graph[b.header].frequency.total_cmp(&graph[a.header].frequency));
        let mut budget = GRAPH_BUDGET;
        let affordable = |each: &Loop| {
            let (repeat, growth) = choose(graph, each, plan)?;
            budget -= growth;
            (budget >= 0).then_some((each.header, repeat))
        };
        let carried = loops
            .0
            .iter()
            .filter(|_| plan.has(Optimization::Hoist))
            .map(|it| (it.header, carry::candidates(graph, it)));
        Self {
            repeats: candidates.into_iter().filter_map(affordable).collect(),
            carried: carried.filter(|(_, places)| !places.is_empty()).collect(),
        }
    }

    /// The copies of a loop's way out will merge, so each such block gets a checkpoint of its own (G1).
    pub fn prepare(&self, graph: &mut Graph, loops: &Loops) {
        for each in loops.0.iter().filter(|each| self.repeats.contains_key(&each.header)) {
            let successors = each.blocks.iter().flat_map(|&block| graph[block].end.successors());
            for exit in successors.copied().filter(|&block| !each.contains(block)).collect::<Vec<_>>() {
                let mut earlier = iter::successors(Some(exit), |&block| graph[block].predecessors.first().copied())
                    .skip(1)
                    .flat_map(|block| graph[block].instructions.iter().rev());
                let latest = *earlier.find(|&&it| graph[it].op == Op::Checkpoint).expect("the header has one");
                let (state, checkpoint) = (graph[latest].state.clone(), graph.add(Op::Checkpoint, None, &[], exit));
                graph[checkpoint].state = state;
                graph[exit].instructions.insert(0, checkpoint);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.repeats.is_empty() && self.carried.is_empty()
    }
}

impl Rules for Repeats {
    type Knowledge = ();
    type Round = Vec<Carried>;

    fn before_loop(copier: &mut Copier<'_, '_, Self>, each: &Loop, values: &mut Vec<Value>) -> Vec<Carried> {
        let candidates = copier.rules.carried.remove(&each.header).unwrap_or_default();
        let places = carry::readable(copier, candidates);
        carry::read(copier, &places, values);
        places
    }

    fn inside_loop(copier: &mut Copier<'_, '_, Self>, places: &Vec<Carried>, phis: &[Value]) {
        places.iter().zip(phis).for_each(|((access, place), &phi)| copier.assembler.remember(*access, place, phi));
    }

    fn after_round(copier: &mut Copier<'_, '_, Self>, places: &Vec<Carried>, values: &mut Vec<Value>) {
        carry::read(copier, places, values);
    }

    fn repeat(&self, header: BlockId) -> Repeat {
        self.repeats.get(&header).copied().unwrap_or_default()
    }
}
