//! Tests of the heap through its public API.
#![cfg(not(loom))]

mod collections;
mod fixture;
mod policy;
mod references;
mod shadow;
mod verifier;
