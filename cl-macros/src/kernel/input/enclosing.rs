//! The `#[cl_module]` that a declaration stands in.

use std::collections::{HashMap, HashSet};

use super::load::LoadedSource;

/// What the module around a declaration has made of the source, with the module's own macros.
pub struct EnclosingModule<'a> {
    pub ident: &'a syn::Ident,
    pub loaded: &'a LoadedSource,
    /// The C name and the value of each constant, under its Rust name.
    pub constants: HashMap<String, (String, i128)>,
    /// The names of the structs and their aliases.
    pub types: HashSet<String>,
}
