//! A seeded property: whatever is done to a class file, it gets a verdict and no panic.

use std::collections::BTreeMap;

use crate::support::from_image;
use crate::support::loader::Loader;
use crate::support::mutation::{Verdict, corpus, damaged, exercise};

#[test]
fn damaged_class_files_get_a_verdict() {
    let (corpus, mut loader, mut counts) = (corpus(), Loader::new(from_image), BTreeMap::new());
    for seed in 0..20_000 {
        *counts.entry(exercise(&damaged(&corpus, seed), &mut loader)).or_insert(0) += 1;
    }
    // The damage must be neither so slight nor so gross that a stage goes untested.
    for verdict in [Verdict::Malformed, Verdict::Unverifiable, Verdict::Accepted] {
        assert!(counts[&verdict] > 500, "{counts:?}");
    }
}
