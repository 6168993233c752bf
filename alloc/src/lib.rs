//! Mapped regions, stacks, bump spaces, TLABs and arenas. This crate knows no objects.

mod address;
mod region;
pub mod sync;

pub use address::{Address, Bytes};
pub use region::{MapError, Region, page_size};
