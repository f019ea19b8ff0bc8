//! What a driver is asked to build, and its refusal.

use cl_syntax::Severity;

use super::log;
use crate::source::DriverText;
use crate::{Error, ErrorKind};

/// With this option, a build also lists the kernels and their parameters.
pub(super) const DESCRIBE: &str = "-cl-kernel-arg-info";

/// What to build.
#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    /// For messages only.
    pub name: &'a str,
    pub text: &'a str,
    pub options: &'a str,
}

/// A build that did not succeed.
#[derive(Clone)]
pub(crate) struct Rejection {
    pub error: Error,
    /// What the compiler said. Its line numbers are those of the text that it was given.
    pub log: String,
}

impl From<Error> for Rejection {
    fn from(error: Error) -> Self {
        Self { error, log: String::new() }
    }
}

impl Rejection {
    /// Whether the text or the options are the cause, so that another try would end alike.
    pub fn is_final(&self) -> bool {
        self.error.kind() == ErrorKind::Build
    }

    /// The line of the driver's text that the first error is in.
    pub fn first_line(&self) -> Option<usize> {
        log::first_line(&self.log, Severity::Error)
    }

    /// The error for the user, with `what` as its first line. `text` is what was compiled.
    ///
    /// It has this `kind` only if the rejection is final. A shortage of memory stays what it is.
    pub fn explain(self, kind: ErrorKind, what: &str, text: &DriverText) -> Error {
        let diagnostics = log::diagnostics(&self.log, text);
        let kind = if self.is_final() { kind } else { self.error.kind() };
        let message = match diagnostics.is_empty() {
            true => format!("{what}: {}", self.error),
            false => format!("{what}:"),
        };
        let error = Error::new(kind, message).with_code(self.error.code());
        error.with_diagnostics(diagnostics).caused_by(self.error)
    }
}
