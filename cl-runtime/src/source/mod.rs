//! The one way from a user's OpenCL C to the text that a driver compiles.
//!
//! Declared kernels and run-time programs both fill an [`Assembler`] with Rust's types and macros,
//! and hand it a [`UserText`]. It gives a [`DriverText`], which remembers the user's file and line
//! for each of its own lines. [`assertions`] and [`Probe`] write the checks that go after it.
//! Nothing here needs a device.
//!
//! The text is the key of the disk cache, so a change to it makes users' programs compile again.
//! A test compares it with what release 0.1.0 wrote.

mod assembler;
pub(crate) mod assertions;
mod directives;
mod driver_text;
mod probe;
mod typedefs;
mod union_member;

pub(crate) use assembler::{Assembler, UserText};
pub(crate) use directives::{has_includes, without_renumbering};
pub(crate) use driver_text::DriverText;
pub(crate) use probe::Probe;
pub(crate) use typedefs::Typedefs;
pub use typedefs::{Wanted, typedef};
