//! Why code is refused.

use std::convert::Infallible;
use std::fmt::{self, Display};

use crate::reader::Truncated;

/// Code that breaks a rule of JVMS 4.9 or 4.10, or a limit of the analysis.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct VerifyError(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Details {
    problem: &'static str,
    reason: Option<String>,
    bci: Option<u16>,
    location: Option<String>,
    is_format_error: bool,
}

impl VerifyError {
    /// Which rule is broken, in a few words.
    pub fn problem(&self) -> &'static str {
        self.0.problem
    }

    /// The instruction at fault, if one is.
    pub fn bci(&self) -> Option<u16> {
        self.0.bci
    }

    /// Whether it is a `ClassFormatError`: a malformed table that only the verifier reads.
    pub fn is_format_error(&self) -> bool {
        self.0.is_format_error
    }

    /// Adds the method, and the instruction's name, to the message.
    #[cold]
    pub fn in_method(mut self, class_name: &crate::Utf8, method: &crate::Member<'_>, bytecode: &[u8]) -> Self {
        let mut location = format!("{class_name}.{}{}", method.name, method.descriptor);
        if let Some(bci) = self.0.bci {
            let name = bytecode.get(usize::from(bci)).and_then(|&opcode| crate::mnemonic(opcode));
            location += &format!(" @{bci}: {}", name.unwrap_or("<illegal>"));
        }
        self.0.location = Some(location);
        self
    }

    #[cold]
    pub(crate) fn new(problem: &'static str) -> Self {
        Self(Box::new(Details { problem, ..Details::default() }))
    }

    #[cold]
    pub(crate) fn malformed(problem: &'static str) -> Self {
        Self(Box::new(Details { problem, is_format_error: true, ..Details::default() }))
    }

    #[cold]
    pub(crate) fn because(mut self, reason: impl Display) -> Self {
        self.0.reason = Some(reason.to_string());
        self
    }

    /// Blames the instruction at `bci`, unless another is blamed already.
    #[cold]
    pub(crate) fn at(mut self, bci: u16) -> Self {
        self.0.bci.get_or_insert(bci);
        self
    }
}

impl Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { problem, reason, bci, location, .. } = &*self.0;
        f.write_str(problem)?;
        match (location, bci) {
            (Some(location), _) => write!(f, "\nException Details:\n  Location:\n    {location}")?,
            (None, Some(bci)) => write!(f, " at bytecode index {bci}")?,
            (None, None) => {}
        }
        reason.iter().try_for_each(|reason| write!(f, "\n  Reason:\n    {reason}"))
    }
}

impl From<Truncated> for VerifyError {
    #[cold]
    fn from(_: Truncated) -> Self {
        Self::new("Code stops in the middle of an instruction")
    }
}

/// Why verification did not succeed.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum VerifyFailure<E> {
    /// The class is at fault.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
    /// A class that the verdict depends on could not be loaded.
    #[error(transparent)]
    Hierarchy(E),
}

impl<E> VerifyFailure<E> {
    pub(crate) fn map_invalid(self, change: impl FnOnce(VerifyError) -> VerifyError) -> Self {
        match self {
            Self::Invalid(error) => Self::Invalid(change(error)),
            other => other,
        }
    }
}

impl From<VerifyFailure<Infallible>> for VerifyError {
    fn from(VerifyFailure::Invalid(error): VerifyFailure<Infallible>) -> Self {
        error
    }
}

/// Returns a [`VerifyError`] for the given problem unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $problem:expr) => {
        if !$condition {
            return Err($crate::VerifyError::new($problem).into());
        }
    };
}
pub(crate) use ensure;
