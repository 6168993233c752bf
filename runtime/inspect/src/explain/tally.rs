//! Counting what repeats.

use std::cmp::Reverse;

use foldhash::HashMap;

/// How often each key occurs, with its first value. The most frequent come first, and of those the earliest.
pub(super) fn tally<K: std::hash::Hash + Eq, V>(items: impl Iterator<Item = (K, V)>) -> Vec<(usize, V)> {
    let (mut indices, mut counts) = (HashMap::default(), Vec::new());
    for (key, value) in items {
        let index = *indices.entry(key).or_insert_with(|| {
            counts.push((0, value));
            counts.len() - 1
        });
        counts[index].0 += 1;
    }
    counts.sort_by_key(|&(count, _)| Reverse(count));
    counts
}
