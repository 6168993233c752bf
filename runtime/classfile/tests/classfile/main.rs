//! The crate's tests, which need an installed JDK.

mod damage;
mod image;
mod support;
