//! Reads OpenCL C far enough to know each kernel's signature and each struct's layout.
//!
//! [`analyze`] works in three steps:
//!
//! 1. *Embedding* inlines the includes into one [`Source`] and leaves the conditionals for the
//!    device. That text is what a driver is given.
//! 2. *Preprocessing* runs C99's preprocessor over it. A condition that only a device can
//!    decide is tried both ways, and each way is one [`Reading`].
//! 3. *Parsing* collects a reading's top-level declarations into a [`Unit`]. Bodies are skipped.
//!
//! ```
//! use cl_syntax::{Input, Settings, analyze};
//!
//! let text = "#define REAL float\nkernel void scale(global REAL *x, unsigned n) {}";
//! let analysis = analyze(&[Input::text("scale.cl", text)], &Settings::default())?;
//! let kernel = &analysis.readings[0].unit.kernels[0];
//! assert_eq!(kernel.parameters[0].to_string(), "global float* x");
//! # Ok::<(), cl_syntax::Error>(())
//! ```

#![forbid(unsafe_code)]

mod analysis;
mod assertions;
mod builtin;
mod comment;
mod constant;
mod cursor;
mod diagnostic;
mod embed;
mod encoding;
mod error;
mod files;
mod formula;
mod layout;
mod lex;
pub mod limits;
mod named;
pub mod names;
mod parse;
mod passing;
mod preprocess;
mod settings;
mod source;
mod token;
mod types;
mod unit;

pub use analysis::{Analysis, Reading, analyze, embed, identifiers};
pub use assertions::{Assertions, assertions};
pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, Place};
pub use formula::Formula;
pub use layout::Layout;
pub use named::{Definer, Named};
pub use passing::Passing;
pub use settings::{Define, Directory, Input, OPEN, Settings, Target};
pub use source::{Origin, Source};
pub use types::{
    Access, Enum, Field, Foreign, Length, Qualified, Record, Scalar, Space, Tag, Type,
};
pub use unit::{Definition, Integer, Kernel, Parameter, Unit};
