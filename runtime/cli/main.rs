//! The `tenure` executable.

fn main() {}
