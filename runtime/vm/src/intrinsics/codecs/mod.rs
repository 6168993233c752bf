//! The kernels of digests, checksums, ciphers and encodings, each handed to a crate that uses the processor's
//! instructions for it. The JDK's classes keep all the state, so either side can go on where the other has stopped.

pub(super) mod base64;
pub(super) mod big_integers;
pub(super) mod ciphers;
pub(super) mod digests;
