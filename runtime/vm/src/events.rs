//! What the VM reports through `tracing`. Logs are views of these events.

use std::time::Duration;

use crate::Class;

/// The target of the event for each class that is defined. Its fields are `class` and `source`.
pub const CLASS_LOAD: &str = "class,load";
/// The target of the event for each class that is unloaded. Its fields are `class` and `address`.
pub const CLASS_UNLOAD: &str = "class,unload";

/// The target of the event for each thread that the OS refuses. Its field is `cause`.
pub const THREAD_REFUSED: &str = "os,thread";

/// The target of the event that follows each pause other than a collection. Its fields are `operation`, `reaching_ns`
/// and `stopped_ns`.
pub const SAFEPOINT: &str = "safepoint";

pub(crate) fn safepoint_ended(operation: &str, reaching: Duration, stopped: Duration) {
    let [reaching_ns, stopped_ns] = [reaching, stopped].map(|time| time.as_nanos() as u64);
    tracing::info!(target: SAFEPOINT, operation, reaching_ns, stopped_ns);
}

pub(crate) fn class_loaded(class: &Class, source: &str) {
    tracing::info!(target: CLASS_LOAD, %class, source);
}

pub(crate) fn class_unloaded(class: &Class) {
    tracing::info!(target: CLASS_UNLOAD, %class, address = &raw const *class as u64);
}

pub(crate) fn thread_refused(cause: &dyn std::error::Error) {
    tracing::warn!(target: THREAD_REFUSED, %cause);
}
