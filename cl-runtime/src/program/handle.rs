//! The public [`Program`].

use std::fmt;
use std::sync::Arc;

use super::built::Built;
use super::kernels::KernelInfo;
use crate::source::{DriverText, has_includes};
use crate::{Context, Result};

/// Kernels that are known only at run time, built for each device of a context. Cheap to clone.
///
/// Where the source is known at compile time, [`#[cl_kernel]`](crate::cl_kernel) checks more, and earlier.
///
/// ```
/// use cl_runtime::{Program, prelude::*};
///
/// let queue = Queue::best()?;
/// let program = Program::builder(queue.context())
///     .define("STEP(x)", "x * x + offset")
///     .source("map.cl", "kernel void map(global float *v, float offset) {
///         v[get_global_id(0)] = STEP(v[get_global_id(0)]);
///     }")
///     .build()?;
/// let map = program.checked_kernel::<(&mut [f32], f32)>("map")?;
/// let mut numbers = Buffer::from_slice(&queue, &[2.0, 3.0])?;
/// map.launch(&queue, 2, (&mut numbers, 0.5))?;
/// assert_eq!(numbers.to_vec(&queue)?, [4.5, 9.5]);
/// # Ok::<(), cl_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    /// One for each device of the context.
    builds: Vec<Arc<Built>>,
    options: String,
    /// It is empty unless the program was built from OpenCL C.
    source: String,
    origin: Origin,
    context: Context,
}

/// In the text of a program from OpenCL C, this line separates Rust's typedefs from the rest.
///
/// A saved program keeps only its text, so this is how a loaded one finds its typedefs again.
pub(super) const END_OF_TYPEDEFS: &str = "// Rust's types end here.\n";

/// What a program was made from.
pub(super) enum Origin {
    Text(DriverText),
    Spirv,
    Binaries,
}

impl Program {
    pub(super) fn new(
        context: &Context,
        builds: Vec<Arc<Built>>,
        options: String,
        source: String,
        origin: Origin,
    ) -> Self {
        Self(Arc::new(Shared { builds, options, source, origin, context: context.clone() }))
    }

    /// Its kernels in the order of their names, as the context's first device has built them.
    pub fn kernels(&self) -> &[KernelInfo] {
        &self.0.builds[0].kernels
    }

    /// The compiler's warnings on its source, each with its line. It is empty if there are none, and for a loaded program.
    ///
    /// # Errors
    ///
    /// It is compiled again to find them, which can fail as [`ProgramBuilder::build`](crate::ProgramBuilder::build) does.
    pub fn warnings(&self) -> Result<String> {
        let Origin::Text(text) = &self.0.origin else { return Ok(String::new()) };
        let of = |device| self.context().warnings(device, "a program", text, self.options());
        let mut warnings = self.context().devices().iter().map(of).collect::<Result<Vec<_>>>()?;
        warnings.dedup();
        Ok(warnings.join("\n").trim().into())
    }

    /// The text that the driver was given, unless the program is from SPIR-V or from a driver's binaries.
    pub fn source(&self) -> Option<&str> {
        Some(&*self.0.source).filter(|source| !source.is_empty())
    }

    /// The context that it belongs to.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn builds(&self) -> &[Arc<Built>] {
        &self.0.builds
    }

    /// Its source, if that can be compiled again. A loaded program's cannot if it still has an
    /// `#include`, since the header may be gone.
    pub(crate) fn whole_source(&self) -> Option<&str> {
        let is_built_here = matches!(self.0.origin, Origin::Text(_));
        self.source().filter(|source| is_built_here || !has_includes(source))
    }

    /// Its [whole source](Self::whole_source), with the user's lines if those are still known.
    pub(crate) fn text(&self) -> Option<DriverText> {
        match &self.0.origin {
            Origin::Text(text) => Some(text.clone()),
            _ => self.whole_source().map(DriverText::generated),
        }
    }

    /// The part of its source that Rust's types have become.
    pub(crate) fn typedefs(&self) -> &str {
        self.0.source.split_once(END_OF_TYPEDEFS).map_or("", |(typedefs, _)| typedefs)
    }

    pub(crate) fn is_spirv(&self) -> bool {
        matches!(self.0.origin, Origin::Spirv)
    }

    pub(crate) fn options(&self) -> &str {
        &self.0.options
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Program")
            .field(&Vec::from_iter(self.kernels().iter().map(KernelInfo::name)))
            .finish()
    }
}
