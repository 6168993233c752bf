//! Moving what does not change out of a loop: arithmetic, loads and guards.
//!
//! A load is safe only after the tests that protect it. So a value that a test left in the loop is about is *pinned*, and
//! nothing that reads through it moves.

use foldhash::HashSet;
use tenure_classfile::BinaryOp;
use tenure_vm::compiled::ExitReason;

use crate::ir::{BlockId, End, Graph, Loop, Op, Order, Place, Value};
use crate::plan::Hoisting;

/// What runs less often than this for each round stays where it is.
const LEAST_SHARE: f32 = 0.05;

/// Whether a guard of `block` may be checked before the loop.
pub(super) fn may_speculate(graph: &Graph, each: &Loop, block: BlockId, hoisting: Hoisting) -> bool {
    match hoisting {
        Hoisting::Any => each.share(graph, block) >= LEAST_SHARE,
        Hoisting::Unconditional => each.always_runs(graph, block),
        Hoisting::None => false,
    }
}

/// Pins the values of a test that stays in the loop, and what those were computed from, if none of them changes in it.
fn pin(graph: &Graph, each: &Loop, tested: &[Value], pinned: &mut HashSet<Value>) {
    if tested.iter().all(|&value| each.is_invariant(graph, value)) {
        for &value in tested {
            if !matches!(graph[value].op, Op::Constant(_)) && pinned.insert(value) && graph[value].op.is_pure() {
                pin(graph, each, &graph[value].arguments, pinned);
            }
        }
    }
}

/// Whether no test that stays in the loop tells anything of `value`. One on a new array's length tells of the array, and
/// one on what a select goes by tells of its result.
fn is_free(graph: &Graph, value: Value, pinned: &HashSet<Value>) -> bool {
    let told_by = match graph[value].op {
        Op::NewArray(..) => &graph[value].arguments[..1],
        Op::Select(..) => &graph[value].arguments[..2],
        _ => &[],
    };
    !pinned.contains(&value) && told_by.iter().all(|&it| is_free(graph, it, pinned))
}

/// Returns whether anything has moved.
pub fn hoist_invariants(graph: &mut Graph, each: &Loop, hoisting: Hoisting) -> bool {
    let (mut pinned, count) = (HashSet::default(), graph[each.before].instructions.len());
    for &block in &each.blocks {
        let (is_frequent, speculates) =
            (each.share(graph, block) >= LEAST_SHARE, may_speculate(graph, each, block, hoisting));
        let mut instructions = std::mem::take(&mut graph[block].instructions);
        instructions.retain(|&value| {
            let instruction = &graph[value];
            let is_free = |&argument: &Value| is_free(graph, argument, &pinned);
            let moves = is_frequent
                && instruction.arguments.iter().all(|&argument| each.is_invariant(graph, argument))
                && match instruction.op {
                    Op::Guard(..) => speculates && instruction.arguments.iter().all(is_free),
                    Op::Load(access) => {
                        access.order == Order::Plain
                            && !matches!(access.place, Place::Anywhere | Place::Bytes)
                            && !each.kills.touches(access)
                            && instruction.arguments.iter().all(is_free)
                    }
                    Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Length | Op::ClassOf | Op::Select(..) => {
                        instruction.arguments.iter().all(is_free)
                    }
                    ref op => op.is_pure(),
                };
            if moves {
                if let Op::Guard(.., reason) = &mut graph[value].op {
                    *reason = ExitReason::Hoisted;
                }
                graph[value].block = each.before;
                graph[each.before].instructions.push(value);
            } else if let Op::Guard(..) = instruction.op {
                pin(graph, each, &instruction.arguments, &mut pinned);
            }
            !moves
        });
        graph[block].instructions = instructions;
        if let End::Branch(..) | End::Switch(..) = graph[block].end {
            pin(graph, each, &graph[block].end.uses(), &mut pinned);
        }
    }
    graph[each.before].instructions.len() > count
}
