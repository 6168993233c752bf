//! How a class comes to be: loading, defining, linking and initialising (JVMS 5.3 to 5.5).

mod arrays;
mod boot_path;
mod constraints;
mod define;
mod initialize;
mod layout;
mod link;
mod load;
mod supertypes;
mod vtable;

pub(crate) use boot_path::BootClassPath;
pub(crate) use constraints::Constraints;
pub use define::{Definition, HiddenOptions};
pub(crate) use layout::reference_offsets;
pub(crate) use vtable::can_override;
