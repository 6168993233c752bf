//! Class files, the JDK's image, type flow and verification.
