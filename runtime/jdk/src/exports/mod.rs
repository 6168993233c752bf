//! The symbols that the JDK's native libraries import from `libjvm.so`, for which the executable stands in.
//!
//! Most of them only serve native methods that are built in here, so no call reaches them. They exist all the same,
//! because one missing symbol keeps a library from loading. Those for signals are in [`signals`](crate::signals).

mod services;
mod unreached;
