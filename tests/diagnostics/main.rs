//! Looks into running programs with the JDK's tools, and reads logs and dumps with independent readers.

mod attach;
mod browser;
mod crashes;
mod explain;
mod heap_dumps;
mod logs;
mod pages;
mod steps;
#[path = "../common/processes.rs"]
pub mod support;
mod tools;
