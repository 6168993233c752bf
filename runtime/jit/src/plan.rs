//! How boldly a method is compiled, and with which passes.

use std::str::FromStr;

macro_rules! optimizations {
    ($($(#[$doc:meta])* $variant:ident $name:literal,)*) => {
        /// An optimisation that can be turned off, to test or measure it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Optimization { $($(#[$doc])* $variant,)* }

        impl FromStr for Optimization {
            type Err = String;

            fn from_str(name: &str) -> Result<Self, String> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(format!("`{name}` is none of {}", [$($name),*].join(", "))),
                }
            }
        }
    };
}

optimizations! {
    /// Inlining.
    Inline "inline",
    /// Escape analysis, with scalar replacement, lock elision and allocation that writes each field once.
    Escape "escape",
    /// Moving what does not change out of loops.
    Hoist "hoist",
    /// Checking a loop's array indices once, before it.
    Ranges "ranges",
    /// Peeling and unrolling loops.
    Unroll "unroll",
}

/// Which guards may be moved before their loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hoisting {
    Any,
    /// Those that each time round passes.
    Unconditional,
    None,
}

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// Whether it leaves out what the profile has not seen.
    pub speculates: bool,
    pub hoisting: Hoisting,
    pub disabled: &'static [Optimization],
}

impl Plan {
    pub fn has(&self, optimization: Optimization) -> bool {
        !self.disabled.contains(&optimization)
    }
}
