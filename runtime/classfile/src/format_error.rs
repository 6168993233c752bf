//! Why bytes are not a class file.

use std::fmt::{self, Display};

use crate::reader::Truncated;

/// Which Java error a [`FormatError`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FormatErrorKind {
    /// `ClassFormatError`.
    Malformed,
    /// `UnsupportedClassVersionError`.
    UnsupportedVersion,
    /// `NoClassDefFoundError`: the file describes a module.
    NotAClass,
}

/// A failed format check. Most messages name the class, which only the caller may know: see [`Self::message`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.message("<Unknown>"))]
pub struct FormatError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: FormatErrorKind,
    before_name: String,
    /// `None` if the message does not name the class.
    after_name: Option<String>,
}

impl FormatError {
    /// Which Java error to throw.
    pub fn kind(&self) -> FormatErrorKind {
        self.0.kind
    }

    /// The message, given the name under which the class was asked for.
    pub fn message(&self, class_name: impl Display) -> String {
        match &self.0.after_name {
            Some(after) => format!("{}{class_name}{after}", self.0.before_name),
            None => self.0.before_name.clone(),
        }
    }

    #[cold]
    pub(crate) fn around_name(kind: FormatErrorKind, before: impl Display, after: impl Display) -> Self {
        Self(Box::new(Details { kind, before_name: before.to_string(), after_name: Some(after.to_string()) }))
    }

    /// "`subject` in class NAME`rest`"
    #[cold]
    pub(crate) fn in_class(subject: impl Display, rest: impl Display) -> Self {
        Self::around_name(FormatErrorKind::Malformed, format_args!("{subject} in class "), rest)
    }

    /// "`problem` in class file NAME"
    #[cold]
    pub(crate) fn in_file(problem: fmt::Arguments<'_>) -> Self {
        Self::around_name(FormatErrorKind::Malformed, format_args!("{problem} in class file "), "")
    }
}

impl From<Truncated> for FormatError {
    #[cold]
    fn from(_: Truncated) -> Self {
        let before_name = "Truncated class file".into();
        Self(Box::new(Details { kind: FormatErrorKind::Malformed, before_name, after_name: None }))
    }
}

/// Returns a [`FormatError`] with the given message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::FormatError::in_file(format_args!($($message)+)));
        }
    };
}
pub(crate) use require;
