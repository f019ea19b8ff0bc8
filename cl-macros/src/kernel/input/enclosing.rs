//! The `#[cl_module]` that a declaration stands in.

use std::collections::{HashMap, HashSet};

use super::load::LoadedSource;

/// What `#[cl_module]` generated from the source. The module parsed the source with its own macros,
/// so a kernel that adds macros may see other values and layouts.
pub struct EnclosingModule<'a> {
    pub ident: &'a syn::Ident,
    pub loaded: &'a LoadedSource,
    /// The C name and the value of each constant, under its Rust name.
    pub constants: HashMap<String, (String, i128)>,
    /// The names of the generated structs and type aliases.
    pub types: HashSet<String>,
}
