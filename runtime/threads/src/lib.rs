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
