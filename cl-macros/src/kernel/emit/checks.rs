//! The calls that make constant evaluation compare a kernel's Rust types with its C types.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::layout::{LayoutWriter, scalar_variant};
use crate::kernel::bind::body::Body;
use crate::kernel::input::{Function, LaunchArgument, MacroValue};

/// A block for constant evaluation that compares the types of the kernel `instance`. A mismatch is
/// reported at the parameter that has it. `None` if there is nothing to compare.
pub fn checks(
    function: &Function,
    body: Option<&Body>,
    layouts: &LayoutWriter,
    instance: &TokenStream,
) -> Option<TokenStream> {
    let (krate, has_supplied) = (layouts.krate, !layouts.supplied.is_empty());
    // Rustc reports a failed call at the call's tokens, so each token is moved to `span`.
    let call = |span, name: TokenStream, arguments: TokenStream| {
        let path = quote!(#krate::__private::#name).into_iter().map(|mut token| {
            token.set_span(token.span().located_at(span));
            token
        });
        quote_spanned!(span=> #(#path)*(#arguments);)
    };
    let declaration = quote!(<#instance as #krate::__private::Declared>::DECLARATION);
    let primitives = layouts.macros.iter().filter_map(|one| match &one.value {
        MacroValue::Primitive(scalar, ty) => {
            let scalar = scalar_variant(krate, *scalar);
            let arguments = quote!(<#ty as #krate::ClType>::LAYOUT, #scalar);
            Some(call(ty.span(), quote!(check_primitive), arguments))
        }
        _ => None,
    });
    let arguments = function.c_arguments().into_iter().map(LaunchArgument::parameter).enumerate();
    let parameters = arguments
        .filter(|(_, parameter)| !parameter.is_already_compared && !parameter.kind.is_opaque())
        .map(|(index, parameter)| {
            call(parameter.ident.span(), quote!(check_parameter), quote!(__declaration, #index))
        });
    let types = has_supplied
        .then(|| call(function.ident.span(), quote!(check_types), quote!(__declaration.source)));
    let names = body.iter().flat_map(|body| &body.doubts).map(|(path, error)| {
        let (path, error) = (path.iter().map(|name| &**name), error.to_string());
        let (sentence, excerpt) = error.split_at(error.find('\n').unwrap_or(error.len()));
        call(
            function.ident.span(),
            quote!(check_name),
            quote!(__declaration, &[#(#path),*], #sentence, #excerpt),
        )
    });
    let calls: TokenStream = primitives.chain(parameters).chain(types).chain(names).collect();
    (!calls.is_empty()).then(|| quote!({ let __declaration = #declaration; #calls }))
}
