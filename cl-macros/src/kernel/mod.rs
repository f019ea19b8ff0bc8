//! `#[cl_kernel]`, in three stages. Each stage imports only from the stages before it.
//!
//! 1. [`input`] parses the attribute, the Rust declaration and the OpenCL C.
//! 2. [`bind`] finds the kernel in the C and compares it with the declaration, as far as syntax can.
//!    For a checked kernel it also reads the body.
//! 3. [`emit`] writes the function that launches the kernel. A Rust type may be an alias, which a
//!    macro cannot resolve, so this stage also writes down the types of both languages for constant
//!    evaluation to compare.

use proc_macro2::TokenStream;
use quote::quote;

pub mod bind;
pub mod emit;
pub mod input;

use bind::binding::{self, Binding};
use bind::body::Body;
use bind::supplied;
use emit::contract::{self, Contracts};
use emit::layout::LayoutWriter;
use emit::{call, declaration, function, source};
use input::{Attribute, EnclosingModule, Function, ParameterKind, RustParameter, load};

use crate::errors::{Errors, fail};

pub fn expand(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let (function, mut errors) = match Function::parse(item) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let attribute = errors.keep(syn::parse2(attribute)).unwrap_or_default();
    declared(&attribute, function, errors, None)
}

/// `#[cl_function]`. It takes the same stages, as a checked kernel whose last parameter is the result.
pub fn expand_function(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let (mut function, mut errors) = match Function::parse_with_result(item) {
        Ok(parsed) => parsed,
        Err(error) => return error.into_compile_error(),
    };
    let attribute: Attribute = errors.keep(syn::parse2(attribute)).unwrap_or_default();
    if let Some(setting) = attribute.setting_of_a_kernel() {
        errors.at(&function.ident, format!("`{setting}` is for a kernel, and not for a function"));
    }
    if let Some(keyword) = function.unsafety {
        errors.at(keyword, "a function of an expression is always checked; remove `unsafe`");
    }
    for one in &function.parameters {
        if one.kind != ParameterKind::Value || one.value.is_some() || one.is_define {
            errors.at(
                &one.ty,
                "a function takes single elements; declare this as a plain `T`, and pass an array",
            );
        }
    }
    let expanded = errors.finish().and_then(|()| bound(&attribute, &mut function, None));
    expanded.unwrap_or_else(|error| {
        TokenStream::from_iter([error.into_compile_error(), call::stub(&attribute, &function)])
    })
}

/// Expands a declaration that a user wrote, by itself or inside `module`.
///
/// If `errors` is not empty, or a later stage fails, the result is the errors and a stub.
pub fn declared(
    attribute: &Attribute,
    mut function: Function,
    errors: Errors,
    module: Option<&EnclosingModule>,
) -> TokenStream {
    function.add_axes(&attribute.krate());
    let expanded = errors.finish().and_then(|()| bound(attribute, &mut function, module));
    expanded.unwrap_or_else(|error| {
        TokenStream::from_iter([error.into_compile_error(), function::stub(attribute, &function)])
    })
}

fn bound(
    attribute: &Attribute,
    function: &mut Function,
    module: Option<&EnclosingModule>,
) -> syn::Result<TokenStream> {
    if let Some(parameter) = attribute.generics.params.first() {
        fail!(parameter, "`generic(…)` is for a module; a kernel has its generics after its name");
    }
    if let Some(entry) = attribute.nullable.first() {
        fail!(
            &entry.parameter,
            "`nullable(…)` is for a module; declare the parameter as an `Option<&[T]>` or an `Option<&mut [T]>`"
        );
    }
    if let (Some(word), None) = (&attribute.checked, module) {
        fail!(word, "`checked` is for a module; a kernel is checked unless it says `unsafe`");
    }
    if function.is_checked(attribute) {
        // Its body shows which pointers it only reads, whether or not they are `const`.
        function.parameters.iter_mut().for_each(RustParameter::assume_unwritten);
    } else if let (Some(word), None) = (&attribute.proved, module) {
        fail!(
            word,
            "`proved` is for a checked kernel, and one that says `unsafe` has no guards to prove"
        );
    }
    let mut errors = Errors::default();
    errors.keep(function.check_vouching(attribute));
    let name = attribute.c_name(function);
    // Binding tells a sampler from a struct named `Sampler`, which the contracts need to know.
    let binding =
        load(attribute, function).and_then(|loaded| binding::bind(name, function, loaded));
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

/// Expands a declaration that `#[cl_module]` generated and bound. The closure `source` writes the
/// expression for the runtime's `&'static Source`, which the module's kernels share.
pub fn generated(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    source: impl FnOnce(&LayoutWriter) -> TokenStream,
) -> syn::Result<TokenStream> {
    let contracts = contract::compile(attribute, function, Some(binding), None)?;
    items(attribute, function, binding, &contracts, source)
}

fn items(
    attribute: &Attribute,
    function: &Function,
    binding: &Binding,
    contracts: &Contracts,
    source: impl FnOnce(&LayoutWriter) -> TokenStream,
) -> syn::Result<TokenStream> {
    let supplied = supplied::supplied(attribute, function, binding)?;
    let krate = &attribute.krate();
    let layouts = LayoutWriter { krate, macros: &binding.loaded.macros, supplied: &supplied };
    let body = function.is_checked(attribute).then(|| Body::of(function, binding)).transpose()?;
    let body = body.as_ref();
    if let Some((_, error)) =
        body.and_then(|body| body.doubts.first()).filter(|_| supplied.is_empty())
    {
        fail!(&function.ident, "{error}");
    }
    let declaration =
        declaration::expand(attribute, function, binding, body, &layouts, &source(&layouts));
    let function = match function.has_result {
        true => call::expand(attribute, function, binding, body, &layouts),
        false => function::expand(attribute, function, binding, body, contracts, &layouts),
    };
    Ok(quote!(#declaration #function))
}
