//! Keeping what a loop reads and writes in a register: a field such as a buffer's position, or an element that is summed into.
//!
//! It is read before the loop and at the end of each round, where the assembler finds what was last stored. The next
//! round starts out knowing that. Every store stays, so exits and other threads see what they did before.

use smallvec::SmallVec;
use tenure_vm::compiled::Storage;

use super::copier::{Copier, Rules};
use crate::ir::{Access, Effect, Graph, Known, Loop, Op, Order, Place, Value};

/// More than this would not stay in registers.
const MOST_CARRIED: usize = 4;

/// A field or an element, and the arguments that name its place.
pub type Carried = (Access, SmallVec<[Value; 2]>);

/// What `each` reads and writes at the same place in every round.
pub fn candidates(graph: &Graph, each: &Loop) -> Vec<Carried> {
    let mut found = Vec::new();
    let frequent = each.blocks.iter().filter(|&&block| each.is_innermost && each.share(graph, block) >= 0.5);
    for &value in frequent.flat_map(|&block| &graph[block].instructions) {
        let (load, arguments) = (&graph[value].op, &graph[value].arguments);
        let Op::Load(access @ Access { order: Order::Plain, .. }) = *load else { continue };
        let is_stored = match access.place {
            Place::Field(field, _) => each.kills.0.contains(&Effect::Field(field)),
            Place::Element if access.storage != Storage::Reference && is_unguarded(graph, each, value) => each
                .instructions(graph)
                .any(|store| store.op == Op::Store(access) && store.arguments.starts_with(arguments)),
            _ => false,
        };
        let is_fixed = arguments.iter().all(|&argument| each.is_invariant(graph, argument));
        let carried = (access, arguments.iter().copied().collect());
        if is_stored
            && is_fixed
            && !each.kills.0.contains(&Effect::Everything)
            && !found.contains(&carried)
            && found.len() < MOST_CARRIED
        {
            found.push(carried);
        }
    }
    found
}

/// Whether `load` runs as soon as the loop is entered, and so is as safe just before it.
fn is_unguarded(graph: &Graph, each: &Loop, load: Value) -> bool {
    let is_harmless = |op: &Op| op.is_floating() || matches!(op, Op::Checkpoint | Op::Poll(_) | Op::Load(_));
    graph[each.header]
        .instructions
        .iter()
        .take_while(|&&value| is_harmless(&graph[value].op))
        .any(|&value| value == load)
}

/// The copies of those of the `candidates` that are safe to read here, before the tests of the loop.
pub fn readable(copier: &mut Copier<'_, '_, impl Rules>, candidates: Vec<Carried>) -> Vec<Carried> {
    let copy = |(access, place): Carried| {
        let place: SmallVec<_> = place.into_iter().map(|argument| copier.value(argument)).collect();
        let Known { non_null, class, .. } = copier.assembler.known(place[0]);
        let exists = match access.place {
            Place::Field(field, _) if field.is_static() => {
                copier.assembler.class_behind(place[0]) == Some(field.class())
            }
            Place::Field(field, _) => non_null && class.is_some_and(|class| class.is_subclass_of(field.class())),
            _ => true,
        };
        exists.then_some((access, place))
    };
    candidates.into_iter().filter_map(copy).collect()
}

/// Adds what the `places` hold here to `values`.
pub fn read(copier: &mut Copier<'_, '_, impl Rules>, places: &[Carried], values: &mut Vec<Value>) {
    for (access, place) in places {
        values.push(copier.assembler.emit(Op::Load(*access), Some(access.storage.kind()), place, Known::default()));
    }
}
