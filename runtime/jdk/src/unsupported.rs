//! The features whose native side tenure lacks, so that using one fails by name.

use tenure_vm::Class;

/// Each with the start of the names of its classes.
const FEATURES: [(&str, &str); 4] = [
    ("jdk/jfr/", "Flight Recorder"),
    ("jdk/internal/foreign/", "the foreign linker"),
    ("jdk/internal/invoke/", "the foreign linker"),
    ("sun/instrument/", "Java agents"),
];

/// The missing feature that `class` belongs to, if any.
pub(crate) fn feature_of(class: &Class) -> Option<&'static str> {
    FEATURES.iter().find(|(package, _)| class.name().starts_with(package)).map(|&(_, feature)| feature)
}
