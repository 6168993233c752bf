//! Mapped regions, stacks, bump spaces, TLABs and arenas. This crate knows no objects.

mod address;
mod arena;
mod chunk_pool;
mod region;
mod stack;
pub mod sync;

pub use address::{Address, Bytes};
pub use arena::Arena;
pub use chunk_pool::{ArenaFull, ChunkPool, PoolUsage};
pub use region::{MapError, Region, page_size};
pub use stack::{NATIVE_RESERVE, StackPool, ThreadStacks, VM_STACK_SLACK};
