//! The code for a parameter that is an array: its type in the function, and how it is taken apart.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::kernel::input::{Function, ParameterKind, Rank, RustParameter};

/// What a caller passes: any array or view of that element type and rank.
pub fn parameter_type(krate: &TokenStream, array: &RustParameter, rank: Rank) -> TokenStream {
    let (element, span) = (&array.element, array.ty.span());
    let dimension = rank.in_rust();
    let (borrow, data) =
        if is_mutable(array) { (quote!(&mut), quote!(DataMut)) } else { (quote!(&), quote!(Data)) };
    quote_spanned!(span=> #borrow #krate::array::ArrayBase<impl #krate::array::#data<Elem = #element>, #krate::ndarray::#dimension>)
}

/// Statements that make each array's name stand for the memory that it reaches, and define its [`axes`].
pub fn unpack(krate: &TokenStream, function: &Function) -> TokenStream {
    let statements = function.parameters.iter().filter_map(|array| {
        let (RustParameter { ident, ty, element, .. }, axes, dimension) = (array, array.axes_ident(), array.rank?.in_rust());
        let (borrow, mutability, unpack) = match is_mutable(array) {
            true => (quote!(&mut), quote!(mut), quote!(argument_mut)),
            false => (quote!(&), quote!(), quote!(argument)),
        };
        // The name was taken at its word, and the first line fails if it stands for another type.
        Some(quote! {
            let _: ::core::option::Option<#ty> =
                ::core::option::Option::<#borrow #krate::array::Array<#element, #krate::ndarray::#dimension>>::None;
            let (#mutability #ident, #axes) = #krate::__private::#unpack(#ident);
            let #ident = #borrow #ident;
        })
    });
    statements.collect()
}

fn is_mutable(array: &RustParameter) -> bool {
    matches!(array.kind, ParameterKind::Memory { mutable: true, .. })
}
