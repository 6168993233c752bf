//! Removing what is not needed: dead values, polls, and at last the checkpoints.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::ir::{End, Graph, Loop, Loops, Op, Value};

/// An innermost loop with at most this many rounds needs no poll of its own.
const SHORT_LOOP: i64 = 1000;

/// The new array that `value` copies into, if it does.
fn filled_array(graph: &Graph, value: Value) -> Option<Value> {
    let target = matches!(graph[value].op, Op::Copy(_)).then(|| graph[value].arguments[2])?;
    matches!(graph[target].op, Op::NewArray(..)).then_some(target)
}

/// Removes the instructions and phis whose results nothing needs, and copies into arrays that nothing else uses, such as
/// the defensive copy of which a caller takes only the length. Checkpoints stay.
pub fn remove_dead(graph: &mut Graph) {
    let (mut needed, mut stack) = (FixedBitSet::with_capacity(graph.instructions.len()), Vec::<Value>::new());
    let mut copies = HashMap::<Value, Vec<Value>>::default();
    for block in &graph.blocks {
        for &value in &block.instructions {
            match filled_array(graph, value) {
                Some(array) => copies.entry(array).or_default().push(value),
                None if !graph[value].op.is_removable() || graph[value].op == Op::Checkpoint => stack.push(value),
                None => {}
            }
        }
        if !matches!(block.end, End::Jump(..)) {
            stack.extend(block.end.uses());
        }
    }
    while let Some(value) = stack.pop() {
        if !needed.put(value.index()) {
            if matches!(graph[value].op, Op::NewArray(..)) {
                stack.extend(copies.remove(&value).unwrap_or_default());
            }
            let block = &graph[graph[value].block];
            match block.parameters.iter().position(|&it| it == value) {
                Some(index) => stack.extend(block.predecessors.iter().map(|&from| Loop::incoming(graph, from, index))),
                None => stack.extend(graph[value].uses()),
            }
        }
    }
    for block in graph.order.clone() {
        graph[block].instructions.retain(|value| needed[value.index()]);
        let kept: Vec<_> = graph[block].parameters.iter().map(|value| needed[value.index()]).collect();
        graph[block].parameters.retain(|value| needed[value.index()]);
        for from in graph[block].predecessors.clone() {
            if let End::Jump(_, values) = &mut graph[from].end {
                let mut kept = kept.iter();
                values.retain(|_| kept.next() == Some(&true));
            }
        }
    }
}

/// Leaves a poll only in the loops that can run for long, and at the entry only if the code can call or poll.
pub fn remove_polls(graph: &mut Graph) {
    let loops = Loops::of(graph);
    let is_long = |each: &Loop| !each.is_innermost || each.trips(graph).is_none_or(|trips| trips > SHORT_LOOP);
    let polled: Vec<_> = loops.0.iter().filter(|each| is_long(each)).map(|each| each.header).collect();
    let is_leaf = polled.is_empty() && !graph.placed().any(|it| it.op.is_call());
    for block in graph.order.clone() {
        let mut instructions = std::mem::take(&mut graph[block].instructions);
        instructions.retain(|&value| match graph[value].op {
            Op::Poll(true) => !is_leaf,
            Op::Poll(false) => polled.contains(&block),
            _ => true,
        });
        graph[block].instructions = instructions;
    }
}

/// Gives each instruction that uses a checkpoint the state of that, and removes the checkpoints.
pub fn attach_states(graph: &mut Graph) {
    let mut at_end = vec![None; graph.blocks.len()];
    for block in graph.order.clone() {
        let mut state = if let [only] = graph[block].predecessors[..] { at_end[only.index()].clone() } else { None };
        let mut instructions = std::mem::take(&mut graph[block].instructions);
        instructions.retain(|&value| {
            let instruction = &mut graph[value];
            if instruction.op == Op::Checkpoint {
                state = instruction.state.take();
                return false;
            }
            if instruction.op.uses_checkpoint() {
                instruction.state = Some(state.clone().expect("a checkpoint is in force (G1)"));
            }
            true
        });
        graph[block].instructions = instructions;
        at_end[block.index()] = state;
    }
}
