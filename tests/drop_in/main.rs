//! tenure in the place of `java`: the launcher, JNI and real programs.

mod bad_input;
#[path = "../common/mod.rs"]
pub mod common;
#[path = "../common/jdks.rs"]
mod jdks;
mod jni;
mod launcher;
mod programs;
mod support;
