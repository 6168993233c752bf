//! OS threads on mapped stacks, with monitors, parking, sleep and interrupts. This crate knows no Java.
//!
//! - A [`ThreadGroup`] starts threads and tells when only daemons remain.
//! - A [`ThreadHandle`] is what other threads see of one thread: they unpark it, interrupt it and read its state.
//! - A [`LocalThread`] is the thread's own side: it enters monitors, waits, parks and sleeps.
//! - [`Monitors`] holds the queues of one heap's contended monitors.
//! - [`turns`] runs threads one at a time, and a [`Pacer`] takes over a thread's sleeps for that.
//! - [`publish`] has data that threads fill in once and read with no lock.
//!
//! The interrupt flag is the embedder's. It sets the flag and then calls [`ThreadHandle::interrupt`]. Each wait takes
//! a predicate that reads the flag, and calls it only while the mutator is running, so the flag may be in the heap.
//!
//! The heap's crate is here as [`gc`], so this one can be a program's only dependency.
//!
//! ```
//! use std::sync::Arc;
//!
//! use tenure_threads::gc::{Bytes, Heap, HeapConfig, Shape, Strength};
//! use tenure_threads::{LocalThread, Monitors, ThreadGroup, ThreadHandle, ThreadOptions};
//!
//! // A counter is the 8-byte header, which has its lock, and a number.
//! const COUNT: u32 = 8;
//!
//! let heap = Heap::new(&HeapConfig { max_heap: Some(Bytes::mib(8)), ..HeapConfig::default() })?;
//! let monitors = Arc::new(Monitors::new(heap.settings().processors));
//! let mut mutator = heap.attach();
//! let counter = mutator.new_object(heap.define_shape(Shape::Object { size: 16, references: &[] })?)?;
//!
//! let (group, mut workers) = (ThreadGroup::new(), Vec::new());
//! for _ in 0..4 {
//!     let (heap, monitors, shared) = (heap.clone(), monitors.clone(), mutator.get(counter).to_global(Strength::Strong));
//!     workers.push(group.spawn(ThreadOptions::default(), move |_| {
//!         let mut mutator = heap.attach();
//!         let mut thread = LocalThread::attach(&mutator, monitors, ThreadHandle::new());
//!         let counter = mutator.get_global(&shared).expect("it is held strongly").root();
//!         (0..1000).try_for_each(|_| {
//!             thread.enter(&mut mutator, counter);
//!             mutator.get(counter).write(COUNT, mutator.get(counter).read::<u32>(COUNT) + 1);
//!             thread.exit(&mutator, counter)
//!         })
//!     })?);
//! }
//! // A thread that waits must say so, or every collection would wait for it.
//! mutator.blocking(|| workers.into_iter().try_for_each(|worker| worker.join()))?;
//! assert_eq!(mutator.get(counter).read::<u32>(COUNT), 4000);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fat;
mod group;
mod handle;
mod host;
mod local;
mod lock_stack;
mod lock_word;
mod monitor;
mod os;
mod parker;
pub mod publish;
pub mod turns;

pub use fat::Monitors;
pub use group::{Adopted, JoinHandle, ThreadCounts, ThreadGroup, ThreadOptions};
pub use handle::{ThreadHandle, ThreadState};
pub use host::{Host, Lockable};
pub use local::{LocalThread, Wake};
pub use lock_stack::jit;
pub use monitor::NotOwner;
pub use os::{SpawnError, StackBounds};
pub use parker::Pacer;
pub use tenure_gc as gc;
