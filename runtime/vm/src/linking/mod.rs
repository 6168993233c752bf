//! Turning symbolic references into direct ones: resolution, access control and selection (JVMS 5.4.3 to 5.4.6).

mod access;
mod describe;
mod dynamic;
mod members;
mod polymorphic;
mod resolve;
mod select;

pub(crate) use access::class_access;
pub use describe::describe_method;
pub(crate) use dynamic::LinkedCall;
pub use polymorphic::{MemberTarget, is_signature_polymorphic};
pub(crate) use polymorphic::{PolymorphicMethods, member_name_method};
