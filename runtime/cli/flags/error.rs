//! Why a command line is refused, in HotSpot's words wherever scripts may look for them.

use std::fmt;

/// A refused command line. The process exits with code 1.
#[derive(Debug, PartialEq, Eq)]
pub enum FlagError {
    /// The launcher cannot make sense of the arguments.
    Usage(String),
    /// There is no such flag.
    Unrecognized(String),
    /// One flag is wrong.
    Invalid(String),
    /// The flags are each well formed, but no VM can be set up with them.
    Initialization(String),
    /// The stack size is below the given least size, in KiB.
    SmallStack(usize),
}

impl FlagError {
    /// Whether HotSpot prints this on standard output.
    pub fn goes_to_stdout(&self) -> bool {
        matches!(self, Self::Initialization(_) | Self::SmallStack(_))
    }
}

impl fmt::Display for FlagError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) => write!(f, "Error: {message}"),
            Self::Unrecognized(message) | Self::Invalid(message) => write!(
                f,
                "{message}\nError: Could not create the Java Virtual Machine.\n\
                 Error: A fatal exception has occurred. Program will exit."
            ),
            Self::Initialization(message) => write!(f, "Error occurred during initialization of VM\n{message}"),
            Self::SmallStack(least) => {
                write!(f, "The Java thread stack size specified is too small. Specify at least {least}k")
            }
        }
    }
}

impl std::error::Error for FlagError {}
