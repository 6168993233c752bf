//! Checking a loop's array indices once, before it.
//!
//! An index that is a counter plus something invariant lies between its values for the counter's first and last. Guards
//! before the loop check those two in 64 bits, and that the counter moves the right way and cannot overflow.

use tenure_classfile::{BinaryOp, Kind};
use tenure_vm::compiled::ExitReason;

use super::hoist::may_speculate;
use crate::ir::{BlockId, Counter, Graph, Loop, Op, Predicate, Value};
use crate::plan::Hoisting;

/// Appends to the block before a loop. The copy that follows folds what it can.
struct Before<'g> {
    graph: &'g mut Graph,
    block: BlockId,
}

impl Before<'_> {
    fn constant(&mut self, bits: i64) -> Value {
        self.graph.add(Op::Constant(bits), Some(Kind::Long), &[], BlockId::ENTRY)
    }

    /// `constant` plus the `int`s `terms`, as a `long`.
    fn sum(&mut self, terms: impl IntoIterator<Item = Value>, constant: i64) -> Value {
        let start = self.constant(constant);
        terms.into_iter().fold(start, |sum, term| {
            let term = self.graph.append(Op::Convert, Some(Kind::Long), &[term], self.block);
            self.graph.append(Op::Binary(BinaryOp::Add), Some(Kind::Long), &[term, sum], self.block)
        })
    }

    fn require_less(&mut self, x: Value, y: Value) {
        self.graph.append(Op::Guard(Predicate::Less, true, ExitReason::Hoisted), None, &[x, y], self.block);
    }

    fn require_between(&mut self, value: Value, above: i64, below: Value) {
        let above = self.constant(above);
        self.require_less(above, value);
        self.require_less(value, below);
    }

    /// Guards that the counter stays between its start and its limit.
    fn require_regular(&mut self, counter: Counter) {
        let (step, zero) = (self.sum([counter.step], 0), self.constant(0));
        if counter.ascends {
            self.require_less(zero, step)
        } else {
            self.require_less(step, zero)
        }
        let too_large = self.constant(i64::from(i32::MAX) + 1);
        for (from, shortfall) in [(counter.start, 0), (counter.limit, shortfall(counter))] {
            let next = self.sum([from, counter.step], shortfall);
            self.require_between(next, i64::from(i32::MIN) - 1, too_large);
        }
    }

    /// Guards that `counter + term + constant` is below `length` in every round.
    fn require_within(&mut self, counter: Counter, (term, constant): (Option<Value>, i64), length: Value) {
        let (first, length) = (self.sum([counter.start].into_iter().chain(term), constant), self.sum([length], 0));
        let last = self.sum([counter.limit].into_iter().chain(term), constant + shortfall(counter));
        self.require_between(first, -1, length);
        let below_zero = self.constant(-1);
        if counter.ascends { self.require_less(last, length) } else { self.require_less(below_zero, last) }
    }
}

/// What must be added to the limit to get the furthest value that passes the test.
fn shortfall(counter: Counter) -> i64 {
    if counter.inclusive {
        0
    } else if counter.ascends {
        -1
    } else {
        1
    }
}

/// `index` as the counter plus an invariant term and a constant.
fn offset_of(graph: &Graph, each: &Loop, counter: Counter, index: Value) -> Option<(Option<Value>, i64)> {
    let (base, constant) = graph.split_sum(index);
    if base == counter.phi {
        return Some((None, constant));
    }
    let &[x, y] = &graph[base].arguments[..] else { return None };
    let ((moving, inner), term) =
        if each.is_invariant(graph, y) { (graph.split_sum(x), y) } else { (graph.split_sum(y), x) };
    let is_sum = graph[base].op == Op::Binary(BinaryOp::Add) && moving == counter.phi && each.is_invariant(graph, term);
    is_sum.then_some((Some(term), constant + inner))
}

/// Returns whether any check has moved.
pub fn check_before(graph: &mut Graph, each: &Loop, hoisting: Hoisting) -> bool {
    let mut has_moved = false;
    for counter in each.counters(graph) {
        let mut checks = Vec::new();
        for &block in each.blocks.iter().filter(|&&block| may_speculate(graph, each, block, hoisting)) {
            for (position, &guard) in graph[block].instructions.iter().enumerate() {
                let (Op::Guard(Predicate::Below, true, _), &[index, length]) =
                    (&graph[guard].op, &graph[guard].arguments[..])
                else {
                    continue;
                };
                // A test of the next value bounds the counter all through the round, and one of itself only afterwards.
                let (passed_block, passed_position) = counter.passed;
                let is_bounded = counter.tested.is_none()
                    || graph.dominates(passed_block, block) && (block != passed_block || position >= passed_position);
                if is_bounded
                    && each.is_invariant(graph, length)
                    && let Some(offset) = offset_of(graph, each, counter, index)
                {
                    checks.push((guard, offset, length));
                }
            }
        }
        let mut before = Before { graph, block: each.before };
        if !checks.is_empty() {
            before.require_regular(counter);
            has_moved = true;
        }
        for &(guard, offset, length) in &checks {
            before.require_within(counter, offset, length);
            // Its place stays taken, since the other counters' tests are known by position.
            let guard = &mut before.graph[guard];
            (guard.op, guard.arguments[1]) =
                (Op::Guard(Predicate::Equal, true, ExitReason::Unexpected), guard.arguments[0]);
        }
    }
    has_moved
}
