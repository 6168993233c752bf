//! A generational heap with safepoints and stop-the-world collectors. This crate knows no Java.
//!
//! An embedder makes a [`Heap`], describes its objects as [`Shape`]s, and attaches one [`Mutator`] to each thread.
//! There are two ways to touch objects:
//!
//! - [`Ref`] and [`Handle`] are checked, and the borrow checker keeps a `Ref` from crossing a safepoint.
//! - [`ObjRef`] and [`Slot`] are raw. Obtaining one is `unsafe`, and using it is not.
//!
//! **The raw rule:** an `ObjRef` is used only by a running mutator of its own heap, and only until that mutator's
//! next safepoint. Only an array is asked for its length. Every method that can reach a safepoint takes `&mut Mutator`.
//!
//! ```
//! use tenure_gc::{Bytes, Heap, HeapConfig, Shape};
//!
//! // A cell is the 8-byte header, a number, and a reference to the next cell.
//! const NUMBER: u32 = 8;
//! const NEXT: u32 = 12;
//!
//! let heap = Heap::new(&HeapConfig { max_heap: Some(Bytes::mib(8)), ..HeapConfig::default() })?;
//! let cell = heap.define_shape(Shape::Object { size: 16, references: &[NEXT] })?;
//! let mut mutator = heap.attach();
//! let head = mutator.new_object(cell)?;
//!
//! // These cells take twice the heap, but only the last one stays reachable.
//! for number in 1..=1_000_000_u32 {
//!     mutator.scope(|mutator| {
//!         let new = mutator.new_object(cell)?; // May collect, which moves objects and updates their handles.
//!         mutator.get(new).write(NUMBER, number);
//!         mutator.get(head).set_field(NEXT, Some(mutator.get(new)));
//!         Ok::<(), tenure_gc::Exhausted>(())
//!     })?;
//! }
//! assert_eq!(mutator.get(head).field(NEXT).map(|last| last.read::<u32>(NUMBER)), Some(1_000_000));
//! assert!(heap.stats().young.count > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arch;
mod cards;
mod collect;
mod config;
mod filler;
pub mod header;
mod heap;
mod layout;
mod mutator;
mod object;
mod policy;
mod roots;
mod safe;
mod safepoint;
mod shape;
mod spaces;
mod stats;
mod stopped;
mod verify;

pub use config::{ConfigError, HeapConfig, Settings};
pub use heap::{Exhausted, Heap, HeapError};
pub use mutator::{Cursor, Mutator, MutatorId, jit};
pub use object::{ObjRef, Slot};
pub use roots::{Global, LocalMark, Root, RootVisitor, StackRoots, Strength};
pub use safe::{Handle, Plain, Ref};
pub use shape::{Element, ReferenceKind, Shape, ShapeError, ShapeId, array_size};
pub use stats::{
    Cause, CollectorStats, FullPhases, HeapStats, PauseKind, PauseRecord, SpaceMap, SpaceUsage, Tenuring, Usage,
};
pub use stopped::Stopped;
pub use tenure_alloc::{Address, Bytes};
pub use verify::Damage;

/// The synchronisation protocols, laid open for their loom models.
#[cfg(loom)]
pub mod protocols {
    pub use crate::cards::{mark_card, take_card};
    pub use crate::collect::{crew::Crew, forwarding, gate::Gate, mark_table::set_marks, work::Pool};
    pub use crate::roots::PendingList;
    pub use crate::safepoint::{Member, Safepoints};
}
