//! Branches and switches. A way that has never been taken is left out.

use tenure_classfile::{BinaryOp, Condition};
use tenure_vm::compiled::{Comparison, Direction};

use super::{Frame, Parsed, Parser};
use crate::assembler::Path;

impl Parser<'_, '_> {
    pub(super) fn branch(
        &mut self,
        frame: &mut Frame,
        comparison: Comparison,
        condition: Condition,
        direction: Direction,
    ) -> Parsed {
        let step = frame.step();
        let mut left = frame.get(step.b)?;
        if direction == Direction::Counting {
            left = self.assembler.binary_with(BinaryOp::Add, left, (step.d as i16).into());
            frame.set(step.b, left);
        }
        let (right, if_nan) = match comparison {
            Comparison::IntAndConstant | Comparison::LongAndConstant => {
                (self.assembler.constant(self.assembler.graph.kind(left), step.low().into()), 0)
            }
            Comparison::IntAndLength => (self.length(frame.get(step.c)?), 0),
            Comparison::Ints | Comparison::Longs => (frame.get(step.c)?, 0),
            Comparison::Floats(if_nan) | Comparison::Doubles(if_nan) => (frame.get(step.c)?, if_nan),
        };
        let test = self.assembler.comparison(condition, left, right, if_nan);
        let counts = [frame.profile().taken(), frame.profile().not_taken()];
        let may_prune = self.assembler.context.plan.speculates && self.assembler.decide(test).is_err();
        match counts {
            [0, 0] if may_prune => {
                self.assembler.exit();
                Ok(())
            }
            [0, _] | [_, 0] if may_prune => {
                self.assembler.guard(if counts[0] == 0 { !test } else { test });
                self.go_on(frame, usize::from(counts[0] == 0))
            }
            _ => {
                let [taken, not_taken] = counts.map(|count| count as f32 + 0.01);
                let ways = self.assembler.branch(test, taken / (taken + not_taken));
                self.follow(frame, ways.into_iter().enumerate())
            }
        }
    }

    /// Takes each path to the successor that it is paired with.
    fn follow(&mut self, frame: &mut Frame, ways: impl Iterator<Item = (usize, Option<Path>)>) -> Parsed {
        let slots = std::mem::take(&mut frame.slots);
        for (which, path) in ways.filter(|(_, path)| path.is_some()) {
            self.assembler.resume(path);
            (frame.slots, frame.is_stale) = (slots.clone(), true);
            self.go_on(frame, which)?;
        }
        Ok(())
    }

    pub(super) fn switch(&mut self, frame: &mut Frame) -> Parsed {
        let (flow, key) = (frame.flow.clone(), frame.get(frame.step().b)?);
        let jumps = &flow.nodes[frame.node].successors;
        let count = |jump: usize| flow.listing.profile(flow.nodes[jump].step).taken() as f32;
        let target = |jump: usize| flow.nodes[jump].successors[0];
        let may_prune = self.assembler.context.plan.speculates && self.assembler.graph.constant(key).is_none();
        let mut counts = foldhash::HashMap::<usize, f32>::default();
        jumps.iter().for_each(|&jump| *counts.entry(target(jump)).or_default() += count(jump));

        // Cases that go to one place share a way, and so do all that are left out. The default is the last jump.
        let (mut ways, mut cases) = (Vec::<Option<(usize, usize)>>::new(), Vec::new());
        for (which, &jump) in jumps.iter().enumerate().rev() {
            let place = Some(target(jump)).filter(|target| !may_prune || counts[target] > 0.0);
            let way = ways.iter().position(|way| way.map(|way| way.0) == place).unwrap_or_else(|| {
                ways.push(place.map(|place| (place, which)));
                ways.len() - 1
            });
            if way != 0 {
                cases.push((flow.listing.steps()[flow.nodes[jump].step].low(), way));
            }
        }
        cases.reverse();
        let total = counts.values().sum::<f32>() + 0.01;
        let shares: Vec<_> = ways.iter().map(|way| way.map_or(0.0, |(place, _)| counts[&place] / total)).collect();
        let mut followed = Vec::new();
        for (way, path) in ways.into_iter().zip(self.assembler.switch(key, cases, &shares)) {
            match way {
                Some((_, which)) => followed.push((which, path)),
                None => {
                    self.assembler.resume(path);
                    self.assembler.exit();
                }
            }
        }
        self.follow(frame, followed.into_iter())
    }
}
