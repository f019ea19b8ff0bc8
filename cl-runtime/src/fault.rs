//! What a kernel has done wrong, as data.

use std::fmt;
use std::panic::Location;

use cl_check::{FaultKind, Finding, RaceCause};
use cl_syntax::Diagnostic;

/// The first fault of a checked kernel, or the first finding of [the sanitizer](crate::Context::sanitize), from [`Error::fault`](crate::Error::fault).
///
/// ```
/// use cl_runtime::{FaultKind, prelude::*};
///
/// #[cl_kernel(source = "kernel void shift(global int *x) { x[get_global_id(0) + 1] = 7; }")]
/// fn shift(x: &mut [i32]);
///
/// let queue = Queue::best()?;
/// let mut numbers = Buffer::zeroed(&queue, 4)?;
/// launch!(queue, 4, shift(&mut numbers))?;
/// let error = numbers.to_vec(&queue).unwrap_err();
/// let fault = error.fault().unwrap();
/// assert_eq!((fault.kind(), fault.argument()), (FaultKind::Write, Some("x")));
/// assert_eq!((fault.index(), fault.length(), fault.work_item()), (Some(4), Some(4), &[3][..]));
/// queue.context().clear_fault()?;
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) kernel: String,
    pub(crate) finding: Finding,
    /// The finding's message at its line.
    pub(crate) shown: cl_syntax::Error,
    pub(crate) work_item: Vec<usize>,
    pub(crate) grid: Vec<usize>,
    pub(crate) call_site: &'static Location<'static>,
    pub(crate) rival: Option<Rival>,
}

/// The other access of a race, from [`Fault::rival`].
#[derive(Clone, Debug)]
pub struct Rival {
    pub(crate) shown: cl_syntax::Error,
    pub(crate) work_item: Vec<usize>,
    pub(crate) cause: RaceCause,
}

impl Rival {
    /// The file, the line and the column in the OpenCL C, with what the access does.
    pub fn place(&self) -> &Diagnostic {
        self.shown.diagnostic()
    }

    /// The line in its file, counted from 1.
    pub fn line(&self) -> usize {
        self.place().line().unwrap_or_default()
    }

    /// The global id of its work-item, in each dimension of the grid.
    pub fn work_item(&self) -> &[usize] {
        &self.work_item
    }

    /// Why nothing orders the two accesses.
    pub fn cause(&self) -> RaceCause {
        self.cause
    }
}

/// A work-item's id as a message has it.
pub(crate) fn coordinates(id: &[usize]) -> String {
    format!("({})", Vec::from_iter(id.iter().map(usize::to_string)).join(", "))
}

impl Fault {
    /// What the work-item has done.
    pub fn kind(&self) -> FaultKind {
        self.finding.kind
    }

    /// The name of the kernel.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The file, the line and the column in the OpenCL C, with the message.
    pub fn place(&self) -> &Diagnostic {
        self.shown.diagnostic()
    }

    /// The name of the file.
    pub fn file(&self) -> &str {
        self.place().file().unwrap_or_default()
    }

    /// The line in that file, counted from 1.
    pub fn line(&self) -> usize {
        self.place().line().unwrap_or_default()
    }

    /// The C name of the argument, the variable or the array that was accessed.
    pub fn argument(&self) -> Option<&str> {
        self.finding.name.as_deref()
    }

    /// The index that was accessed, in elements of that argument.
    pub fn index(&self) -> Option<i64> {
        self.finding.index
    }

    /// The length that the index had to be below, if it was out of bounds.
    pub fn length(&self) -> Option<usize> {
        self.finding.length.map(|length| length as usize)
    }

    /// The global id of the work-item, in each dimension of the grid. If several have faulted, it is any one.
    pub fn work_item(&self) -> &[usize] {
        &self.work_item
    }

    /// The other access, if it is a race.
    pub fn rival(&self) -> Option<&Rival> {
        self.rival.as_ref()
    }

    /// Where the kernel was launched.
    pub fn launched_at(&self) -> &'static Location<'static> {
        self.call_site
    }
}

impl std::error::Error for Fault {}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kernel, shown, grid, call_site, .. } = self;
        let item = coordinates(&self.work_item);
        let (file, line) = (call_site.file(), call_site.line());
        write!(
            f,
            "kernel `{kernel}`: {shown}\nin work-item {item} of the grid {grid:?}, launched at {file}:{line}"
        )?;
        self.rival.iter().try_for_each(|rival| write!(f, "\n{}", rival.shown))
    }
}
