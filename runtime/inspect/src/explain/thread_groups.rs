//! Which threads there are too many of.

use std::sync::Arc;

use tenure_vm::{ThreadRecord, vm};

use super::tally::tally;
use crate::heap::World;
use crate::text::{Count, Plain};
use crate::threads::own_frame;

const MOST_GROUPS: usize = 3;

/// The largest groups of threads that have like names and are at the same place.
pub(super) fn largest(world: World<'_>) -> Vec<String> {
    let describe = |record: Arc<ThreadRecord>| {
        let place = own_frame(record.frames(world.stopped)).unwrap_or_else(|| "their start".into());
        let text = format!("named \"{}\" at {place}", Plain(without_numbers(&record.name(world.viewer))));
        (text.clone(), text)
    };
    let groups = tally(vm().threads().into_iter().map(describe)).into_iter().take(MOST_GROUPS).enumerate();
    let telling = groups.filter(|&(rank, (count, _))| rank == 0 || count > 1);
    telling.map(|(_, (count, text))| format!("{} {text}", Count(count))).collect()
}

/// `name` with a star for each run of digits.
fn without_numbers(name: &str) -> String {
    let mut characters: Vec<char> = name.chars().collect();
    characters.dedup_by(|one, other| one.is_ascii_digit() && other.is_ascii_digit());
    characters.into_iter().map(|character| if character.is_ascii_digit() { '*' } else { character }).collect()
}
