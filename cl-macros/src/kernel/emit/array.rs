//! The code for a parameter that is an array: its type in the function, and how it is taken apart.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use crate::kernel::input::{Function, ParameterKind, Rank, RustParameter};

/// The type that a caller passes: any array or view with the declared element type and rank.
pub fn parameter_type(krate: &TokenStream, array: &RustParameter, rank: Rank) -> TokenStream {
    let (element, span) = (&array.element, array.ty.span());
    let dimension = rank.in_rust();
    let (borrow, data) =
        if is_mutable(array) { (quote!(&mut), quote!(DataMut)) } else { (quote!(&), quote!(Data)) };
    quote_spanned!(span=> #borrow #krate::array::ArrayBase<impl #krate::array::#data<Elem = #element>, #krate::ndarray::#dimension>)
}

/// Statements that split each array into its memory, which takes over the array's name, and its
/// axes, which go in the variable [`RustParameter::axes_ident`].
pub fn unpack(krate: &TokenStream, function: &Function) -> TokenStream {
    let statements = function.parameters.iter().filter_map(|array| {
        let (RustParameter { ident, ty, element, .. }, axes, dimension) = (array, array.axes_ident(), array.rank?.in_rust());
        let (borrow, mutability, unpack) = match is_mutable(array) {
            true => (quote!(&mut), quote!(mut), quote!(argument_mut)),
            false => (quote!(&), quote!(), quote!(argument)),
        };
        // The array was recognized only by its type's name. The first statement fails to compile if
        // that name stands for another type.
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
