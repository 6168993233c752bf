//! Flags as `java` takes them.
//!
//! [`Options::parse`] matches each argument against the rows of one table. [`Options::resolve`] then checks the flags
//! against each other and fills in the defaults that depend on the machine.

mod error;
mod listing;
mod machine;
mod options;
mod parse;
mod row;
mod sizing;
mod table;
mod value;

pub use error::FlagError;
pub use listing::{beginnings, help, manual};
pub(crate) use machine::is_contained;
pub use options::{Assertions, Options, Request, Verification};
pub(crate) use parse::likeness;
pub use parse::{Role, role};
use row::Effect;
pub use table::{Flag, Settings};
