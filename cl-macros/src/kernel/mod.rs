//! `#[cl_kernel]`.
//!
//! [`attr`] and [`ast`] read the attribute and the declaration, and [`load`] the C. [`bind`]
//! compares the two as far as syntax can. Types may be aliases, so comparing those is left to
//! constant evaluation: [`source`] and [`declaration`] write both sides down for it,
//! and [`function`] writes the
//! function that launches.

use std::collections::{HashMap, HashSet};

use proc_macro2::TokenStream;
use quote::quote;

mod array;
pub mod ast;
pub mod attr;
pub mod bind;
pub mod c_layout;
mod contract;
mod declaration;
pub mod forms;
pub mod function;
pub mod image;
mod integers;
pub mod load;
pub mod macros;
mod options;
pub mod source;
pub mod supply;

use ast::Function;
use attr::Attribute;
use bind::Binding;
use c_layout::Layouts;
use contract::Contracts;

use crate::errors::{Errors, fail};

/// What the module around a declaration has made of the source, with the module's own macros.
pub struct Enclosing<'a> {
    pub ident: &'a syn::Ident,
    pub loaded: &'a load::Loaded,
    /// The C name and the value of each constant, under its Rust name.
    pub constants: HashMap<String, (String, i128)>,
    /// The names of the structs and their aliases.
    pub types: HashSet<String>,
}

pub fn expand(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let (function, mut errors) = match Function::parse(item) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let attribute = errors.keep(syn::parse2(attribute)).unwrap_or_default();
    declared(&attribute, function, errors, None)
}

/// The items for a declaration that a user has written, in which `errors` were found so far.
pub fn declared(
    attribute: &Attribute,
    mut function: Function,
    errors: Errors,
    module: Option<&Enclosing>,
) -> TokenStream {
    array::add_axes(&attribute.krate(), &mut function);
    errors.finish().and_then(|()| checked(attribute, &mut function, module)).unwrap_or_else(
        |error| {
            let (error, stub) = (error.into_compile_error(), function::stub(attribute, &function));
            quote!(#error #stub)
        },
    )
}

fn checked(
    attribute: &Attribute,
    function: &mut Function,
    module: Option<&Enclosing>,
) -> syn::Result<TokenStream> {
    if let Some(parameter) = attribute.generics.params.first() {
        return fail(
            parameter,
            "`generic(…)` is for a module; a kernel has its generics after its name",
        );
    }
    let mut errors = Errors::default();
    errors.keep(function.check_vouching(attribute));
    let name = bind::wanted(attribute, function);
    // Binding is what tells a sampler from a struct, so it comes first.
    let binding =
        load::load(attribute, function).and_then(|loaded| bind::bind(name, function, loaded));
    let contracts = contract::compile(attribute, function, binding.as_ref().ok(), module);
    let (contracts, binding) = (errors.keep(contracts), errors.keep(binding));
    errors.finish()?;
    let Some((contracts, binding)) = contracts.zip(binding) else {
        unreachable!("each has left an error")
    };
    let items = items(attribute, function, &binding, &contracts, |layouts| {
        let source = source::expand(attribute, &binding, layouts);
        quote!(&#source)
    })?;
    let dependencies = source::dependencies(&binding.loaded);
    Ok(quote!(#items #dependencies))
}

/// The items for a bound kernel without contracts. `source` gives the code for its `Source`.
pub fn generated(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    source: impl FnOnce(&Layouts) -> TokenStream,
) -> syn::Result<TokenStream> {
    items(
        attribute,
        function,
        binding,
        &contract::compile(attribute, function, Some(binding), None)?,
        source,
    )
}

fn items(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    contracts: &Contracts,
    source: impl FnOnce(&Layouts) -> TokenStream,
) -> syn::Result<TokenStream> {
    let supplied = supply::supplied(attribute, function, binding)?;
    let layouts =
        Layouts { krate: &attribute.krate(), macros: &binding.loaded.macros, supplied: &supplied };
    let declaration =
        declaration::expand(attribute, function, binding, contracts, &layouts, &source(&layouts));
    let function = function::expand(attribute, function, binding, contracts, &layouts);
    Ok(quote!(#declaration #function))
}
