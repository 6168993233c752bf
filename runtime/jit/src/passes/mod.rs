//! The passes over a parsed graph. Some change it in place, and others [copy](copier) it through the assembler, which
//! simplifies it again with all that is known by then.

mod carry;
mod copier;
mod escape;
mod hoist;
mod ranges;
mod sweep;
mod unroll;

use crate::assembler::Context;
use crate::ir::{Graph, Loops};
use crate::plan::Optimization;

/// Runs the passes that the plan has. The result has no checkpoints: each instruction that can leave has its state.
pub fn optimize(context: &mut Context<'_>, mut graph: Graph) -> Graph {
    let plan = context.plan;
    sweep::remove_dead(&mut graph);
    if plan.has(Optimization::Escape) && escape::can_gain(&graph) {
        graph = escape::replace_scalars(context, &graph);
    } else if !Loops::of(&graph).0.is_empty() {
        graph = copier::copy(context, &graph, &mut copier::Plainly);
    }
    let loops = Loops::of(&graph);
    let mut changed = false;
    for each in loops.0.iter().rev() {
        changed |= plan.has(Optimization::Hoist) && hoist::hoist_invariants(&mut graph, each, plan.hoisting);
        changed |= plan.has(Optimization::Ranges) && ranges::check_before(&mut graph, each, plan.hoisting);
    }
    let mut repeats = unroll::Repeats::choose(&graph, &loops, plan);
    if changed || !repeats.is_empty() {
        repeats.prepare(&mut graph, &loops);
        graph = copier::copy(context, &graph, &mut repeats);
    }
    sweep::remove_polls(&mut graph);
    sweep::attach_states(&mut graph);
    sweep::remove_dead(&mut graph);
    graph
}
