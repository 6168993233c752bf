//! The features whose native side tenure lacks, so that using one fails by name.

use tenure_vm::{Class, Exception, Java, Thread};

use crate::process;

const AGENTS: &str = "Java agents";

/// Each with the start of the names of its classes.
const FEATURES: [(&str, &str); 5] = [
    ("jdk/jfr/", "Flight Recorder"),
    ("jdk/internal/foreign/", "the foreign linker"),
    ("jdk/internal/invoke/", "the foreign linker"),
    ("jdk/internal/vm/Continuation", "continuations"),
    ("sun/instrument/", AGENTS),
];

/// Throws `UnsatisfiedLinkError` if `class` belongs to a missing feature.
pub(crate) fn refuse(thread: &mut Thread, class: &Class) -> Java<()> {
    let found = FEATURES.iter().find(|(package, _)| class.name().starts_with(package));
    let Some(&(_, feature)) = found else { return Ok(()) };
    let message = format!("tenure does not support {feature}");
    if feature == AGENTS {
        // The launcher's helper reports that a jar's agent has failed, but not why.
        process::complain(format_args!("{message}\n"));
    }
    Err(thread.throw(Exception::UnsatisfiedLink, message))
}
