//! Java objects on the heap, and how Rust code holds and touches them.
//!
//! Code outside this crate only ever has a [`Handle`], which stays right when its object moves. Inside, the interpreter
//! and the intrinsics also use raw references, between two safepoints.

mod allocate;
mod arrays;
mod boxes;
mod fields;
mod handle;
mod intern;
mod mirror;
mod raw;
mod shapes;
mod strings;

pub(crate) use allocate::{allocate_array, allocate_array_to_fill, try_allocate_array, try_clone};
pub use arrays::ArrayElement;
pub use fields::FieldValue;
pub use handle::Handle;
pub(crate) use intern::InternTable;
pub(crate) use mirror::{class_behind, resolved_reference};
pub(crate) use raw::{Place, RawObject, RootSlot, array_base};
pub(crate) use strings::StringBytes;
