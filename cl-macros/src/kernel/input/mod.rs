//! The first stage: parses what the user wrote, in Rust and in OpenCL C, without comparing the two.
//!
//! [`attr`] parses the settings of the attribute, with [`options`] for the build options. [`ast`]
//! parses the declaration, with [`mod@array`] and [`image`] to recognize those types by name.
//! [`macros`] lists the C macros that Rust gives the source, and [`mod@load`] finds the source's files
//! and parses them with those macros. [`enclosing`] is what `#[cl_module]` adds for a declaration
//! that stands inside a module.

mod array;
mod ast;
mod attr;
mod enclosing;
mod image;
mod load;
mod macros;
mod options;

pub use array::{MAX_RANK, Rank};
pub use ast::{Function, LaunchArgument, ParameterKind, RustParameter};
pub use attr::{Attribute, DefineValue, Nullable, TypeEntry};
pub use enclosing::EnclosingModule;
pub use image::{Image, obstacle};
pub use load::{KernelId, LoadedSource, Loader, ParsedSource, folder, load, spellings};
pub use macros::{Macro, MacroValue, fixed_macros};
