//! The frame's slots. A value gets one when it is first stored, and shares it with values that are never live with it.

use std::ops::RangeInclusive;

use crate::ir::{Graph, Liveness, Value};

const SLOT_SIZE: usize = 8;

pub(super) struct Slots {
    /// By value, the first and the last position in the graph's order at which it is live.
    spans: Vec<(u32, u32)>,
    assigned: Vec<Option<u16>>,
    /// By slot, the spans of its values.
    occupants: Vec<Vec<RangeInclusive<u32>>>,
}

impl Slots {
    pub fn new(graph: &Graph, liveness: &Liveness) -> Self {
        let (mut spans, mut position) = (vec![(u32::MAX, 0); graph.instructions.len()], 0);
        let mut cover = |values: &mut dyn Iterator<Item = Value>| {
            position += 1;
            values.for_each(|value| spans[value.index()] = (spans[value.index()].0.min(position), position));
        };
        for &id in &graph.order {
            let block = &graph[id];
            cover(&mut liveness.live_in(id).chain(block.parameters.iter().copied()));
            for &value in &block.instructions {
                cover(&mut graph[value].uses().chain([value]));
            }
            cover(&mut block.end.successors().iter().flat_map(|&next| liveness.live_in(next)).chain(block.end.uses()));
        }
        Self { assigned: vec![None; spans.len()], spans, occupants: Vec::new() }
    }

    /// How many bytes into the slots that of `value` is. A frame that is too large for that is refused afterwards.
    pub fn offset(&mut self, value: Value) -> u16 {
        *self.assigned[value.index()].get_or_insert_with(|| {
            let (first, last) = self.spans[value.index()];
            let is_free = |spans: &Vec<RangeInclusive<u32>>| {
                spans.iter().rev().all(|span| *span.end() < first || last < *span.start())
            };
            let slot = self.occupants.iter().position(is_free).unwrap_or_else(|| {
                self.occupants.push(Vec::new());
                self.occupants.len() - 1
            });
            self.occupants[slot].push(first..=last);
            (slot * SLOT_SIZE) as u16
        })
    }

    pub fn size(&self) -> usize {
        self.occupants.len() * SLOT_SIZE
    }
}
