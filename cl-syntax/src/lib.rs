//! Reads OpenCL C: each kernel's signature, each struct's layout, and the typed tree of each body.
//!
//! [`analyze`] works in three steps:
//!
//! 1. *Embedding* inlines the includes into one [`Source`] and leaves the conditionals for the
//!    device. That text is what a driver is given.
//! 2. *Preprocessing* runs C99's preprocessor over it. A condition that only a device can
//!    decide is tried both ways, and each way is one [`Reading`].
//! 3. *Parsing* collects a reading's top-level declarations into a [`Unit`]. Bodies are skipped.
//!
//! [`read()`] takes an embedded source through the last two steps for one device, and gives the
//! [`tree`] of all its bodies.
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
mod cursor;
mod diagnostic;
mod embed;
mod encoding;
mod error;
mod files;
mod formula;
mod grammar;
mod int;
mod layout;
mod lex;
mod library;
pub mod limits;
mod literal;
mod named;
pub mod names;
mod operator;
mod parse;
mod passing;
mod preprocess;
mod read;
mod scope;
mod settings;
mod source;
mod token;
pub mod tree;
mod types;
mod typing;
mod unit;

pub use analysis::{Analysis, Reading, analyze, embed, identifiers};
pub use assertions::{Assertions, assertions};
pub use diagnostic::{Diagnostic, Severity};
pub use error::{Error, Place};
pub use formula::Formula;
pub use layout::Layout;
pub use library::{Builtin, Effect, Query, Run};
pub use named::{Definer, Named};
pub use operator::{Binary, Unary};
pub use passing::Passing;
pub use read::{Dialect, part_bounds, read, with_deep_stack};
pub use settings::{Define, Directory, Input, OPEN, Settings, Target};
pub use source::{Origin, Source};
pub use types::{
    Access, Enum, Field, Foreign, Length, Number, Qualified, Record, Scalar, Signature, Space, Tag,
    Type,
};
pub use unit::{Definition, Float, Integer, Kernel, Parameter, RESULT, Unit};
