//! Data that threads fill in on first use and then read with no lock, such as a language's class metadata.
//!
//! None of these types allocates or needs dropping, so all can live in an arena. A writer that lacks room says how much
//! it needs, and its caller gets that with no lock held: getting memory may stop the world.

mod list;
mod map;
mod once_ref;
mod premise;
mod setup;

pub use list::{GrowingList, ListStorage};
pub use map::{GrowingMap, MapEntry, MapKey, MapTable};
pub use once_ref::OnceRef;
pub use premise::Premise;
pub use setup::{Setup, SetupLock, Stage};
