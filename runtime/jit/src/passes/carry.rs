//! Keeping a field that a loop reads and writes in a register, such as the position of an iterator or a buffer.
//!
//! The field is read before the loop and at the end of each round, where the assembler finds what was last stored. The
//! next round starts out knowing that. Every store stays, so exits and other threads see what they did before.

use super::copier::{Copier, Rules};
use crate::ir::{Access, Effect, Graph, Known, Loop, Op, Order, Place, Value};

/// More than this would not stay in registers.
const MOST_CARRIED: usize = 4;

/// A field, and the object that has it.
pub type Carried = (Access, Value);

/// The fields that `each` reads and writes in objects that it does not change for others.
pub fn candidates(graph: &Graph, each: &Loop) -> Vec<Carried> {
    let mut found = Vec::new();
    let frequent = each.blocks.iter().filter(|&&block| each.is_innermost && each.share(graph, block) >= 0.5);
    for load in frequent.flat_map(|&block| &graph[block].instructions).map(|&value| &graph[value]) {
        let Op::Load(access @ Access { place: Place::Field(field, _), order: Order::Plain, .. }) = load.op else {
            continue;
        };
        let is_stored = each.kills.0.contains(&Effect::Field(field)) && !each.kills.0.contains(&Effect::Everything);
        let carried = (access, load.arguments[0]);
        if is_stored && each.is_invariant(graph, carried.1) && !found.contains(&carried) && found.len() < MOST_CARRIED {
            found.push(carried);
        }
    }
    found
}

/// The copies of those of the `fields` that are safe to read here, before the tests of the loop.
pub fn readable(copier: &mut Copier<'_, '_, impl Rules>, fields: Vec<Carried>) -> Vec<Carried> {
    let copy = |(access, object): Carried| {
        let (Place::Field(field, _), object) = (access.place, copier.value(object)) else { return None };
        let Known { non_null, class, .. } = copier.assembler.known(object);
        let has_field = match field.is_static() {
            true => copier.assembler.class_behind(object) == Some(field.class()),
            false => non_null && class.is_some_and(|class| class.is_subclass_of(field.class())),
        };
        has_field.then_some((access, object))
    };
    fields.into_iter().filter_map(copy).collect()
}

/// Adds what the `fields` hold here to `values`.
pub fn read(copier: &mut Copier<'_, '_, impl Rules>, fields: &[Carried], values: &mut Vec<Value>) {
    for &(access, object) in fields {
        values.push(copier.assembler.emit(Op::Load(access), Some(access.storage.kind()), &[object], Known::default()));
    }
}
