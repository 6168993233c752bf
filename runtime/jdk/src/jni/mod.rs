//! The Java Native Interface: calls from Java into C ([`call`]), and from C into the VM ([`functions`]).
//!
//! Invariant J1: C code runs only while its thread is in the native state, where it delays no pause, or inside a
//! critical section. Every way back into the VM goes through [`entry`].
//!
//! Invariant J2: a `JNIEnv` is the address of a `Thread`, a `jobject` that of a root (see [`reference`]), and a method
//! or field ID that of a `Method` or `Field`.

mod arch;
mod call;
mod check;
mod convert;
pub(crate) mod entry;
mod functions;
mod invocation;
mod link;
mod platform_string;
pub(crate) mod reference;

pub(crate) use functions::table;
pub(crate) use invocation::is_supported_version;
pub(crate) use link::bind;
pub(crate) use platform_string::platform_string;
