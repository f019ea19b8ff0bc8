//! Errors that show where in the C they are.

use std::fmt;
use std::sync::Arc;

use crate::token::Token;
use crate::{Diagnostic, Severity};

/// A line of a file, under the name that the user gave it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name.
    pub file: Arc<str>,
    /// The line, counted from 1.
    pub line: usize,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Why a source could not be read, with the line, a caret, and the includes and macros behind it.
///
/// It prints as its [`Diagnostic`] does, less the word `error`, which rustc or a tool puts in front.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Diagnostic>);

impl Error {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Diagnostic::new(Severity::Error, message)))
    }

    /// An error at byte `offset` of `text`, which is on the line `place`.
    pub(crate) fn at(message: &str, place: &Place, text: &str, offset: usize) -> Self {
        let start = text[..offset].rfind('\n').map_or(0, |end| end + 1);
        let (line, column) = (text[start..].lines().next(), offset - start + 1);
        Self(Box::new(Self::new(message).0.at(&place.file, place.line, column, line)))
    }

    pub(crate) fn with_notes(self, notes: impl IntoIterator<Item = String>) -> Self {
        Self(Box::new(self.0.with_notes(notes)))
    }

    /// The error as data.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.render(f, "")
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Inside the crate, most steps fail with a [`Fault`].
pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// An error at a token, before it is traced back to a file and a line.
#[derive(Debug)]
pub(crate) struct Fault {
    pub token: Token,
    pub message: String,
}

impl Fault {
    pub fn at<T>(token: Token, message: impl Into<String>) -> Result<T, Self> {
        let message = message.into();
        Err(Self { token, message })
    }
}
