//! Programs: building them, explaining the compiler's log, saving them, and the disk cache.
//!
//! Each file imports only from those before it:
//!
//! 1. [`pocl`], [`report`], [`log`], [`recipe`], [`kernels`], [`container`] and [`cache`] describe a
//!    build, its log and its stored form.
//! 2. [`built`] wraps the driver's program. [`compile`] runs the compiler, [`build`] looks in the
//!    caches first, and [`unsaved`] writes new programs to the disk.
//! 3. [`define`], [`options`], [`includes`] and [`needs`] each check one part of a run-time program.
//! 4. [`handle`] has the public `Program`, which [`builder`], [`saved`] and [`spirv`] make.

mod build;
mod builder;
mod built;
mod cache;
mod compile;
mod container;
mod define;
mod handle;
mod includes;
mod kernels;
mod log;
mod needs;
mod options;
mod pocl;
mod recipe;
mod report;
mod saved;
mod spirv;
mod unsaved;

pub use builder::ProgramBuilder;
pub(crate) use built::Built;
pub(crate) use cache::Note;
pub use define::DefineValue;
pub use handle::Program;
pub use kernels::KernelInfo;
pub(crate) use kernels::built_in;
pub(crate) use recipe::{Recipe, Rejection};
