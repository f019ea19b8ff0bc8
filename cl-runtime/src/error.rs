//! The one error type, and the form of it that gives data back.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use cl_syntax::Diagnostic;

use crate::fault::Fault;

/// The result of a call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the kernel, the argument, the numbers and the way out.
///
/// `Debug` prints the same text as `Display`, so it also reads well through `?` in `main` and
/// through `unwrap()`.
///
/// ```
/// use cl_runtime::{Device, ErrorKind};
///
/// let error = Device::select("abacus").unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::NoDevice);
/// assert!(error.to_string().contains("no OpenCL device matches `abacus`"));
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    code: Option<i32>,
    diagnostics: Vec<Diagnostic>,
    fault: Option<Arc<Fault>>,
    /// It is only ever read, so a panic cannot leave it half changed.
    source: Option<Arc<AssertUnwindSafe<Box<dyn std::error::Error + Send + Sync>>>>,
}

/// The class of an [`Error`], for programs that handle some and not others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The OpenCL library could not be loaded.
    NoLibrary,
    /// The library is there, but no driver is.
    NoPlatform,
    /// No device matches.
    NoDevice,
    /// The device lacks something that was asked of it.
    Unsupported,
    /// The driver's compiler refused the source.
    Build,
    /// The device's compiler sees a signature or a layout that is not Rust's.
    Mismatch,
    /// The kernel or the device does not accept the grid.
    Grid,
    /// A `requires` does not hold, or a `value` cannot be computed.
    Contract,
    /// Objects of different contexts were used together.
    Context,
    /// A length, an index, an offset or a value does not fit.
    InvalidInput,
    /// More memory was asked for than there is.
    OutOfMemory,
    /// The buffer's access flags forbid the command.
    Access,
    /// The command conflicts with a map that is still in force.
    Mapped,
    /// The driver refused a call, or a command failed on the device.
    Driver,
    /// The process is a fork of one that had started OpenCL, where the driver cannot work.
    Forked,
    /// A checked kernel has tried to leave its memory, or has split its group at a barrier. Or the sanitizer has a finding.
    /// [`Error::fault`] has the details, and [`Context::clear_fault`](crate::Context::clear_fault) ends it.
    Fault,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let mut error = Self::new(ErrorKind::Fault, fault.to_string());
        error.0.fault = Some(Arc::new(fault));
        error
    }
}

impl Error {
    /// An error of your own, for a library that builds on this one.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (code, diagnostics, fault, source) = Default::default();
        Self(Box::new(Details { kind, message: message.into(), code, diagnostics, fault, source }))
    }

    pub(crate) fn with_code(mut self, code: Option<i32>) -> Self {
        self.0.code = code;
        self
    }

    /// Records the lower-level error that has led to this one.
    pub(crate) fn caused_by(
        mut self,
        source: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        self.0.source = Some(Arc::new(AssertUnwindSafe(Box::new(source))));
        self
    }

    /// Keeps `diagnostics`, and shows them under the message.
    pub(crate) fn with_diagnostics(mut self, diagnostics: Vec<Diagnostic>) -> Self {
        self.0.message.extend(diagnostics.iter().map(|diagnostic| format!("\n{diagnostic}")));
        self.0.diagnostics = diagnostics;
        self
    }

    /// Puts what was being done in front of the message.
    #[cold]
    #[must_use]
    pub fn during(mut self, action: impl fmt::Display) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// OpenCL's error number, if the driver gave one.
    pub fn code(&self) -> Option<i32> {
        self.0.code
    }

    /// What a kernel has done, if the kind is [`ErrorKind::Fault`].
    pub fn fault(&self) -> Option<&Fault> {
        self.0.fault.as_deref()
    }

    /// What the compiler has said of a source that does not build. For other errors it is empty.
    ///
    /// ```
    /// use cl_runtime::{Program, Queue};
    ///
    /// let builder = Program::builder(Queue::best()?.context());
    /// let error = builder.source("a.cl", "\nint f() { return nope; }").build().unwrap_err();
    /// let first = &error.diagnostics()[0];
    /// assert_eq!((first.file(), first.line(), first.column()), (Some("a.cl"), Some(2), Some(18)));
    /// # Ok::<(), cl_runtime::Error>(())
    /// ```
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0.source.as_ref()?.0)
    }
}

/// The error of a call that takes data by value, together with that data. `?` makes it an [`Error`].
///
/// ```
/// use cl_runtime::prelude::*;
///
/// let queue = Queue::best()?;
/// let mut two = Buffer::zeroed(&queue, 2)?;
/// let refused = two.start_write(&queue, vec![1, 2, 3]).unwrap_err();
/// assert_eq!(refused.error().kind(), cl_runtime::ErrorKind::InvalidInput);
/// assert_eq!(refused.into_inner(), [1, 2, 3]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
pub struct Refused<T>(Box<(Error, T)>);

impl<T> Refused<T> {
    pub(crate) fn new(error: Error, given: T) -> Self {
        Self(Box::new((error, given)))
    }

    /// Why it was refused.
    pub fn error(&self) -> &Error {
        &self.0.0
    }

    /// What the call was given, with the contents that it had.
    pub fn into_inner(self) -> T {
        self.0.1
    }
}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.0.0
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.error(), f)
    }
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<T> std::error::Error for Refused<T> {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.error().source()
    }
}

/// Returns an [`Error`] of the given kind, with a message as for `format!`.
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format!($($message)+)))
    };
}
pub(crate) use fail;
