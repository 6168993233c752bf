//! Mapped regions, stacks, bump spaces, TLABs and arenas. This crate knows no objects.

mod address;
mod arena;
mod bump;
mod chunk_pool;
mod purpose;
mod region;
mod stack;
pub mod sync;
mod tlab;

pub use address::{Address, Bytes};
pub use arena::Arena;
pub use bump::BumpSpace;
pub use chunk_pool::{ArenaFull, ChunkPool, PoolUsage};
pub use purpose::{Purpose, regions_by_purpose};
pub use region::{MapError, Region, page_size};
pub use stack::{NATIVE_RESERVE, StackPool, ThreadStacks, VM_STACK_SLACK};
pub use tlab::{Tlab, TlabSizer};
