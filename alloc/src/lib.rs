//! Mapped regions, stacks, bump spaces, TLABs and arenas. This crate knows no objects.
//!
//! - A [`Region`] is a range of addresses, whose pages are committed as they are needed.
//! - A [`BumpSpace`] hands out parts of one to many threads, and a [`Tlab`] is one thread's share. [`Lanes`] keep
//!   each processor to the same part.
//! - An [`Arena`] holds plain data that dies together. Arenas draw on a [`ChunkPool`], which may have a limit.
//! - [`ThreadStacks`] are a thread's two stacks, between guard pages.
//!
//! ```
//! use std::sync::Arc;
//!
//! use tenure_alloc::{Arena, Bytes, ChunkPool};
//!
//! let pool = Arc::new(ChunkPool::new(Some(Bytes::mib(1))));
//! let arena = Arena::new(pool.clone());
//! let primes = arena.alloc_slice_copy(&[2, 3, 5, 7])?;
//! assert_eq!(primes.iter().sum::<i32>(), 17);
//!
//! // The pool's limit is an error and not an abort, and dropping the arena frees all that is in it.
//! assert!(arena.alloc_slice_fill_with(2 << 20, |_| 0u8).is_err());
//! drop(arena);
//! assert_eq!(pool.usage().used, Bytes::ZERO);
//! # Ok::<(), tenure_alloc::ArenaFull>(())
//! ```

mod address;
mod arena;
mod bump;
mod chunk_pool;
mod lanes;
mod purpose;
mod region;
mod stack;
pub mod sync;
mod tlab;

pub use address::{Address, Bytes};
pub use arena::Arena;
pub use bump::BumpSpace;
pub use chunk_pool::{ArenaFull, ChunkPool, PoolUsage};
pub use lanes::Lanes;
pub use purpose::{Purpose, regions_by_purpose};
pub use region::{MapError, Region, page_size};
pub use stack::{NATIVE_RESERVE, StackPool, ThreadStacks, VM_STACK_SLACK};
pub use tlab::{Tlab, TlabSizer};
