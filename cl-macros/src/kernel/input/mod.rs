//! The first stage: parses what the user wrote, in Rust and in OpenCL C, without comparing the two.
//!
//! [`attr`] parses the settings of the attribute, with [`options`] for the build options. [`ast`]
//! parses the declaration, with [`mod@array`] and [`image`] to recognize those types by name.
//! [`macros`] lists the C macros that Rust gives the source, and [`load`] finds the source's files
//! and parses them with those macros. [`enclosing`] is what `#[cl_module]` adds for a declaration
//! that stands inside a module.

pub mod array;
pub mod ast;
pub mod attr;
pub mod enclosing;
pub mod image;
pub mod load;
pub mod macros;
pub mod options;
